import io
import json
import os
from dataclasses import replace

import pandas as pd
import pytest
import transformers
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
        row("org/a_1", "priors", None, 0.1),
    ]
)


def test_a_model_by_method_table():
    assert sp.paper_table(RELEASED, format="md").splitlines()[:4] == [
        "| model | attention | priors | priors: priors, no model | best baseline |",
        "| --- | --: | --: | --: | --: |",
        "| a_1 | 20.0 (19.0, 21.0) L1† | 10.0 (9.0, 11.0) | 50.0 (49.0, 51.0)"
        " | 30.0 (may be an oracle) |",
        "| b | **40.0** (39.0, 41.0) L2† |  |  | 30.0 (may be an oracle) |",
    ]
    latex = sp.paper_table(RELEASED)
    assert r"b & \textbf{40.0} (39.0, 41.0) L2$^\dagger$ &" in latex and r"a\_1 &" in latex
    assert (
        'Supervision of "attention": tuned. Its layer or head was chosen' in latex.splitlines()[0]
    )
    assert 'Supervision of "attention": none.' in sp.paper_table(RELEASED[:1])
    assert 'Supervision of "priors": tuned.' in latex.splitlines()[0]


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


def cells(sources, **options):
    table = sp.paper_table(sources, format="csv", **options)
    return pd.read_csv(io.StringIO(table), dtype=str).to_dict("records")


def test_two_models_in_folders_of_one_name_get_a_row_each(tiny_folder, tmp_path):
    runs = []
    for name, scale in (("runA", 1), ("runB", -1)):
        model = transformers.AutoModelForMaskedLM.from_pretrained(tiny_folder)
        model.bert.encoder.layer[0].attention.self.query.weight.data *= scale
        for part in (model, transformers.AutoTokenizer.from_pretrained(tiny_folder)):
            part.save_pretrained(tmp_path / name / "final")
        options = {"method": "attention", "limit": 6}
        runs.append(sp.evaluate(SAMPLE, model=tmp_path / name / "final", **options))
    first, second = cells(runs, metric="uuas")
    assert (first["model"], second["model"]) == ("runA/final", "runB/final")
    for own, run in zip((first, second), runs, strict=True):
        assert own["attention"].startswith(f"{100 * sp.scores(run).loc[0, 'uuas']:.1f} (")
        assert "†" not in own["attention"]


def test_samples_of_one_size_are_not_one_treebank(tiny_folder):
    runs = [
        sp.evaluate(SAMPLE, model=tiny_folder, method="distance", **sample)
        for sample in ({"limit": 4}, {"every": 10})
    ]
    assert [row["treebank"] for row in cells(runs)] == [
        "en_sample.conllu (4 sentences)",
        "en_sample.conllu (4 sentences, one in 10)",
    ]


def test_sweeps_with_different_conventions_are_refused(tiny_folder):
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "methods": ["distance"], "limit": 3}
    tables = [sp.sweep(keys | {"scoring": {"heads": heads}}) for heads in ("given", "function")]
    for sources in (tables, pd.concat(tables)):
        with pytest.raises(sp.ProbeError, match="different conventions"):
            sp.paper_table(sources)
    assert "function words are heads" in sp.paper_table(tables[1])


def test_a_sweep_and_a_run_share_their_model_and_treebank(saved, tiny_folder, tmp_path):
    (copy := tmp_path / "copy.conllu").write_bytes(SAMPLE.read_bytes())
    keys = {"treebanks": [copy], "models": [os.path.relpath(tiny_folder)], "layers": [-1]}
    table = sp.sweep(keys | {"methods": ["attention"]})
    (only,) = cells([table, saved, saved])
    assert [*only] == ["model", "attention", "saliency", "best baseline"]
    assert only["attention"].endswith(") L2") and only["saliency"].endswith(") L0")


def test_labelled_scores_get_tables_and_a_trained_parser_is_never_bold(run, tmp_path):
    names = sp.write_paper([run, sp.score(SAMPLE, SAMPLE)], tmp_path)
    assert {"las-by-method.tex", "upos-by-method.md", "references.bib"} < {*names}
    assert (tmp_path / "las-by-method.csv").read_text().splitlines() == [
        "model,parser",
        'en_sample.conllu,"100.0 (100.0, 100.0)"',
    ]
    text = (tmp_path / "uas-by-method.md").read_text()
    assert text.count("**") == 2 and "**100.0**" not in text
    assert 'Supervision of "parser": fitted.' in text


def test_a_second_paper_clears_away_the_first_but_not_the_users_files(run, tmp_path):
    sp.write_paper(run, tmp_path, ["uas", "ned"])
    (tmp_path / "ned-by-method.md").write_text("edited")
    (tmp_path / "uas-by-depth.pdf").write_text("mine")
    names = sp.write_paper(run, tmp_path, ["uuas"])
    left = {file.name for file in tmp_path.glob("*-by-*")} - {*names}
    assert left == {"ned-by-method.md", "uas-by-depth.pdf"}
    with pytest.raises(sp.ProbeError, match="ned-by-method.md is no part of the results"):
        sp.write_paper(run, tmp_path, ["ned"])
