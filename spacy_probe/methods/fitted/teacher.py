"""The teacher: arc scores from one pass's attention, and cues read off the states.

`fitting/cues.py` finds the cues in raw text. Each is a linear function of a word's state, so the
teacher too needs nothing but the sentence before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...common.matrices import offsets, row_shares
from ...common.words import Words, is_punctuation

NEVER = 9.0  # the log-penalty that keeps punctuation from being a head or the root
_FUNCTION_COUNT = 9  # in 6,000 words: a word this common is as likely a function word as not
ROOT = "root"  # the factor that makes a term one of the root's score, and not of an arc's


class Term(NamedTuple):
    """A product of `factors`, by their names, and its weight in the teacher's score."""

    factors: Sequence[str]
    weight: float


class Cues(NamedTuple):
    """Each is (words,). Those up to `unlike` are standard scores."""

    common: np.ndarray
    receives: np.ndarray  # attention from other words
    gives: np.ndarray  # attention to words, not to special tokens
    aloof: np.ndarray  # little of that goes to content words
    far: np.ndarray  # its links are long
    punctuated: np.ndarray  # its links to punctuation are strong
    unlike: np.ndarray  # its state is unlike the content words around it
    log_count: np.ndarray
    opens: np.ndarray  # from -1 to 1: follows a boundary more often than it precedes one
    leans: np.ndarray  # from -1 to 1: is linked to the next content words more than the last
    # These three describe the language.
    prepositions: np.ndarray  # `opens`, over its function words
    premodifiers: np.ndarray  # `leans`, over its minor content words
    verb_final: np.ndarray  # from -1 to 1: its likeliest roots come late


class Signals(NamedTuple):
    """All that the teacher reads of one sentence."""

    cues: Cues
    links: np.ndarray  # (words, words); see `Evidence`
    likeness: np.ndarray  # (words, words): the cosines of the standardised states
    words: Words


def word_classes(log_count: np.ndarray, punctuation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1: how far each word is a function word, and how far a content word."""
    function = (1 + np.tanh(2 * (log_count - np.log(_FUNCTION_COUNT)))) / 2
    return function * ~punctuation, (1 - function) * ~punctuation


def punctuation_of(words: Words) -> np.ndarray:
    return np.array([is_punctuation(word) for word in words])


def cosines(states: np.ndarray) -> np.ndarray:
    unit = states / np.maximum(np.linalg.norm(states, axis=1, keepdims=True), 1e-9)
    return unit @ unit.T


def factors(signals: Signals) -> dict[str, Any]:
    """What terms are made of. Each broadcasts to (dependent, head)."""
    cues, links, likeness, words = signals
    size, punctuation = len(words), punctuation_of(words)
    steps, log_share = offsets(size), np.log(row_shares(links) + 1e-5)
    function, content = word_classes(cues.log_count, punctuation)
    verbness = (cues.far + cues.gives + cues.receives) / 2
    verb = content * (1 + np.tanh(2 * verbness - 1)) / 2
    of_dependent = {
        "function": function,
        "content": content,
        "verb": verb,
        "punctuation": punctuation,
        "opens": cues.opens,
        "leans": cues.leans,
    }
    of_head = {
        "head_common": cues.common,
        "head_receives": cues.receives,
        "head_gives": cues.gives,
        "head_aloof": cues.aloof,
        "head_far": cues.far,
        "head_punctuated": cues.punctuated,
        "head_unlike": cues.unlike,
        "head_function": function,
        "head_verbness": verbness,
        "head_late": np.linspace(-0.5, 0.5, size),
    }
    of_pair = {
        "link": log_share + log_share.T,
        "distance": np.log(np.maximum(np.abs(steps), 1)),
        "side": np.sign(steps),
        "likeness": likeness,
        "likeness_to_earlier": np.maximum(likeness, 0) * (steps < -1),
        "verb_between": _between(verb),
        "name": _name_starts(words),
    }
    of_sentence = {
        "prepositions": cues.prepositions.mean(),
        "premodifiers": cues.premodifiers.mean(),
        "verb_final": cues.verb_final.mean(),
    }
    columns = {name: values[:, None] for name, values in of_dependent.items()}
    return columns | of_head | of_pair | of_sentence


def _between(degrees: np.ndarray) -> np.ndarray:
    """[i, j]: from 0 to 1, how surely some word strictly between i and j is of a kind."""
    up_to = np.cumsum(degrees)
    rightwards = np.triu((up_to - degrees) - up_to[:, None], 1)
    return np.minimum(rightwards + rightwards.T, 1)


def _name_starts(words: Words) -> np.ndarray:
    """[i, j]: whether j is the first word of a run of capitalised words that holds i."""
    is_capital = np.array([word[:1].isupper() for word in words])
    opens_run = ~(is_capital & np.r_[False, is_capital[:-1]])
    run = np.cumsum(opens_run)
    return (run[:, None] == run) & opens_run


def term_values(names: Sequence[str], known: dict[str, Any], size: int) -> np.ndarray:
    """(words, words): the product of these factors, on the diagonal for a root's term or off it."""
    where = np.eye(size) if ROOT in names else 1 - np.eye(size)
    return prod((known[name] for name in names if name != ROOT), start=where)


def weighted(terms: Sequence[Term], signals: Signals) -> np.ndarray:
    """(words, words) log scores. [i, j]: j heads i; [i, i]: i is the root."""
    known, words = factors(signals), signals.words
    scores = sum(weight * term_values(names, known, len(words)) for names, weight in terms)
    return (scores - NEVER * punctuation_of(words)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Teacher:
    terms: Sequence[Term]
    readout: np.ndarray  # (hidden + 1, cues), with the bias in the last row
    scaling: np.ndarray  # (2, hidden): each dimension's mean and standard deviation

    def read(self, states: np.ndarray, links: np.ndarray, words: Words) -> Signals:
        """`states` is (words, hidden)."""
        states = states.astype(np.float32)
        cues = Cues(*(states @ self.readout[:-1] + self.readout[-1]).T)
        return Signals(cues, links, cosines((states - self.scaling[0]) / self.scaling[1]), words)

    def scores(self, states: np.ndarray, links: np.ndarray, words: Words) -> np.ndarray:
        return weighted(self.terms, self.read(states, links, words))
