"""A fitted probe through each interface."""

import json
import re
import shutil

import numpy as np
import pytest
import spacy
from helpers import SAMPLE
from spacy.training import Example

import spacy_probe as sp

GOLD_MARK = "fitted to gold trees"


def pipeline(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("saliency_parser", config={"fitted": str(folder)})
    return nlp


def test_a_pipeline_carries_its_probe_and_agrees_with_a_run(fitted, tmp_path):
    folder = shutil.copytree(fitted, tmp_path / "mine")
    run = sp.evaluate(SAMPLE, fitted=folder, limit=3)
    assert run.label.endswith(", self-trained (mine)") and not run.reads_gold
    assert [*run.controls] == ["teacher", "same fit from no-model trees", "same fit on layer 0"]
    pipeline(folder).to_disk(tmp_path / "pipeline")
    shutil.rmtree(folder)
    doc = spacy.load(tmp_path / "pipeline")(run.sentences[2].text)
    np.testing.assert_allclose(doc[:]._.impact, run.impacts[2].matrix, atol=1e-4)
    with pytest.raises(sp.ProbeError, match="is not a fitted probe"):
        pipeline(folder)("Owls hoot.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "model.random_seed=0"], "means nothing on another model"),
        (["--random-weights"], "For that control, fit another"),
        (["--method", "saliency"], "a method of its own"),
        (["--protocol", "best"], "takes the place of the protocol"),
    ],
)
def test_a_fitted_probe_is_never_silently_dropped_or_misapplied(cli, fitted, options, message):
    assert message in cli("evaluate", SAMPLE, "--fitted", fitted, *options, code=1).stderr


def test_the_ceiling_is_marked_wherever_it_appears(cli, ceiling, tmp_path):
    shown = [
        cli("evaluate", SAMPLE, "--fitted", ceiling, "--limit", 4, "-o", tmp_path).stdout,
        cli("score", SAMPLE, tmp_path / "predictions.conllu", "--limit", 4).stdout,
        cli("parse", SAMPLE, "--fitted", ceiling, "--limit", 1).stdout,
        cli("render", "Owls hoot.", "--fitted", ceiling).stdout,
        sp.load_run(tmp_path).label,
        *sp.sweep({"treebanks": [SAMPLE], "fitted": [ceiling], "limit": 4})["method"],
        *((tmp_path / name).read_text() for name in ("report.html", "tables/scores.csv")),
    ]
    assert [bool(re.search("fitted to (the )?gold trees", text)) for text in shown] == [True] * 9
    assert json.loads((tmp_path / "metrics.json").read_text())["reads_gold"] is True


def test_the_ceiling_is_not_scored_on_what_it_saw(cli, ceiling, text, tmp_path):
    mixed = tmp_path / "mixed.conllu"
    mixed.write_text(text.read_text().split("\n\n")[0] + "\n\n" + SAMPLE.read_text())
    assert "1 of these 41" in cli("evaluate", mixed, "--fitted", ceiling, code=1).stderr
    assert len(sp.evaluate(mixed, fitted=ceiling, unseen=True).sentences) == 40
    cli("parse", mixed, "--fitted", ceiling, "-o", tmp_path / "parsed.conllu")
    assert "would mean nothing" in cli("score", mixed, tmp_path / "parsed.conllu", code=1).stderr
    wrapped = {
        "@probe_methods": "transpose",
        "method": {"@probe_methods": "fitted", "folder": ceiling},
    }
    nlp = pipeline(ceiling)
    examples = [Example(doc.copy(), doc) for doc in sp.read_conllu(mixed, nlp.vocab)]
    model = nlp.get_pipe("saliency_parser").settings.model
    for attempt in (
        lambda: nlp.evaluate(examples),
        lambda: sp.evaluate(mixed, model=model, method=wrapped),
        lambda: sp.sweep({"treebanks": [mixed], "fitted": [ceiling]}),
    ):
        with pytest.raises(sp.ProbeError, match="would mean nothing"):
            attempt()
    assert nlp.evaluate(examples[1:4])["saliency_parser_reads_gold"] is True


def test_a_sweep_fits_each_model_as_fit_does(ceiling, text, tiny_folder):
    table = sp.sweep({"treebanks": [SAMPLE], "models": [tiny_folder], "gold_train": [text]})
    assert table.loc[0, "method"] == f"supervised ({GOLD_MARK})"
    assert table.loc[0, "uas"] == sp.scores(sp.evaluate(SAMPLE, fitted=ceiling)).loc[0, "uas"]
