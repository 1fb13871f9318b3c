import json
import re
import shutil
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, TINY, is_projective, is_tree
from published import write_sap
from toys import save_toy

import spacy_probe as sp
from spacy_probe.studies.stimuli import heads
from spacy_probe.studies.stimuli.summary import summarise
from spacy_probe.treebank.stimuli import Layout, read_stimuli

TABLE = """Item,Condition,Sentence,Target,Expected,Distractor,Model,Note
01,near,Grey owls hunt mice,owls,hunt,mice,x,=1+1
01,far,Owls outside hunt mice,Owls,hunt,outside,x,-0.5
02,far,Cats here chase birds,Cats,chase,here,y,
02,near,Old cats chase birds,cats,chase,birds,y,
03,near,Young dogs bury bones,dogs,bury,,z,
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cli, tiny_folder):
    folder = tmp_path_factory.mktemp("stimuli")
    (folder / "in.csv").write_text(TABLE)
    models = ["--model", tiny_folder, "--model", TINY]
    result = cli("stimuli", folder / "in.csv", "-o", folder / "out", "--lang", "en", *models)
    assert "control: distance" in result.stdout and "Supervision: none" in result.stdout
    assert "'Grey owls hunt mice': target 'owls', expected 'hunt'" in result.stderr
    return folder / "out"


def test_items_keep_the_users_columns_and_agree_with_the_component(folder, nlp):
    items = pd.read_csv(folder / "items.csv", dtype={"Item": str})
    assert len(items) == 10 and items["model"].nunique() == 2
    assert items.loc[0, ["Item", "Model_input", "Note"]].tolist() == ["01", "x", "'=1+1"]
    assert items.loc[1, ["Note", "target_word", "expected_word"]].tolist() == [
        "-0.5",
        "Owls",
        "hunt",
    ]
    for row in items[:4].itertuples():
        doc = nlp(row.Sentence)
        target, expected, distractor = (
            row.Sentence.split().index(word) for word in (row.Target, row.Expected, row.Distractor)
        )
        marginals = doc[:]._.arc_probabilities
        assert row.head == ("root" if doc[target].dep_ == "ROOT" else doc[target].head.text)
        assert row.expected_probability == pytest.approx(marginals[target, expected], abs=1e-4)
        either_way = marginals[target, distractor] + marginals[distractor, target]
        assert row.distractor_link_probability == pytest.approx(either_way, abs=1e-4)
    assert np.isnan(items.loc[4, "distractor_probability"])


def test_the_control_is_distance_alone(folder):
    closeness = np.array([[1 / abs(i - j) if i != j else 0 for j in range(4)] for i in range(4)])
    shares = np.c_[np.ones(4), closeness / closeness.sum(axis=1, keepdims=True)]
    trees = [t for t in product(range(5), repeat=4) if is_tree(t) and is_projective(t)]
    weights = {tree: shares[range(4), tree].prod() for tree in trees}
    expected = sum(w for tree, w in weights.items() if tree[1] == 3) / sum(weights.values())
    controls = pd.read_csv(folder / "controls.csv")
    assert controls["model"].tolist() == ["distance"] * 5
    assert controls.loc[0, "expected_probability"] == pytest.approx(expected)


def test_summaries_and_contrasts_go_by_item(folder):
    items, controls, summary, contrasts = (
        pd.read_csv(folder / f"{name}.csv")
        for name in ("items", "controls", "summary", "contrasts")
    )
    model, ours = items["model"][0], items["expected_probability"].to_numpy()
    gain = ours[:5] - controls["expected_probability"].to_numpy()
    summary = summary.set_index(["model", "condition", "measure"]).sort_index()
    near = summary.loc[model, "near", "expected_probability"]
    assert near["mean"] == pytest.approx(ours[[0, 3, 4]].mean())
    assert (near["items"], summary.loc[(model, "near", "preference"), "items"]) == (3, 2)
    assert 0 <= near["low"] < near["mean"] < near["high"]
    contrasts = contrasts.query("measure == 'expected_probability'").set_index("model")
    for name, values in ((model, ours), (f"{model} minus distance", gain)):
        differences = values[[0, 3]] - values[[1, 2]]
        row = contrasts.loc[name]
        assert (row["condition"], row["against"], row["items"]) == ("near", "far", 2)
        assert row["difference"] == pytest.approx(differences.mean())
        assert row["low"] < min(differences) and max(differences) < row["high"]
        assert row["p_value"] > 0.45  # two items can show nothing
    assert (folder / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert ">far<" in (folder / "figure.svg").read_text()


def test_the_least_table_and_a_recipes_own_control():
    table = pd.DataFrame({"sentence": ["Owls hunt mice"], "target": [2], "expected": ["root"]})
    results = sp.stimuli(table, model=TINY, protocol="best")
    assert results.controls["model"].tolist() == ["distance", "priors, no model"]
    assert results.contrasts.empty and results.summary["low"].isna().all()
    assert 0 < results.items.loc[0, "expected_probability"] < 1
    assert len(results.table) == 3 and results.supervision.level == "tuned"
    page = results._repr_html_()
    assert "<table" in page and "<svg" in page and "Supervision: tuned" in results.figure.svg()
    assert "priors" not in results.figure.svg()
    assert "priors" in results.draw(controls=["priors, no model"]).svg()


def test_the_users_own_items_file_is_never_replaced(tmp_path):
    (tmp_path / "items.csv").write_text(TABLE)
    with pytest.raises(sp.ProbeError, match="would change the input"):
        sp.stimuli(tmp_path / "items.csv", tmp_path, model=TINY)
    assert (tmp_path / "items.csv").read_text() == TABLE


def test_saps_layout_gives_surprisal_and_planned_contrasts_in_a_column(tmp_path, cli):
    columns = "sentence=ambiguous sentence=unambiguous critical=disambPositionAmb"
    columns += " critical=disambPositionUnamb target=critical-1 expected=critical"
    options = [part for column in columns.split() for part in ("--column", column)]
    options += ["--words", "spaces", "--contrast", "ambiguous vs unambiguous", "--model", TINY]
    cli("stimuli", write_sap(tmp_path / "sap.csv"), "-o", tmp_path / "out", *options)
    results = sp.load_stimuli(tmp_path / "out")
    items = results.items
    assert items["critical_word"].unique().tolist() == ["boiled", "shook", "echoed"]
    words = sp.surprisal([items.loc[3, "unambiguous"]], model=TINY, words="spaces")
    assert items.loc[3, "surprisal"] == pytest.approx(words.loc[6, "surprisal"], abs=1e-4)

    contrasts = results.contrasts.query("measure == 'surprisal'")
    by_version = items.groupby(["condition", "version"])["surprisal"].mean().unstack()
    expected = by_version["ambiguous"] - by_version["unambiguous"]
    assert contrasts["difference"].tolist() == pytest.approx(expected.tolist())
    assert contrasts["p_holm"].min() == pytest.approx(2 * contrasts["p_value"].min())
    size = re.search(r'width="([\d.]+)pt" height="([\d.]+)pt"', results.figure.svg())
    assert float(size[1]) < 3.5 * 72 and float(size[2]) < 6 * 72


def test_a_sure_probes_unanimous_items_do_not_give_certainty():
    table, _ = read_stimuli(pd.DataFrame({"sentence": ["a b"] * 6, "critical": 1}), Layout(), "en")
    shares = [f"{r}_{k}probability" for r in ("expected", "distractor") for k in ("", "link_")]
    for sure, least_width in ((0.99, 0.3), (0.3, 0)):
        rows = dict.fromkeys([*shares, "head_probability"], [sure] * 6) | {"head": "b"}
        system = SimpleNamespace(rows=pd.DataFrame(rows), name="probe", kind="model")
        summary = summarise(heads._values(table, system))
        assert (summary["high"] - summary["low"]).between(least_width, 4 * least_width + 1e-9).all()


def test_a_between_items_design_says_that_it_has_no_contrasts():
    table = pd.DataFrame({"sentence": ["Owls hunt", "Mice hide"] * 2, "condition": [*"abab"]})
    results = sp.stimuli(table.assign(critical=2), model=TINY)
    assert results.contrasts.empty and "There are no contrasts" in repr(results)
    assert results.summary["measure"].tolist() == ["surprisal"] * 2


def test_saved_results_read_back_as_they_were(folder, tmp_path):
    results = sp.load_stimuli(folder)
    assert results.items.loc[:1, "Note"].tolist() == ["=1+1", "-0.5"]
    results.save(tmp_path)
    for file in folder.glob("[a-z]*"):
        assert (tmp_path / file.name).read_bytes() == file.read_bytes(), file.name


def test_a_folder_of_version_1_opens_and_can_be_replaced(tmp_path):
    stored = shutil.copytree(ROOT / "tests/stored/v1/stimuli", tmp_path / "old")
    results = sp.load_stimuli(stored)
    assert results.items["score"].tolist() == ["-0.5", "0.5", "NA", "1"]
    assert results.items.loc[0, "expected_probability"] == 0.35416407458920524
    assert results.supervision.level == "tuned" and len(results.controls) == 8
    assert results.table.loc[0, "P(expected)"] in (stored / "table.md").read_text()
    assert ">near<" in results.figure.svg() and "bootstraps" in repr(results)
    results.save(stored)
    record = json.loads((stored / "stimuli.json").read_text())
    (stored / "stimuli.json").write_text(json.dumps(record | {"format_version": 3}))
    with pytest.raises(sp.ProbeError, match="in format 3"):
        sp.load_stimuli(stored)


def test_a_model_without_a_head_still_gives_arcs(tmp_path):
    results = sp.stimuli("garden-paths", model=save_toy("t5", tmp_path), method="attention")
    assert "surprisal" not in results.items and "no language-model head" in results.notes[0]
    assert results.items["expected_probability"].between(0, 1).all()
