import hashlib
import shutil

import pandas as pd
import pytest
import srsly
from helpers import ROOT, SAMPLE

import spacy_probe as sp
from spacy_probe.config.layering import shipped
from spacy_probe.studies import replication
from spacy_probe.treebank import read_treebank

PUBLISHED = srsly.yaml_loads(shipped("published.yml"))


def test_replicate_checks_its_assets_and_reports_what_it_could_not_run(
    cli, tiny_folder, tmp_path, monkeypatch
):
    papers = srsly.yaml_loads(shipped("published.yml"))
    assets = tmp_path / "assets"
    assets.mkdir()
    for name in papers["checksums"]:
        shutil.copy(SAMPLE, assets / name)
    arguments = ["replicate", assets, "--output", tmp_path / "out", "--limit", 8]
    assert "is not the release that the paper used" in cli(*arguments, code=1).stderr

    papers["checksums"] = dict.fromkeys(
        papers["checksums"], hashlib.md5(SAMPLE.read_bytes()).hexdigest()
    )
    del papers["thesis"]["zh"], papers["thesis"]["en"]["models"]["mBERT"]
    models = papers["thesis"]["en"]["models"]
    models["BERT"]["name"], models["RoBERTa"]["name"] = tiny_folder, str(tmp_path / "absent")
    papers["wu"]["model"] = tiny_folder
    monkeypatch.setattr(replication, "shipped", lambda name: srsly.yaml_dumps(papers))
    cli(*arguments)
    table = pd.read_csv(tmp_path / "out/replication.csv").set_index("figure")
    ours = sp.scores(sp.evaluate(SAMPLE, protocol="thesis-2022", model=tiny_folder, limit=8))
    assert table.loc["BERT uas", ["published", "reproduced"]].tolist() == pytest.approx(
        [0.3936, int(ours.loc[0, "uas"] * 1e4) / 1e4]
    )
    assert table.loc["RoBERTa uas", "note"].startswith("not run")
    assert table.loc["uas", "note"] == "given the gold root"
    assert "under_told_root" in cli("audit", tmp_path / "out/wu-2020").stdout


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_thesis_baselines_to_four_digits(lang):
    part = PUBLISHED["thesis"][lang]
    file = ROOT / "assets" / part["treebank"]
    if not file.exists():
        pytest.skip("needs `spacy project assets`")
    run = sp.score(file, file, sp.Scoring(average="sentences", root="numerator"))
    assert len(read_treebank(file).sentences) == 1000
    table = sp.scores(run).query("punctuation == 'with'").set_index("system")
    for name, cells in part["baselines"].items():
        assert {m: int(table.loc[name, m] * 1e4) / 1e4 for m in cells} == cells
