"""The weights in the wheel, each on its real model."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from helpers import ROOT, SAMPLE

import spacy_probe as sp
from spacy_probe.fitting import MAX_WORDS, recipe
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.shipped import shipped
from spacy_probe.treebank import read_treebank

PROJECT = srsly.read_yaml(ROOT / "project.yml")
SCRIPTS = [line for command in PROJECT["commands"] for line in command["script"]]
FITS = [shlex.split(line) for line in SCRIPTS if "--output configs/fitted/" in line]
EXPECTED = json.loads((Path(__file__).parent / "expected.json").read_text())
RUNNER = sp.Runner(cache=False, verbose=False)  # it keeps a model from one test to the next
XLM_R = "FacebookAI/xlm-roberta-base"


def options_of(arguments):
    return dict(zip(arguments, arguments[1:], strict=False))


def test_the_project_rebuilds_all_that_ships():
    rebuilt = {Weights.load(ROOT / options_of(each)["--output"]).digest for each in FITS}
    assert rebuilt == {weights.digest for weights in shipped()}


@pytest.mark.parametrize(
    "arguments", FITS, ids=lambda each: Path(options_of(each)["--output"]).name
)
def test_weights_were_made_by_todays_recipe_and_never_from_pud(arguments):
    options = options_of(arguments)
    weights = Weights.load(ROOT / options["--output"])
    given = " ".join(arguments).replace("${vars.training}", PROJECT["vars"]["training"]).split()
    files = [f"assets/{name}" for each in weights.record["data"] for name in each["files"]]
    assert files == [each for each in given if each.endswith(".conllu")]
    assert weights.gold == ("--gold" in arguments) and not any("pud" in name for name in files)

    settings, words = (
        weights.record["settings"],
        sum(one["words"] for one in weights.record["data"]),
    )
    assert settings["max_words"] == int(options.get("--max-words", MAX_WORDS))
    if weights.gold:
        schedule = vars(recipe.SUPERVISED) | {"hidden_layer": int(options["--hidden-layer"])}
        assert weights.temperature == recipe.GOLD_TEMPERATURE
    else:
        schedule = vars(recipe.SELF_TRAINING.for_words(words))
        languages = [one["language"] for one in weights.record["data"]]
        tuned = recipe.teacher_for("gpt2" in options["--model"], languages)
        assert (weights.teacher.terms, weights.temperature) == tuned[:2]
    assert schedule.items() <= settings.items() and weights.record["start"] is None


@pytest.mark.parametrize(
    ("model", "protocol", "floor"),
    [
        ("google-bert/bert-base-cased", "self-trained", 0.7),
        ("google-bert/bert-base-multilingual-cased", "self-trained", 0.7),
        ("openai-community/gpt2", "self-trained", 0.6),
        (XLM_R, "self-trained", 0.75),
        (XLM_R, "supervised", 0.9),
    ],
)
def test_each_probe_gives_its_stored_trees_and_a_good_score(model, protocol, floor):
    sentences = read_treebank(SAMPLE).sentences
    probe = sp.Probe.of("en", RUNNER, protocol=protocol, model=model)
    parses = probe.parse([sentence.written for sentence in sentences])
    found = [
        str(v) for one in parses for v in (*one.heads, *(one.relations or ()), *(one.upos or ()))
    ]
    stored = " ".join(EXPECTED[f"{Path(model).name} {protocol}"]).split()
    assert np.mean(np.array(found) == stored) > 0.99  # another processor may round a near tie
    right = [parse.heads == gold.heads for parse, gold in zip(parses, sentences, strict=True)]
    assert np.concatenate(right).mean() > floor
    assert probe.supervision.level == {"self-trained": "tuned", "supervised": "fitted"}[protocol]


SHORT = {
    (2, 3, 0, 3): """
        The dog barked; A baby cried; The kettle whistled; A twig snapped; The guests arrived;
        The lamp flickered; A phone rang; The river froze; The soldier fainted; A tyre burst;
        The wind howled; The patient recovered; A window broke; The choir sang; The bread rose;
        A goat escaped; The plan worked; The judge nodded; A stranger knocked; The milk spilled
    """,
    (3, 3, 4, 0, 4): "The old bridge collapsed; A young deer appeared; The last train left",
    (2, 0, 2): "Owls hoot; She sneezed; Prices fell",
}


@pytest.mark.parametrize("protocol", ["self-trained", "supervised"])
def test_short_sentences(protocol):
    cases = [(text.split(), heads) for heads, texts in SHORT.items() for text in texts.split(";")]
    texts = [
        sp.Text.of([*words, "."], [*[True] * (len(words) - 1), False, False]) for words, _ in cases
    ]
    parses = sp.Probe.of("en", RUNNER, protocol=protocol).parse(texts)
    wrong = [
        words
        for (words, heads), one in zip(cases, parses, strict=True)
        if tuple(one.heads) != heads
    ]
    assert len(wrong) <= 2 and cases[0][0] not in wrong


def test_the_readmes_example():
    nlp = spacy.blank("en")
    nlp.add_pipe("saliency_parser", config={"protocol": "supervised"})
    doc = nlp("The heron waited by the river.")
    assert [token.dep_ for token in doc] == ["det", "nsubj", "ROOT", "case", "det", "obl", "punct"]
    assert [token.pos_ for token in doc[:3]] == ["DET", "NOUN", "VERB"]
    assert [chunk.text for chunk in doc.noun_chunks] == ["The heron", "the river"]
