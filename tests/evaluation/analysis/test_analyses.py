from dataclasses import replace

import numpy as np
import pytest
from helpers import RICH, run_of, sentence

import spacy_probe as sp
from spacy_probe.common.parse import Parse
from spacy_probe.treebank import read_treebank

SAID = sentence(
    "she said the owl flew", [2, 0, 4, 5, 2], "nsubj root det nsubj:pass ccomp", sent_id="said"
)
RUN = run_of([SAID, SAID], [[2, 0, 2, 2, 2], [2, 0, 4, 2, 4]])


def model_rows(table, key):
    return table.query("system == 'model' and punctuation == 'with'").set_index(key)


def test_breakdowns():
    relations = model_rows(sp.by_relation(RUN), "relation")
    assert relations["uas"].to_dict() == {
        "ccomp": 0.5, "det": 0.5, "nsubj": 1, "nsubj:pass": 0, "root": 1,
    }  # fmt: skip
    assert relations.loc["nsubj:pass", ["uuas", "ned"]].tolist() == [0.5, 1]
    assert np.isnan(relations.loc["root", "uuas"])
    assert model_rows(sp.by_arc_length(RUN), "arc_length")["words"].to_dict() == {
        "root": 2, "1": 6, "3": 2,
    }  # fmt: skip
    assert model_rows(sp.by_direction(RUN), "direction").loc["head before", "uas"] == 0.5
    assert model_rows(sp.by_sentence_length(RUN), "sentence_length").loc["1-10", "uas"] == 0.6


def test_subtypes_merge_as_an_unweighted_mean_and_rare_relations_drop_out():
    extra = sentence("we ran", [2, 0], "nsubj root")
    run = run_of([*RUN.sentences, extra], [*RUN.heads, [2, 0]])
    (row,) = sp.merged_relations(run, more_than=2).query("system == 'model'").to_dict("records")
    assert (row["relation"], row["words"], row["accuracy"]) == ("nsubj", 5, 0.5)
    assert (row["mean_distance"], row["frequency_rank"], row["group"]) == (-1, 1, "top")


def test_corpus_statistics():
    table = sp.corpus_statistics(RUN)
    assert table.query("system == 'gold'")["value"].tolist() == [6, 4, 4, 0]
    assert table.query("system == 'model'")["value"].iloc[0] == pytest.approx((5 / 8) / 0.6)


def test_shifts_lead_to_their_sentences():
    top = sp.shifts(RUN).iloc[0]
    assert top[["dep", "h_u", "h_b", "count", "examples"]].tolist() == [
        "nsubj:pass", "ccomp", "root", 2, "said said",
    ]  # fmt: skip
    det = sp.shifts(RUN, "dep").set_index("dep").loc["det"]
    assert det[["count", "ratio", "commonest_h_b"]].tolist() == [1, 0.5, "root"]
    assert sp.shifts(RUN, "h_b").set_index("h_b").loc["root", "ratio"] == 3 / 8
    assert sp.shift_phenomena(RUN, min_count=2)["phenomenon"].tolist() == ["argument structure"]
    found = sp.examples(RUN, dep="det", h_b="root")
    assert found[["sentence", "form", "text"]].values.tolist() == [[0, "the", SAID.text]]


def test_shift_summary():
    row = sp.shift_summary(RUN).iloc[0]
    assert row[["shifted", "shifts_to_root", "relations_mostly_shifted"]].tolist() == [
        0.4,
        0.75,
        0.2,
    ]
    assert row[["gold_length", "gold_length_with_root", "induced_length"]].tolist() == [
        1.5,
        1.6,
        1.5,
    ]


def test_a_protocol_can_keep_sentences_with_empty_nodes_out_of_the_shifts(tmp_path):
    (tmp_path / "a.conllu").write_text(RICH)
    gold = read_treebank(tmp_path / "a.conllu").sentences
    run = run_of(gold, [s.heads for s in gold], scoring=sp.Scoring(shifts="without_empty_nodes"))
    assert sp.shift_summary(run).loc[0, ["sentences", "words"]].tolist() == [1, 2]


@pytest.mark.parametrize("gold", [SAID, sentence("Yes", [0]), sentence(".", [0], "punct")])
def test_a_perfect_or_tiny_run_can_be_saved(gold, tmp_path):
    tables = sp.save_run(run_of([gold], [gold.heads]), tmp_path)
    assert tables["scores"].loc[0, "uas"] == 1
    assert tables["shifts_by_triple"].empty


def test_paired_tests(run):
    tests = sp.significance(run).query("punctuation == 'with'").set_index("metric")
    scores = sp.scores(run).query("punctuation == 'with'").set_index("system")["uas"]
    assert scores["floating (oracle)"] > scores["fixed -1"]
    assert tests.loc["uas", "against"] == "fixed -1"
    perfect = replace(run, name="perfect", parses=[Parse(s.heads) for s in run.sentences])
    row = sp.compare(perfect, run).iloc[0]
    assert row["difference"] == pytest.approx(1 - sp.scores(run).loc[0, "uas"])
    assert 0 < row["low"] < row["difference"] < row["high"] and row["p_value"] < 0.001
    assert set(sp.compare(run, run)["p_value"]) == {1}
    with pytest.raises(sp.ProbeError, match="different gold trees"):
        sp.compare(RUN, run_of([sentence(SAID.words, [0, 1, 1, 1, 1])] * 2, RUN.heads))


def test_the_audit_finds_root_attraction_in_the_decoder_even_with_no_model(run):
    impacts = [i._replace(matrix=5 * i.matrix / i.matrix.max()) for i in run.impacts]
    scaled = replace(run, parses=[*map(Parse, run.heads, impacts)])
    table = sp.audit(scaled).set_index(["matrix", "root", "softmax"]).sort_index()
    released, by_row = (table.loc["distance", "gold", kind] for kind in ("released", "row"))
    assert released["under_gold_root"] > 1.5 * by_row["under_gold_root"]
    assert released["reads_gold"] and not table.loc["model", "random", "released"]["reads_gold"]
    assert table.loc["model", "none", "none: default eisner"]["uas"] == sp.scores(run).loc[0, "uas"]
    assert table.loc["gold trees", "", ""][["uas", "prepositions_flip"]].tolist() == [1, 0]
    with pytest.raises(sp.ProbeError, match="has no matrices"):
        sp.audit(RUN)
