from dataclasses import replace

import numpy as np
import pytest
from helpers import run_of, sentence

from spacy_probe.evaluation import wording
from spacy_probe.evaluation.summary import terminal_summary

GOLD = [3, 1, 0, 5, 3]  # "next word" gets one in five, and so does "previous word"
CHAIN = [2, 3, 4, 5, 0]


def summary(heads, **options):
    return terminal_summary(run_of([sentence("a b c d e", GOLD)] * 30, [heads] * 30, **options))


def test_a_win_is_a_sentence_with_percentages_and_the_floor():
    text = summary(GOLD, controls={"priors, no model": [np.array(CHAIN)] * 30})
    assert 'the model beats every baseline and its control "priors, no model".' in text
    assert (
        'In UAS, the model beats its control "priors, no model" by 80.0 points:'
        " 100.0% against 20.0% (gap 80.0 to 80.0, p < 0.001)."
    ) in text
    assert "\nnext word (fixed -1) " in text and "minus" not in text
    assert "UAS  Unlabelled attachment score: words that got their gold head." in text


def test_losses_and_ties_are_not_flattered():
    text = summary([0, 4, 4, 1, 1], controls={"same": [np.array([0, 4, 4, 1, 1])] * 30})
    assert "beats" not in text
    assert 'not clearly different from its control "same", and trails the best baseline' in text
    assert "by -" not in text and "0.0% against 0.0% (p = 1.000)" in text


def test_reading_gold_and_odd_conventions_are_said():
    run = run_of([sentence("a", [0])], [[0]], given_root=True)
    text = terminal_summary(replace(run, scoring=replace(run.scoring, average="sentences")))
    assert "1 sentence, 1 word\nThis run read gold (given the gold root)" in text
    assert "means over sentences" in text and "nan" not in text


def test_degenerate_trees_and_a_fit_to_gold_stand_before_the_answer():
    hub = sentence("a b c d e f g h i j k l", range(12))
    text = terminal_summary(run_of([hub] * 30, [[0] + [1] * 11] * 30, fitted_to_gold=True))
    _, gold, warning, answer, *_ = text.splitlines()
    assert "(fitted to gold trees)" in gold and "degenerate" in warning and "trails" in answer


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
