import io

import numpy as np
import pandas as pd
import pytest
from helpers import run_of, sentence

import spacy_probe as sp
from spacy_probe.evaluation.scoring.statistics import holm

GOLD = [
    sentence("the owl hunts mice", [2, 3, 0, 3], "det nsubj root obj", str(i)) for i in range(12)
]
RIGHT = run_of(GOLD, [[2, 3, 0, 3]] * 12)
# The determiner always heads its noun, and in three sentences the object is the root.
WRONG = run_of(GOLD, [[3, 1, 0, 3]] * 9 + [[3, 1, 4, 0]] * 3)


def test_relations_are_tested_in_pairs_and_corrected():
    table = sp.compare_relations(RIGHT, WRONG).set_index("relation")
    assert table["difference"].to_dict() == {"det": 1, "nsubj": 1, "obj": 0.25, "root": 0.25}
    assert table.loc["obj", "p_value"] == pytest.approx(2 / 2**3, abs=0.03)
    assert table.loc["obj", "p_holm"] == pytest.approx(2 * 2 / 2**3, abs=0.06)
    assert table.loc["det", "p_holm"] == 4 * table.loc["det", "p_value"] < 0.01
    undirected = sp.compare_relations(RIGHT, WRONG, "uuas").set_index("relation")
    assert undirected["difference"].to_dict() == {"det": 0, "nsubj": 1, "obj": 0}


def test_holms_correction():
    assert holm(np.array([0.01, 0.04, 0.03, 0.6])) == pytest.approx([0.04, 0.09, 0.09, 0.6])


def test_agreement_and_root_accuracy():
    table = sp.agreement(RIGHT, WRONG).query("punctuation == 'with'").set_index("measure")
    assert table["agreement"].to_dict() == {"heads": 18 / 48, "links": 2 / 3, "trees": 0}
    assert (sp.agreement(WRONG, WRONG)["agreement"] == 1).all()
    roots = sp.scores(WRONG).query("punctuation == 'with'").set_index("system")["root"]
    assert roots[["model", "fixed +1", "projective ceiling (oracle)"]].tolist() == [0.75, 0, 1]


def test_the_command_prints_each_table(cli, saved):
    text = cli("compare", saved, saved).stdout
    assert "agree with each other on 100.0% of heads" in text
    assert text.count(": none. No setting was chosen against gold trees.") == 2
    printed = cli("compare", saved, saved, "--table", "relations", "--format", "csv").stdout
    table = pd.read_csv(io.StringIO(printed))
    assert "det" in set(table["relation"]) and set(table["p_holm"]) == {1}
    assert set(table["supervision"]) == {"none"}


def test_a_report_never_replaces_a_treebank(cli, saved, tmp_path):
    (gold := tmp_path / "gold.conllu").write_text("months of work")
    assert ".html" in cli("compare", saved, saved, "-o", gold, code=1).stderr
    assert gold.read_text() == "months of work"
