"""Files that each format version wrote, from a toy model. Add folders here; never rewrite one."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import spacy
from helpers import ROOT, SAMPLE
from spacy.tokens import DocBin

import spacy_probe as sp
from spacy_probe.studies.paper.sources import gathered

V1, V2 = (Path(__file__).parent / version for version in ("v1", "v2"))
HEADS, IMPACT = [0, 5, 1, 2, 2, 0], pytest.approx(0.6303158, rel=1e-4)


def test_docs():
    (doc,) = DocBin().from_disk(V1 / "docs.spacy").get_docs(spacy.blank("xx").vocab)
    assert [token._.induced_head.i for token in doc] == HEADS
    assert (doc[:]._.impact[0, 1], doc[0]._.gold_head.i, doc[0]._.gold_dep) == (
        IMPACT,
        1,
        "nmod:poss",
    )


def test_component():
    nlp = spacy.blank("xx")
    nlp.add_pipe("saliency_parser").from_disk(V1 / "component")
    doc = nlp("My neighbour grows purple carrots.")
    assert ([token.head.i for token in doc], doc[:]._.impact[0, 1]) == (HEADS, IMPACT)


@pytest.mark.parametrize("config", [{}, {"fitted": str(V1 / "fitted")}], ids=["saved", "folder"])
def test_a_fitted_probe_in_a_component_and_in_its_folder(config):
    nlp = spacy.blank("xx")
    parser = nlp.add_pipe("saliency_parser", config=config).from_disk(V2 / "component")
    assert parser.settings.method.folder == config.get("fitted", "probe")
    doc = nlp("My neighbour grows purple carrots.")
    assert [token.head.i for token in doc] == [1] * 6
    assert doc[:]._.impact[0, 1] == pytest.approx(0.755387, rel=1e-4)


def test_run():
    run = sp.load_run(V1 / "run")
    assert (run.heads[0].tolist(), run.impacts[0].matrix[0, 1]) == ([0, 6, 2, 3, 3, 1], IMPACT)
    assert sp.scores(run).loc[0, "uas"] == pytest.approx(1 / 6)
    assert run.supervision.level == "none"


def test_a_run_of_version_1_gets_its_supervision_from_its_settings(tmp_path):
    run = sp.load_run(V1 / "run-best")
    assert run.supervision.level == "tuned" and [*run.controls] == ["priors, no model"]
    folder = shutil.copytree(V1 / "run-best", tmp_path / "run")
    sp.save_run(run, folder)
    assert sp.load_run(folder).supervision == run.supervision


def test_a_sweep_of_version_1_opens_whole_and_joins_a_run(monkeypatch):
    monkeypatch.chdir(ROOT)  # where its treebank is
    table = pd.read_csv(V1 / "sweep/sweep.csv")
    results = gathered(V1 / "sweep")
    assert [result.scores["uas"].value for result in results] == table["uas"].tolist()
    assert [result.system.kind for result in results] == table["kind"].tolist()
    chosen = [one.system for one in results if one.chosen_on and not one.system.control]
    levels = {system.method.before: system.supervision.level for system in chosen}
    assert levels == {
        "attention": "tuned",  # its layer was chosen on dev
        "best": "tuned",
        "wu-2020": "oracle",
        "self-trained": "tuned",
        "supervised (fitted to gold trees)": "fitted",
    }
    assert [result.system.layer for result in results[:2]] == [1, 2]
    alone = sp.paper_table(V1 / "sweep", format="md")
    assert sp.paper_table([V1 / "sweep", V1 / "run-best"], format="csv").count("\n") == 2
    assert "3 of 40 sentences" in alone and "L-1" not in alone
    released = (V1 / "sweep/paper/uas-by-method.md").read_text().splitlines()[2]
    assert all(cell in alone for cell in re.findall(r"[\d.]+\** \([\d., ]+\)", released))


def test_new_results_replace_a_sweep_and_a_paper_folder_of_version_1(tiny_folder, tmp_path):
    folder = shutil.copytree(V1 / "sweep", tmp_path / "sweep")
    keys = {"treebanks": [SAMPLE], "models": [tiny_folder], "methods": ["distance"], "limit": 2}
    sp.sweep(keys, folder)
    assert not (folder / "dev.csv").exists() and not (folder / "paper/uas-by-depth.svg").exists()
    assert "distance" in (folder / "paper/uas-by-method.md").read_text()
