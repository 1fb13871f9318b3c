"""Relations and word classes, and learning from a few corrected trees."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from grammar import sentences
from helpers import SAMPLE

import spacy_probe as sp
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.passes import Evidence
from spacy_probe.treebank import Treebank, read_treebank, to_conllu

UNSEEN = sentences(30, seed=1)
QUIET = sp.Runner(verbose=False)


def treebank(some, lang="en"):
    return Treebank(list(some), f"{lang}.conllu", "", lang)


def parses(weights, some=UNSEEN):
    return sp.Probe.of("en", QUIET, fitted=weights).parse([each.written for each in some])


def accuracy(weights, some=UNSEEN):
    """Of heads with their full relations, and of word classes."""
    arcs, classes = [], []
    for parse, gold in zip(parses(weights, some), some, strict=True):
        for row, *ours in zip(
            gold.word_rows, parse.heads, parse.relations, parse.upos, strict=True
        ):
            arcs.append([int(row.head), row.deprel] == ours[:2])
            classes.append(row.upos == ours[2])
    return np.mean(arcs), np.mean(classes)


def relabelled(sentence, **columns):
    rows = (row._replace(**{k: new(row) for k, new in columns.items()}) for row in sentence.rows)
    return replace(sentence, rows=tuple(rows))


def test_a_supervised_probe_learns_relations_subtypes_and_classes(ceiling):
    assert min(accuracy(ceiling)) > 0.95
    probe = sp.Probe.of("en", QUIET, fitted=ceiling)
    assert probe.labelled and probe.controls()["same fit on layer 0"].labelled
    assert "obl:place" in probe.weights.record["relations"]
    assert probe.weights.readouts["student"].hidden is None


def test_a_self_trained_probe_gives_no_labels(fitted):
    (parse,) = parses(fitted, UNSEEN[:1])
    assert (parse.relations, parse.upos) == (None, None)


def test_labels_of_a_probe_with_a_hidden_layer_match_a_plain_loop(quick_fit, text, encoder):
    weights = quick_fit(text, gold=True, hidden_layer=16)
    stored, record = {k: v.astype(float) for k, v in weights.arrays.items()}, weights.record
    sentence = read_treebank(SAMPLE).sentences[12]
    evidence = Evidence((weights.layers,))
    states = QUIET.run(encoder, [evidence], [sentence.written])[0][evidence]["states"][:, 0]
    mean, deviation = stored["student_scaling"]

    def through(name, vector):
        return vector @ stored[f"student_{name}"][:-1] + stored[f"student_{name}"][-1]

    inner = [through("hidden", (state - mean) / deviation) for state in states]
    inner = [torch.nn.functional.gelu(torch.tensor(each)).numpy() for each in inner]
    (parse,) = parses(weights, [sentence])
    for word, head in enumerate(parse.heads - 1):
        scores = through("as_dependent", inner[word]) + through("as_head", inner[head])
        scores += stored["student_offsets"][np.clip(head - word, -4, 4) + 4]
        expected = "root" if head < 0 else record["relations"][scores.argmax()]
        assert parse.relations[word] == expected
        assert parse.upos[word] == record["upos"][through("upos", inner[word]).argmax()]


def test_blank_words_change_no_other_words_labels(ceiling):
    probe, words = sp.Probe.of("en", QUIET, fitted=ceiling), UNSEEN[0].words
    plain, spaced, blank, alone = probe.parse([words, ["\n", *words], [" "], ["owl"]])
    assert (spaced.relations[1:], spaced.upos[1:]) == (plain.relations, plain.upos)
    assert (spaced.relations[0], blank.relations, alone.relations) == ("dep", ["root"], ["root"])


def test_a_few_corrected_trees_teach_new_labels_and_keep_the_old(ceiling, tmp_path, cli):
    def corrected(some):
        names = {"obj": "obj:thing", "amod": "compound"}
        return [
            relabelled(one, deprel=lambda row: names.get(row.deprel, row.deprel)) for one in some
        ]

    path, output = tmp_path / "en_fixed.conllu", tmp_path / "probe"
    path.write_text(to_conllu(corrected(sentences(20, seed=2))))
    cli("fit", path, "--gold", "--start", ceiling, "--output", output)
    before, after = (accuracy(probe, corrected(UNSEEN))[0] for probe in (ceiling, output))
    assert before < 0.85 and after > before + 0.08
    probe = sp.Probe.of("en", QUIET, fitted=output)
    assert probe.has_seen([each.words for each in (*sentences(1), *sentences(1, seed=2))]).all()
    assert "en_fixed.conllu and en_grammar.conllu" in probe.supervision.text


@pytest.mark.parametrize("start", ["ceiling", "fitted", None])
def test_one_tree_is_enough(quick_fit, request, start):
    start = start and request.getfixturevalue(start)
    weights = quick_fit(treebank(sentences(1, seed=3)), gold=True, start=start)
    assert min(accuracy(weights, sentences(1, seed=3))) == 1


def test_subtypes_are_learnt_from_one_language_only(quick_fit):
    two = [treebank(sentences(5)), treebank(sentences(5, mirrored=True), "de")]
    relations = quick_fit(two, gold=True).record["relations"]
    assert "obl" in relations and "obl:place" not in relations


def test_placeholders_are_not_learnt_as_labels(quick_fit):
    columns = {"deprel": lambda row: "dep", "upos": lambda row: "X"}
    weights = quick_fit(treebank(relabelled(one, **columns) for one in sentences(5)), gold=True)
    (parse,) = parses(weights, UNSEEN[:1])
    assert (parse.relations, parse.upos) == (None, None)


def test_only_finished_trees_are_learnt(ceiling, cli, tmp_path):
    raw, parsed = tmp_path / "en_raw.txt", tmp_path / "en_parsed.conllu"
    raw.write_text("\n".join(" ".join(each.words) for each in UNSEEN[:4]))
    cli("parse", raw, "--fitted", ceiling, "-o", parsed)
    command = ("fit", parsed, "--gold", "--start", ceiling, "-o", tmp_path / "probe")
    assert "our own uncorrected output" in cli(*command, code=1).stderr

    first, second, *rest = read_treebank(parsed).sentences
    fixed = relabelled(first, upos=lambda row: "PROPN" if row.upos == "NOUN" else row.upos)
    bare = relabelled(second, head=lambda row: "_", deprel=lambda row: "_")
    parsed.write_text(to_conllu([fixed, bare, *rest]))
    said = cli(*command).stderr
    assert "2 sentences of our own uncorrected" in said and "1 sentence in which" in said
    assert Weights.load(tmp_path / "probe").record["data"][0]["sentences"] == 1
