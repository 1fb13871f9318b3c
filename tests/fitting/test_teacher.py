"""The teacher's terms against a plain loop, and the rule for punctuation."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from helpers import is_projective, is_tree
from hypothesis import given
from hypothesis import strategies as st

from spacy_probe import Text
from spacy_probe.decoders.chart import best_projective
from spacy_probe.fitting import recipe
from spacy_probe.fitting.cropping import crops
from spacy_probe.fitting.self_training import with_marks_placed
from spacy_probe.methods.fitted import Weights
from spacy_probe.methods.fitted.teacher import Cues, Signals, weighted

WORDS = ["Then", "we", "met", "Ada", "May", "Finch", ",", "a", "pilot", "."]
RELEASED = Path(__file__).parent.parent / "stored" / "v1" / "fitted"


def plain_factor(name, i, j, cues, links, likeness):
    """For the dependent i and the head j."""
    size = len(WORDS)

    def function(k):
        return 0 if WORDS[k] in ",." else 1 / (1 + (9 / math.exp(cues.log_count[k])) ** 4)

    def content(k):
        return 0 if WORDS[k] in ",." else 1 - function(k)

    def verbness(k):
        return (cues.far[k] + cues.gives[k] + cues.receives[k]) / 2

    def verb(k):
        return content(k) / (1 + math.exp(2 - 4 * verbness(k)))

    def log_share(a, b):
        return math.log(links[a][b] / (sum(links[a]) - links[a][a]) + 1e-5)

    between = range(min(i, j) + 1, max(i, j))
    special = {
        "function": function(i),
        "content": content(i),
        "verb": verb(i),
        "punctuation": WORDS[i] in ",.",
        "opens": cues.opens[i],
        "leans": cues.leans[i],
        "head_function": function(j),
        "head_verbness": verbness(j),
        "head_late": j / (size - 1) - 0.5,
        "link": log_share(i, j) + log_share(j, i),
        "distance": math.log(abs(i - j) or 1),
        "side": 1 if j > i else -1,
        "likeness": likeness[i][j],
        "likeness_to_earlier": max(likeness[i][j], 0) if j < i - 1 else 0,
        "verb_between": min(1, sum(map(verb, between))),
        "name": WORDS[i] in ("May", "Finch") and WORDS[j] == "Ada",
        "root": 1,
    }
    if name in special:
        return special[name]
    values = getattr(cues, name.removeprefix("head_"))
    return values[j] if name.startswith("head_") else sum(values) / size


@pytest.mark.parametrize(
    "teacher", [recipe.MASKED, recipe.ENGLISH, recipe.CAUSAL, recipe.NO_MODEL, "released"]
)
def test_scores_match_a_plain_loop(teacher):
    is_released = teacher == "released"
    terms = Weights.load(RELEASED).teacher.terms if is_released else recipe.tuned(teacher).terms
    random, size = np.random.default_rng(0), len(WORDS)
    cues = Cues(*random.normal(size=(len(Cues._fields), size)))
    cues = cues._replace(log_count=cues.log_count + 2)
    links, likeness = random.random((size, size)), random.normal(size=(size, size))
    expected = [
        [
            sum(
                weight * math.prod(plain_factor(f, i, j, cues, links, likeness) for f in factors)
                for factors, weight in terms
                if ("root" in factors) == (i == j)
            )
            - 9 * (WORDS[j] in ",.")
            for j in range(size)
        ]
        for i in range(size)
    ]
    found = weighted(terms, Signals(cues, links, likeness, WORDS))
    assert found == pytest.approx(np.array(expected), abs=1e-3)


def test_a_released_teacher_keeps_each_weight():
    stored = json.loads((RELEASED / "probe.json").read_text())["settings"]["teacher_weights"]
    terms = {" ".join(factors): weight for factors, weight in Weights.load(RELEASED).teacher.terms}
    assert sorted(terms.values()) == sorted(stored.values())
    assert terms["function head_verbness"] == stored["function_on_verb"]


@pytest.mark.parametrize("teacher", [recipe.MASKED, recipe.ENGLISH, recipe.CAUSAL])
def test_no_teacher_has_more_than_25_tuned_settings(teacher):
    assert 5 < recipe.tuned(teacher).tuning["settings"] <= 25


@pytest.mark.parametrize(
    ("text", "heads", "placed"),
    [
        ("if so , we left .", [2, 5, 4, 5, 0, 1], [2, 5, 2, 5, 0, 5]),
        ("owls , grey herons", [0, 1, 4, 1], [0, 4, 4, 1]),
        ("saw owls , herons", [0, 1, 2, 1], [0, 1, 4, 1]),
        ('" owls hoot "', [2, 3, 0, 3], [3, 3, 0, 3]),
        (", .", [0, 1], [0, 1]),
    ],
)
def test_a_mark_hangs_on_the_phrase_that_it_sets_off(text, heads, placed):
    is_mark = np.array([not word.isalpha() for word in text.split()])
    assert with_marks_placed(np.array(heads), is_mark).tolist() == placed


@given(st.lists(st.booleans(), min_size=2, max_size=12), st.integers(0, 99))
def test_placing_marks_keeps_a_projective_tree_and_every_words_head(marks, seed):
    is_mark = np.array(marks)
    scores = np.random.default_rng(seed).normal(size=(len(marks), len(marks))) - 99 * is_mark
    (heads,) = best_projective([scores])
    placed = with_marks_placed(heads, is_mark)
    assert is_tree(placed) and is_projective(placed) and (placed == heads)[~is_mark].all()


def test_a_crop_keeps_the_root_whole_phrases_and_their_arcs():
    words = "Yesterday , after the long storm had ended , the dog barked .".split()  # noqa: SIM905
    heads = np.array([12, 1, 8, 6, 6, 8, 8, 12, 8, 11, 12, 0, 12])
    text = Text.of(words, [False, *[True] * 6, False, True, True, True, False, False])
    (crop,) = crops([Text.of(words[-4:]), text], [np.array([2, 3, 0, 3]), heads], seed=0)
    assert crop.text == Text(("The", "dog", "barked", "."), (True, True, False, False))
    assert (crop.source, crop.heads.tolist()) == (1, [2, 3, 0, 3])
    assert best_projective([crop.scores()])[0].tolist() == [2, 3, 0, 3]
