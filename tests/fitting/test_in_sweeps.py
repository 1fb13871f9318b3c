"""Fitted probes in sweeps: several folders, labels, and a probe for each layer."""

import csv
import shutil
from dataclasses import replace

import pytest
from helpers import SAMPLE

import spacy_probe as sp
from spacy_probe.fitting import recipe
from spacy_probe.report import sweep_summary
from spacy_probe.studies.fit import fit_by_layer


def test_probes_in_folders_of_one_name_keep_their_own_rows_and_controls(fitted, tmp_path):
    folders = [shutil.copytree(fitted, tmp_path / lang / "probe") for lang in ("en", "de")]
    table = sp.sweep({"treebanks": [SAMPLE], "fitted": folders, "limit": 4})
    names = ["self-trained (en/probe)", "self-trained (de/probe)"]
    assert table.query("kind == 'model'")["method"].tolist() == names
    assert table["control_of"].value_counts().to_dict() == dict.fromkeys(names, 3)
    lines = sweep_summary(table).splitlines()[3:11]
    assert ["control:" in line for line in lines] == [False, True, True, True] * 2
    assert names[0] in lines[0] and names[1] in lines[4]


def test_a_supervised_probe_has_a_curve_with_las_and_upos(text, tiny_folder, monkeypatch):
    monkeypatch.setattr(recipe, "SUPERVISED", replace(recipe.SUPERVISED, epochs=1, least_steps=1))
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "gold_train": [text], "limit": 10}
    table = sp.sweep(keys | {"layers": "all"})
    assert table[["layer", "control"]].astype(object).fillna("").values.tolist() == [
        [1, ""],
        [2, ""],
        ["", "same fit on layer 0"],
    ]
    assert table["method_id"].nunique() == 1 and set(table["supervision"]) == {"fitted"}
    for layer, probe in fit_by_layer(text, model=tiny_folder, gold=True).items():
        alone = sp.scores(sp.evaluate(SAMPLE, fitted=probe.weights, limit=10))
        metrics = ["uas", "las", "upos"]
        assert table.loc[layer - 1, metrics].tolist() == alone.loc[0, metrics].tolist()
    assert "LAS" in sweep_summary(table)
    (curve, *_) = sp.paper_figure(table, "las").draw().axes[0].lines
    assert curve.get_ydata() == pytest.approx(table["las"][:2].tolist())
    assert "best baseline" not in sp.paper_table(table, "las")


def test_self_trained_layers_share_one_teacher(quick_fit, text, tiny_folder):
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "self_train": [text], "limit": 10}
    table = sp.sweep(keys | {"layers": [1, -1]})
    models = table.query("kind == 'model'")
    assert models["layer"].tolist() == [1, 2] and set(models["method"]) == {"self-trained"}
    assert table["control"].value_counts().to_dict() == {
        "teacher": 1,
        "same fit on layer 0": 1,
        "same fit from no-model trees": 2,
    }


def test_a_summary_leads_with_no_gold_and_a_table_keeps_the_strongest_control(fitted, ceiling):
    table = sp.sweep({"treebanks": [SAMPLE], "fitted": [fitted, ceiling], "limit": 10})
    table.loc[table["supervision"] == "fitted", "uuas"] = 1.0
    first = sweep_summary(table).splitlines()[0]
    assert "highest UUAS without gold" in first and first.endswith("Supervision: tuned.")
    (cells,) = csv.DictReader(sp.paper_table(table, format="csv").splitlines())
    best = table[table["control_of"] == "self-trained (probe)"].nlargest(1, "uas").iloc[0]
    shown = cells["self-trained (probe): best control"]
    assert shown.startswith(f"{100 * best['uas']:.1f}") and best["control"] in shown
