"""The label-free teacher: arc scores from one pass's attention, and cues read off the states.

`fitting/cues.py` finds the cues in raw text. Each is a linear function of a word's state, so the
teacher too needs nothing but the sentence before it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...common.matrices import offsets, row_shares
from ...common.words import Words, is_punctuation

NEVER = 9.0  # the log-penalty that keeps punctuation from being a head or the root
_FUNCTION_COUNT = 9  # in 6,000 words: a word this common is as likely a function word as not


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


def word_classes(log_count: np.ndarray, punctuation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1: how far each word is a function word, and how far a content word."""
    function = (1 + np.tanh(2 * (log_count - np.log(_FUNCTION_COUNT)))) / 2
    return function * ~punctuation, (1 - function) * ~punctuation


def punctuation_of(words: Words) -> np.ndarray:
    return np.array([is_punctuation(word) for word in words])


def cosines(states: np.ndarray) -> np.ndarray:
    unit = states / np.maximum(np.linalg.norm(states, axis=1, keepdims=True), 1e-9)
    return unit @ unit.T


def terms(
    cues: Cues, links: np.ndarray, likeness: np.ndarray, punctuation: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The terms of an arc's score, which broadcast to (dependent, head), and those of a root's."""
    size = len(punctuation)
    steps = offsets(size)
    log_distance = np.log(np.maximum(np.abs(steps), 1))
    log_share = np.log(row_shares(links) + 1e-5)
    function, content = (each[:, None] for each in word_classes(cues.log_count, punctuation))
    function_side, content_side = function * np.sign(steps), content * np.sign(steps)
    prepositions = cues.prepositions.mean()
    arcs = {
        "link": log_share + log_share.T,
        "distance": log_distance,
        "punctuation_distance": punctuation[:, None] * log_distance,
        "likeness": content * likeness,
        "likeness_to_earlier": content * np.maximum(likeness, 0) * (steps < -1),
        "head_common": cues.common,
        "head_receives": cues.receives,
        "head_gives": cues.gives,
        "head_aloof": cues.aloof,
        "head_unlike": cues.unlike,
        "function_on_verb": function * (cues.far + cues.gives + cues.receives) / 2,
        "function_side": function_side,
        "function_side_opens": function_side * cues.opens[:, None],
        "function_side_prepositions": function_side * prepositions,
        "content_side": content_side,
        "content_side_leans": content_side * cues.leans[:, None],
        "content_side_prepositions": content_side * prepositions,
        "content_side_premodifiers": content_side * cues.premodifiers.mean(),
    }
    roots = {
        "root_common": cues.common,
        "root_receives": cues.receives,
        "root_gives": cues.gives,
        "root_far": cues.far,
        "root_punctuated": cues.punctuated,
        "root_unlike": cues.unlike,
        "root_late": np.linspace(-0.5, 0.5, size) * cues.verb_final.mean(),
    }
    return arcs, roots


def weighted(
    weights: Mapping[str, float],
    cues: Cues,
    links: np.ndarray,
    likeness: np.ndarray,
    punctuation: np.ndarray,
) -> np.ndarray:
    """(words, words) log scores. [i, j]: j heads i; [i, i]: i is the root."""
    arcs, roots = terms(cues, links, likeness, punctuation)
    scores = sum((weights[name] * term for name, term in arcs.items()), np.zeros(links.shape))
    np.fill_diagonal(scores, sum(weights[name] * term for name, term in roots.items()))
    return (scores - NEVER * punctuation).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Teacher:
    weights: Mapping[str, float]  # of the terms
    readout: np.ndarray  # (hidden + 1, cues), with the bias in the last row
    scaling: np.ndarray  # (2, hidden): each dimension's mean and standard deviation

    def read(self, states: np.ndarray) -> tuple[Cues, np.ndarray]:
        """From (words, hidden): the cues, and the (words, words) likeness of the states."""
        states = states.astype(np.float32)
        cues = Cues(*(states @ self.readout[:-1] + self.readout[-1]).T)
        return cues, cosines((states - self.scaling[0]) / self.scaling[1])

    def scores(self, states: np.ndarray, links: np.ndarray, words: Words) -> np.ndarray:
        cues, likeness = self.read(states)
        return weighted(self.weights, cues, links, likeness, punctuation_of(words))
