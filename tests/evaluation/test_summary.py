from dataclasses import replace

import numpy as np
import pytest
from helpers import sentence

from spacy_probe import Run, Scoring
from spacy_probe.common.parse import Parse
from spacy_probe.common.supervision import Supervision
from spacy_probe.evaluation import wording
from spacy_probe.evaluation.summary import terminal_summary

GOLD = [3, 1, 0, 5, 3]
CHAIN = [2, 3, 4, 5, 0]
TUNED = Supervision("tuned", "Seven weights were tuned.")


def run_with(heads, gold=None, controls=(), **options):
    def parses(own):
        return [Parse(np.array(own))] * 30

    gold = [gold or sentence("a b c d e", GOLD)] * 30
    controls = {name: parses(own) for name, own in dict(controls).items()}
    return Run("test", gold, parses(heads), controls=controls, **{"supervision": TUNED} | options)


def test_the_answer_comes_first_and_once():
    text = terminal_summary(run_with(GOLD, controls={"weak": CHAIN, "strong": [3, 1, 0, 3, 4]}))
    assert text.splitlines()[:2] == [
        'The model scores 100.0 UAS. In UAS, it beats the best baseline "random tree" (26.0) by'
        ' 74.0 points, and beats its strongest control "strong" (60.0) by 40.0 points.',
        "Supervision: tuned. Seven weights were tuned.",
    ]
    assert text.count("beats") == 2 and "Unlabelled" not in text and "LAS" not in text
    assert "\nnext word (fixed -1) " in text


def test_losses_and_ties_are_not_flattered():
    text = terminal_summary(run_with([0, 4, 4, 1, 1], controls={"same": [0, 4, 4, 1, 1]}))
    assert "beats" not in text and "by -" not in text
    assert (
        'trails the best baseline "random tree" (26.0) by 26.0 points, and is not clearly' in text
    )


def test_a_metric_that_comes_out_differently_is_told_too():
    gold = sentence("a b c d e", [0, 1, 2, 5, 3])
    answer = terminal_summary(run_with([0, 1, 2, 5, 1], gold)).splitlines()[0]
    assert "In UAS, it beats" in answer and "In UUAS, it is not clearly different" in answer


def test_reading_gold_and_odd_conventions_are_said():
    run = run_with([0], sentence("a", [0]), supervision=Supervision("oracle", "Given the root."))
    text = terminal_summary(replace(run, scoring=Scoring(average="sentences")))
    assert "Supervision: oracle. Given the root." in text
    assert "test (given the gold root): 30 sentences, 30 words" in text
    assert "means over sentences" in text and "nan" not in text


def test_degenerate_trees_are_said_beside_the_answer():
    text = terminal_summary(run_with([0] + [1] * 11, sentence([*"abcdefghijkl"], range(12))))
    answer, _, warning, *_ = text.splitlines()
    assert "trails" in answer and "degenerate" in warning


@pytest.mark.parametrize(
    "text, shown",
    [
        ("/home/a b/my (old) probe/", "my (old) probe"),
        ("C:\\Users\\ann\\en.conllu", "en.conllu"),
        ("fitted(path=/home/a b/probe, layer=2)", "fitted(path=probe, layer=2)"),
        ("google-bert/bert-base-cased", "google-bert/bert-base-cased"),
        ("a / b / c", "a / b / c"),
    ],
)
def test_folders_are_cut(text, shown):
    assert wording.without_folders(text) == shown


def test_short_names_stay_distinct():
    names = wording.short_names(["/home/x/a/final", "/home/x/b/final/", "org/bert", "org/bert"])
    assert list(names.values()) == ["a/final", "b/final", "bert"]
