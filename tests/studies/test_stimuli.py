from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import TINY, is_projective, is_tree

import spacy_probe as sp

TABLE = """Item,Condition,Sentence,Target,Expected,Distractor,Model,Note
01,near,Grey owls hunt mice,owls,hunt,mice,x,=1+1
01,far,Owls outside hunt mice,Owls,hunt,outside,x,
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
    assert "control: distance" in result.stdout
    return folder / "out"


def test_items_keep_the_users_columns_and_agree_with_the_component(folder, nlp):
    items = pd.read_csv(folder / "items.csv", dtype={"Item": str})
    assert len(items) == 10 and items["model"].nunique() == 2
    assert items.loc[0, ["Item", "Model_input", "Note"]].tolist() == ["01", "x", "'=1+1"]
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
    assert ours[[0, 3, 4]].min() - 1e-9 <= near["low"] < near["mean"] < near["high"]
    contrasts = contrasts.query("measure == 'expected_probability'").set_index("model")
    for name, values in ((model, ours), (f"{model} minus distance", gain)):
        differences = values[[0, 3]] - values[[1, 2]]
        row = contrasts.loc[name]
        assert (row["condition"], row["against"], row["items"]) == ("near", "far", 2)
        assert row["difference"] == pytest.approx(differences.mean())
        assert [row["low"], row["high"]] == pytest.approx(sorted(differences))
        assert row["p_value"] > 0.45  # two items can show nothing
    assert (folder / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert ">far<" in (folder / "figure.svg").read_text()


def test_the_least_table_and_a_recipes_own_control():
    table = pd.DataFrame({"sentence": ["Owls hunt mice"], "target": [2], "expected": ["root"]})
    results = sp.stimuli(table, model=TINY, protocol="best")
    assert results.controls["model"].tolist() == ["distance", "priors, no model"]
    assert results.contrasts.empty and results.summary["low"].isna().all()
    assert 0 < results.items.loc[0, "expected_probability"] < 1
    assert len(results.table) == 3 and "hollow" not in results.figure.svg()


def test_the_users_own_items_file_is_never_replaced(tmp_path):
    (tmp_path / "items.csv").write_text(TABLE)
    with pytest.raises(sp.ProbeError, match="would change the input"):
        sp.stimuli(tmp_path / "items.csv", tmp_path, model=TINY)
    assert (tmp_path / "items.csv").read_text() == TABLE
