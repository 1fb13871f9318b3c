from itertools import product

import numpy as np
import pytest
from helpers import is_projective, is_tree, run_of, sentence, trees
from hypothesis import given, settings

import spacy_probe
from spacy_probe.evaluation.scoring import METRICS, Gold, Scoring, baselines
from spacy_probe.evaluation.scoring.ceiling import ProjectiveCeiling
from spacy_probe.evaluation.scoring.metrics import Tally
from spacy_probe.evaluation.scoring.statistics import intervals, p_values

OWLS = sentence("the owls eat mice .", [2, 3, 0, 3, 3], "det nsubj root obj punct")
SHORT = sentence("mice hide", [2, 0], "nsubj root")
# the: its grandparent; owls: its child; eat: right; mice: wrong; ".": right. Then both right.
PREDICTED = np.array([3, 1, 0, 5, 3, 2, 0])


@pytest.mark.parametrize(
    ("scoring", "punctuation", "expected"),
    [
        (Scoring(), "with", (4 / 7, 3 / 5, 6 / 7)),
        (Scoring(), "without", (3 / 6, 2 / 4, 5 / 6)),
        (Scoring(undirected="predicted"), "with", (4 / 7, 5 / 7, 6 / 7)),
        (Scoring(average="sentences"), "with", (0.7, 0.75, 0.9)),
        (Scoring(average="sentences", root="numerator"), "with", (1.25, 1.375, 0.9)),
    ],
)
def test_scores_worked_by_hand(scoring, punctuation, expected):
    gold = Gold([OWLS, SHORT])
    ours = [scoring.tally(metric, gold, PREDICTED, punctuation).score for metric in METRICS]
    assert ours == pytest.approx(expected)


def test_a_head_past_the_sentence_does_not_reach_into_the_next():
    gold = Gold([sentence("a b", [0, 1]), sentence("c d", [2, 0])])
    assert Scoring().hits("ned", gold, np.array([9, 3, -1, 9])).tolist() == [False] * 4


def test_baselines():
    systems = {system.name: system for system in baselines(Gold([OWLS, SHORT]), given_root=True)}
    assert systems["fixed -1"].heads.tolist() == [2, 3, 4, 5, 6, 2, 3]
    assert systems["fixed +2"].heads.tolist() == [-1, 0, 1, 2, 3, -1, 0]
    assert systems["floating (oracle)"].heads.tolist() == [2, 3, 1, 3, 3, 2, 0]
    assert systems["fixed -1 (given the gold root)"].heads.tolist() == [2, 3, 0, 5, 6, 2, 0]
    assert is_tree(systems["random tree"].heads[:5])
    assert all(s.reads_gold == ("oracle" in n or "gold" in n) for n, s in systems.items())


@settings(max_examples=15)
@given(trees(4))
def test_the_ceiling_is_the_best_projective_tree(heads):
    gold = Gold([sentence(["w"] * len(heads), heads, ["punct", *["dep"] * (len(heads) - 1)])])
    graphs = product(range(len(heads) + 1), repeat=len(heads))
    candidates = [np.array(h) for h in graphs if is_tree(h) and is_projective(h)]
    for scoring, metric in product([Scoring(), Scoring(undirected="predicted")], METRICS):
        best = max(scoring.tally(metric, gold, h, "without").hits.sum() for h in candidates)
        assert ProjectiveCeiling(gold, scoring).tally(metric, "without").hits.sum() == best


def test_crossing_arcs_lower_the_ceiling():
    run = run_of([sentence("a b c d", [3, 4, 0, 3])], [[3, 4, 0, 3]])
    assert spacy_probe.scores(run).query("kind == 'ceiling'")["uas"].tolist() == [0.75, 0.75]


def test_the_interval_has_the_width_that_theory_gives():
    hits = np.arange(400) % 2
    ((low, high),) = intervals([Tally(hits, np.ones(400))])
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_p_values_are_those_of_the_sign_test():
    cases = [np.zeros(5), np.ones(5), np.array([1, 1, 1, 1, -1])]
    found = p_values([Tally(hits, np.ones(5)) for hits in cases])
    assert found == pytest.approx([1, 2 / 32, 12 / 32], abs=0.03)
