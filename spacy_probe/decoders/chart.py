"""Eisner's (1996) chart over projective trees: the best tree, and each arc's marginal.

Arc scores are (words, words): [i, j] is what word i gains by the head j, and [i, i] by being a
root. A tree's score is the sum over its arcs, and its probability goes with exp(score).
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

FORBIDDEN = -1e300  # the score of an impossible arc; finite, so that sums stay numbers
_CELLS_AT_ONCE = 40_000  # of one table, so that a batch's chart stays in the processor's cache

Index = slice | int
Halves = tuple[np.ndarray, np.ndarray]


class _Chart:
    """Scores of spans, indexed [width, start] (`*_from`) or [width, end] (`*_to`), then sentence.

    A `right` span is complete with its head at its start, a `left` span with its head at its
    end. An `arc` span has an arc from one end to the other. Each of the three rules builds a
    span from two halves, and returns both as views with one row per split point.
    """

    def __init__(self, tables: np.ndarray) -> None:
        self.tables = tables
        self.right_from, self.right_to, self.left_from, self.left_to = tables[:4]
        self.right_arc_from, self.left_arc_to = tables[4:]

    def under_arc(self, start: Index, end: Index, width: int) -> Halves:
        return self.right_from[:width, start], self.left_to[width - 1 :: -1, end]

    def right(self, start: Index, end: Index, width: int) -> Halves:
        return self.right_arc_from[1 : width + 1, start], self.right_to[width - 1 :: -1, end]

    def left(self, start: Index, end: Index, width: int) -> Halves:
        return self.left_from[:width, start], self.left_arc_to[width:0:-1, end]

    def around_root(self, size: int) -> Halves:
        """For each word as the only root: all that is before it, and all that is after it."""
        return self.left_from[:size, 0], self.right_to[size - 1 :: -1, size - 1]


def _filled(scores: np.ndarray, combine: Callable[[np.ndarray], np.ndarray]) -> _Chart:
    """`scores` is (words, words, ...). `combine` reduces over split points, the first axis."""
    size = len(scores)
    chart = _Chart(np.zeros((6, *scores.shape)))
    for width in range(1, size):
        starts, ends = slice(size - width), slice(width, size)
        under = combine(np.add(*chart.under_arc(starts, ends, width)))
        chart.right_arc_from[width, starts] = under + scores.diagonal(-width).T
        chart.left_arc_to[width, ends] = under + scores.diagonal(width).T
        right = combine(np.add(*chart.right(starts, ends, width)))
        left = combine(np.add(*chart.left(starts, ends, width)))
        chart.right_from[width, starts] = chart.right_to[width, ends] = right
        chart.left_from[width, starts] = chart.left_to[width, ends] = left
    return chart


def best_projective(sentences: Sequence[np.ndarray], single_root: bool = True) -> list[np.ndarray]:
    """For each sentence's arc scores, the best tree: heads from 1, and 0 for a root."""
    if not single_root:
        trees = best_projective([_under_one_root(scores) for scores in sentences])
        return [heads[1:] - 1 for heads in trees]
    found = {}
    for batch in _batches([len(scores) for scores in sentences]):
        longest = len(sentences[batch[0]])
        padded = np.zeros((longest, longest, len(batch)))  # no span reads beyond its own words
        for slot, index in enumerate(batch):
            padded[: len(sentences[index]), : len(sentences[index]), slot] = sentences[index]
        tables = _filled(padded, np.maximum.reduce).tables
        for slot, index in enumerate(batch):
            found[index] = _best_tree(_Chart(tables[..., slot]), sentences[index].diagonal())
    return [found[index] for index in range(len(sentences))]


def _batches(sizes: list[int]) -> Iterator[list[int]]:
    """Sentences of like length, the longest first."""
    order, taken = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True), 0
    while taken < len(order):
        count = max(_CELLS_AT_ONCE // sizes[order[taken]] ** 2, 1)
        yield order[taken : taken + count]
        taken += count


def _best_tree(chart: _Chart, root_scores: np.ndarray) -> np.ndarray:
    """Unfold complete spans, each given as (head, far edge), along their best split points."""
    size = len(root_scores)
    root = int((np.add(*chart.around_root(size)) + root_scores).argmax())
    heads, spans = [0] * size, [(root, 0), (root, size - 1)]

    def best_split(rule: Callable[[int, int, int], Halves], start: int, end: int) -> int:
        if end == start + 1:
            return start
        return start + int(np.add(*rule(start, end, end - start)).argmax())

    while spans:
        head, edge = spans.pop()
        if edge > head:
            start, end = head, best_split(chart.right, head, edge) + 1
            dependent = end
        elif edge < head:
            start, end = best_split(chart.left, edge, head), head
            dependent = start
        else:
            continue
        heads[dependent] = head + 1
        split = best_split(chart.under_arc, start, end)
        spans += [(dependent, edge), (start, split), (end, split + 1)]
    return np.array(heads)


def projective_marginals(
    sentences: Sequence[np.ndarray], single_root: bool = True
) -> list[tuple[np.ndarray, float]]:
    """For each sentence: its arcs' probabilities, and the log of all its trees' summed weight.

    The probabilities are laid out like the scores. Sentences of one length share a chart.
    """
    if not single_root:
        results = projective_marginals([_under_one_root(scores) for scores in sentences])
        return [(each[1:, 1:] + np.diag(each[1:, 0]), log_total) for each, log_total in results]
    found, sizes = {}, [len(scores) for scores in sentences]
    for batch in _batches(sizes):
        for _, numbers in groupby(batch, key=sizes.__getitem__):
            alike = list(numbers)
            marginals, log_totals = _inside_outside(np.dstack([sentences[n] for n in alike]))
            for slot, number in enumerate(alike):
                found[number] = marginals[..., slot], float(log_totals[slot])
    return [found[number] for number in range(len(sentences))]


def _inside_outside(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (words, words, sentences): marginals of that shape, and (sentences,) log totals.

    The inside pass sums in log space. The outside pass then hands each span's probability down
    to its halves, in proportion to the weight of each split point.
    """
    size = len(scores)
    inside = _filled(scores, _log_sum)
    mass = _Chart(np.zeros_like(inside.tables))

    def hand_down(probability: np.ndarray, rule: Callable[..., Halves], *span: Index) -> None:
        handed = probability * _shares(np.add(*rule(inside, *span)))
        for half in rule(mass, *span):
            half += handed

    by_root = np.add(*inside.around_root(size)) + scores.diagonal().T
    marginals, positions = np.zeros(scores.shape), np.arange(size)
    marginals[positions, positions] = _shares(by_root)
    for half in mass.around_root(size):
        half += marginals[positions, positions]
    for width in range(size - 1, 0, -1):
        starts, ends = slice(size - width), slice(width, size)
        span = (starts, ends, width)
        hand_down(mass.right_from[width, starts] + mass.right_to[width, ends], _Chart.right, *span)
        hand_down(mass.left_from[width, starts] + mass.left_to[width, ends], _Chart.left, *span)
        rightward, leftward = mass.right_arc_from[width, starts], mass.left_arc_to[width, ends]
        marginals[positions[ends], positions[starts]] = rightward
        marginals[positions[starts], positions[ends]] = leftward
        hand_down(rightward + leftward, _Chart.under_arc, *span)
    return marginals, _log_sum(by_root)


def _under_one_root(scores: np.ndarray) -> np.ndarray:
    """Any number of roots, posed as the dependents of a new first word that is the only root."""
    padded = np.full((len(scores) + 1, len(scores) + 1), FORBIDDEN)
    padded[1:, 1:], padded[1:, 0] = scores, scores.diagonal()
    np.fill_diagonal(padded, FORBIDDEN)
    padded[0, 0] = 0
    return padded


def _log_sum(scores: np.ndarray) -> np.ndarray:
    most = scores.max(axis=0)
    return most + np.log(np.exp(scores - most).sum(axis=0))


def _shares(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)
