"""Running a decoder on whole sentences, keeping it from blank words and from gold.

A blank word is never a head, and hangs on the visible word before it (or else the first).
"""

from collections.abc import Sequence

import numpy as np

from ..common.impact import Impact
from ..common.parse import head_places
from ..common.words import Words, visible
from ..errors import ProbeError
from .base import Decoder, Problem, reads_gold


def decode(
    decoder: Decoder, impact: Impact, words: Words, gold_root: int | None = None
) -> np.ndarray:
    """(words,) heads as in CoNLL-U. Only an oracle is shown `gold_root`, a position from 0."""
    return decode_many(decoder, [impact], [words], [gold_root])[0]


def decode_many(
    decoder: Decoder,
    impacts: Sequence[Impact],
    sentences: Sequence[Words],
    gold_roots: Sequence[int | None] | None = None,
) -> list[np.ndarray]:
    """`decode` for each sentence. The projective decoders are several times faster this way."""
    posed = _posed(decoder, impacts, sentences, gold_roots)
    solutions = iter(decoder.solve([one.problem for one in posed if one.problem]))
    return [one.heads(next(solutions) if one.problem else np.zeros(1, np.int64)) for one in posed]


def arc_probabilities(
    decoder: Decoder, impact: Impact, words: Words, gold_root: int | None = None
) -> np.ndarray:
    """(words, words) marginals over the decoder's trees; [i, j]: j heads i; [i, i]: i is a root."""
    return arc_probabilities_many(decoder, [impact], [words], [gold_root])[0]


def arc_probabilities_many(
    decoder: Decoder,
    impacts: Sequence[Impact],
    sentences: Sequence[Words],
    gold_roots: Sequence[int | None] | None = None,
) -> list[np.ndarray]:
    """`arc_probabilities` for each sentence. The projective decoders are faster this way."""
    posed = _posed(decoder, impacts, sentences, gold_roots)
    found = iter(decoder.weigh([one.problem for one in posed if one.problem]))
    return [one.probabilities(next(found) if one.problem else np.ones((1, 1))) for one in posed]


def _posed(
    decoder: Decoder,
    impacts: Sequence[Impact],
    sentences: Sequence[Words],
    gold_roots: Sequence[int | None] | None,
) -> list["_Posed"]:
    roots = [None] * len(sentences) if gold_roots is None else gold_roots
    return [_Posed(decoder, *given) for given in zip(impacts, sentences, roots, strict=True)]


def chosen(probabilities: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """(words,): the probability of each word's head, given as in CoNLL-U."""
    return probabilities[np.arange(len(heads)), head_places(heads)]


class _Posed:
    """The visible words as a `Problem` (None for one word), and the way back to all words."""

    def __init__(self, decoder: Decoder, impact: Impact, words: Words, root: int | None) -> None:
        if reads_gold(decoder) and root is None:
            raise ProbeError("This decoder is given the gold root, so it needs a gold tree.")
        shown = visible(words) or [0]
        self.size, self.seen = len(words), np.array(shown)
        self.problem = None
        if len(shown) > 1:
            own = impact if len(shown) == len(words) else impact.among(shown)
            told = int(np.abs(self.seen - root).argmin()) if reads_gold(decoder) else None
            self.problem = Problem(
                own._replace(matrix=own.matrix.astype(np.float64)), [words[i] for i in shown], told
            )

    def heads(self, found: np.ndarray) -> np.ndarray:
        if len(self.seen) >= self.size:
            return found[: self.size].astype(np.int64, copy=False)
        heads = self._visible_before() + 1
        heads[self.seen] = np.r_[0, self.seen + 1][found]
        return heads

    def probabilities(self, found: np.ndarray) -> np.ndarray:
        if len(self.seen) >= self.size:
            return found[: self.size, : self.size]
        probabilities = np.eye(self.size)[self._visible_before()]
        probabilities[self.seen] = 0
        probabilities[np.ix_(self.seen, self.seen)] = found
        return probabilities

    def _visible_before(self) -> np.ndarray:
        return self.seen[np.maximum(np.searchsorted(self.seen, np.arange(self.size)) - 1, 0)]
