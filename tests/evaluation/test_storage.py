import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import HOSTILE, SAMPLE

import spacy_probe as sp


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_a_run_reads_back_whole_and_writes_the_same_bytes(run, saved, tmp_path):
    loaded = sp.load_run(saved)
    assert (loaded.sentences, loaded.record) == (run.sentences, run.record)
    assert np.array_equal(sp.load_matrices(saved)[7], run.impacts[7].matrix)
    sp.save_run(loaded, tmp_path)
    assert contents(tmp_path) == contents(saved)


def test_metrics_record_where_they_came_from(saved, run):
    metrics = json.loads((saved / "metrics.json").read_text())
    assert metrics["format_version"] == 2 and metrics["reads_gold"] is False
    assert metrics["supervision"] == {
        "level": "none",
        "text": "No setting was chosen against gold trees.",
    }
    assert len(metrics["data"]["md5"]) == 32 and len(metrics["model"]["fingerprint"]) == 64
    assert metrics["settings"]["method"]["@probe_methods"] == "saliency"
    assert {"torch", "transformers", "spacy", "spacy-probe"} <= set(metrics["versions"])
    assert metrics["scores"][0]["uas"] == pytest.approx(sp.scores(run).loc[0, "uas"])
    pd.testing.assert_frame_equal(pd.read_csv(saved / "tables/scores.csv"), sp.scores(run))


def test_controls_and_start_impacts_are_kept(tiny_folder, tmp_path):
    run = sp.evaluate(SAMPLE, model=tiny_folder, protocol="best", random_weights=True, every=4)
    sp.save_run(run, tmp_path)
    loaded = sp.load_run(tmp_path)
    assert loaded.supervision == run.supervision and run.supervision.level == "tuned"
    assert [*loaded.controls] == ["priors, no model", "random weights"]
    pd.testing.assert_frame_equal(sp.scores(loaded), sp.scores(run))
    assert np.array_equal(loaded.impacts[1].start, run.impacts[1].start)
    assert not np.array_equal(run.systems[0].heads, run.systems[2].heads)


def test_a_failed_save_leaves_the_earlier_results_whole(run, saved, tmp_path, monkeypatch):
    folder = shutil.copytree(saved, tmp_path / "run")
    write, room = Path.write_bytes, iter(range(20))

    def filling(path, data):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(OSError, match="No space"):
        sp.save_run(sp.score(SAMPLE, SAMPLE), folder)
    assert contents(folder) == contents(saved)


def test_a_changed_or_later_run_is_refused(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "run")
    (folder / "arrays.npz").write_bytes(b"PK")
    with pytest.raises(sp.ProbeError, match="arrays.npz is missing, or not as the run left it"):
        sp.load_run(folder)
    (folder / "metrics.json").write_text('{"format_version": 3}')
    with pytest.raises(sp.ProbeError, match="later spacy-probe"):
        sp.load_run(folder)
    with pytest.raises(sp.ProbeError, match="not a finished run"):
        sp.load_run(tmp_path)


def test_text_stays_text_in_tables():
    table = pd.DataFrame({"word": HOSTILE, "score": -0.5})
    csv, markdown, latex = (
        sp.format_table(table, kind).splitlines() for kind in ("csv", "md", "tex")
    )
    assert csv[2] == "'=1+1,-0.5"
    assert markdown[2] == "| &lt;script&gt;alert(1)&lt;/script&gt; | -0.5000 |"
    assert markdown[-1] == "| '\"\\|\\] | -0.5000 |"
    assert latex[6:9] == [
        r"a\&b & -0.5000 \\",
        r"\$x\_1\textasciicircum{}2\$ & -0.5000 \\",
        r"\textbackslash{}input\{x\} & -0.5000 \\",
    ]


def test_a_number_is_not_a_formula():
    numbers, formulas = ["-1", "+0.5", "-.5", "-1,5", "-2e-3", "-5%"], ["-1+1", "-inf", "+A1", "@1"]
    written = sp.format_table(pd.DataFrame({"code": numbers + formulas}), "csv")
    assert pd.read_csv(io.StringIO(written))["code"].tolist() == [
        *numbers,
        *(f"'{formula}" for formula in formulas),
    ]
