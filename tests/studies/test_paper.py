import json
from dataclasses import replace

import pandas as pd
import pytest
from helpers import SAMPLE

import spacy_probe as sp


def row(model, method, layer, score, decoder="eisner", treebank="/home/me/en_x.conllu"):
    names = {"treebank": treebank, "sentences": 9, "model": model, "method": method}
    scores = {"uas": score, "uas_low": score - 0.01, "uas_high": score + 0.01, "baseline_uas": 0.3}
    scores |= {name.replace("uas", "uuas"): value for name, value in scores.items()}
    return names | {"layer": layer, "decoder": decoder} | scores


RELEASED = pd.DataFrame(  # with only the columns that the first release wrote
    [
        *(row("org/a_1", "attention", layer, score) for layer, score in ((1, 0.2), (2, 0.1))),
        *(row("/home/me/b", "attention", n, s) for n, s in ((1, 0.1), (2, 0.4), (4, 0.3))),
        row("org/a_1", "priors: priors, no model", None, 0.5),
    ]
)


def test_a_model_by_method_table():
    assert sp.paper_table(RELEASED, format="md").splitlines()[:4] == [
        "| model | attention | priors: priors, no model | best baseline |",
        "| --- | --: | --: | --: |",
        "| a_1 | 20.0 (19.0, 21.0) L1† | 50.0 (49.0, 51.0) | 30.0 (may be an oracle) |",
        "| b | **40.0** (39.0, 41.0) L2† |  | 30.0 (may be an oracle) |",
    ]
    latex = sp.paper_table(RELEASED)
    assert r"b & \textbf{40.0} (39.0, 41.0) L2$^\dagger$ &" in latex and r"a\_1 &" in latex


def test_a_layer_chosen_on_dev_stands_and_an_oracle_is_never_best():
    oracle = row("/home/me/b", "attention", 1, 0.9, "softmax_eisner (given the gold root)")
    table = pd.concat([RELEASED[2:5], pd.DataFrame([oracle])])
    text = sp.paper_table(table.assign(chosen_on=["", "", "dev.conllu", ""]), format="md")
    assert "| b | **30.0** (29.0, 31.0) L4 | 90.0 (89.0, 91.0) L1 |" in text
    assert "softmax_eisner (given the gold root) |" in text and "chosen on dev.conllu" in text


def test_a_language_by_model_table():
    scores = {("en", "a"): 0.2, ("en", "b"): 0.4, ("zh", "a"): 0.3, ("zh", "b"): 0.1}
    rows = [row(m, "saliency", None, s, treebank=f"/x/{t}") for (t, m), s in scores.items()]
    lines = sp.paper_table(pd.DataFrame(rows), format="md").splitlines()
    assert lines[0] == "| treebank | a | b | best baseline |"
    assert lines[2].startswith("| en | 20.0 (19.0, 21.0) | **40.0**")
    assert lines[3].startswith("| zh | **30.0** (29.0, 31.0) | 10.0")


def test_the_command_on_a_sweep_folder(cli, tmp_path):
    RELEASED.to_csv(tmp_path / "sweep.csv", index=False)
    (tmp_path / "sweep.json").write_text(json.dumps({"format_version": 1, "scoring": {}}))
    cli("paper", tmp_path, "-o", tmp_path / "paper", "--metric", "uas")
    files = {file.name: file.read_bytes() for file in (tmp_path / "paper").glob("uas-*")}
    assert len(files) == 5 and files["uas-by-depth.pdf"].startswith(b"%PDF")
    assert not any(b"home/me" in content for content in files.values())
    axes = sp.paper_figure(tmp_path).draw().axes[0]
    drawn = [line.get_xydata().tolist() for line in axes.lines]
    assert [[0.5, 0.2], [1, 0.1]] in drawn and [[0.25, 0.1], [0.5, 0.4], [1, 0.3]] in drawn


def test_runs_make_a_table_and_a_curve(run, saved, tiny_folder):
    layers = [
        sp.evaluate(SAMPLE, model=tiny_folder, method="attention", overrides={"method.layer": n})
        for n in (1, 2)
    ]
    scores = [sp.scores(one).loc[0, "uas"] for one in (run, *layers)]
    header, line = sp.paper_table([saved, *layers], format="csv").splitlines()
    assert header.startswith("model,saliency,") and header.endswith(",attention,best baseline")
    assert f'"{100 * scores[0]:.1f} (' in line and f'"{100 * max(scores[1:]):.1f} (' in line
    (curve, *_) = sp.paper_figure(layers).draw().axes[0].lines
    assert curve.get_xydata().tolist() == [[0.5, scores[1]], [1, scores[2]]]
    with pytest.raises(sp.ProbeError, match="different conventions"):
        sp.paper_table([run, replace(run, scoring=sp.Scoring(average="sentences"))])
    with pytest.raises(sp.ProbeError, match="several layers"):
        sp.paper_figure(run)
