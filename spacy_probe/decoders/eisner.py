"""The best projective tree (Eisner 1996), with all spans of one width handled at once."""

from dataclasses import dataclass

import numpy as np

from ..common.impact import Impact
from ..common.matrices import floored_log, log_shares
from ..common.words import Words, is_punctuation
from ..registry import decoders
from .base import Decoder, RootedDecoder


def best_projective(
    scores: np.ndarray, root_scores: np.ndarray | float = 0.0, single_root: bool = True
) -> np.ndarray:
    """Heads from 1, 0 for a root. `scores[i, j]` is what word i gains by having the head j."""
    size = len(scores)
    if single_root:
        chart = _Chart(scores)
        root = int(np.argmax(chart.left_from[0] + chart.right_to[-1, ::-1] + root_scores))
        return chart.heads([(root, 0), (root, size - 1)]) + 1
    padded = np.full((size + 1, size + 1), -np.inf)
    padded[1:, 1:], padded[1:, 0] = scores, root_scores
    return _Chart(padded).heads([(0, size)])[1:]


class _Chart:
    """Best scores of spans, indexed [start, width] (`*_from`) or [end, width] (`*_to`).

    A `right` span is complete with its head at its start, a `left` span with its head at its
    end. Keeping both indexings makes every recurrence a sum of two slices.
    """

    def __init__(self, scores: np.ndarray) -> None:
        size = len(scores)
        self.right_from, self.right_to, self.left_from, self.left_to = np.zeros((4, size, size))
        self.right_arc_from, self.left_arc_to = np.zeros((2, size, size))
        for width in range(1, size):
            starts, ends = slice(size - width), slice(width, size)
            inside = self._inside(starts, ends, width).max(axis=1)
            self.right_arc_from[starts, width] = inside + scores.diagonal(-width)
            self.left_arc_to[ends, width] = inside + scores.diagonal(width)
            right = self._right(starts, ends, width).max(axis=1)
            left = self._left(starts, ends, width).max(axis=1)
            self.right_from[starts, width] = self.right_to[ends, width] = right
            self.left_from[starts, width] = self.left_to[ends, width] = left

    def _inside(self, start: slice | int, end: slice | int, width: int) -> np.ndarray:
        return self.right_from[start, :width] + self.left_to[end, width - 1 :: -1]

    def _right(self, start: slice | int, end: slice | int, width: int) -> np.ndarray:
        return self.right_arc_from[start, 1 : width + 1] + self.right_to[end, width - 1 :: -1]

    def _left(self, start: slice | int, end: slice | int, width: int) -> np.ndarray:
        return self.left_from[start, :width] + self.left_arc_to[end, width:0:-1]

    def heads(self, spans: list[tuple[int, int]]) -> np.ndarray:
        """Unfold complete spans, each given as (head, far edge), into heads from 0; else -1."""
        heads = np.full(len(self.left_to), -1)
        while spans:
            head, edge = spans.pop()
            if edge > head:
                dependent = head + 1 + int(self._right(head, edge, edge - head).argmax())
            elif edge < head:
                dependent = edge + int(self._left(edge, head, head - edge).argmax())
            else:
                continue
            heads[dependent] = head
            start, end = sorted((head, dependent))
            split = start + int(self._inside(start, end, end - start).argmax())
            spans += [(dependent, edge), (start, split), (end, split + 1)]
        return heads


@decoders.register("eisner")
@dataclass(frozen=True)
class Eisner(Decoder):
    """The projective tree with one root and the highest summed log share."""

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return best_projective(log_shares(matrix))


@decoders.register("rooted_eisner")
@dataclass(frozen=True)
class RootedEisner(RootedDecoder):
    """The projective tree with the highest summed log impact, the root's arc included.

    Rows are not normalised, so the method alone decides which word makes a good root. With
    `final_punctuation`, a closing mark then moves to the root, which keeps the tree projective.
    """

    final_punctuation: bool = False

    def heads_given(self, impact: Impact, words: Words, gold_root: int | None) -> np.ndarray:
        root_scores = 0.0 if impact.start is None else floored_log(impact.start)
        heads = best_projective(floored_log(impact.matrix), root_scores)
        is_leaf = heads[-1] and len(words) not in heads
        if self.final_punctuation and is_punctuation(words[-1]) and is_leaf:
            heads[-1] = heads.argmin() + 1
        return heads
