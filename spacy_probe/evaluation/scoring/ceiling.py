"""The best that a projective tree could score."""

import numpy as np

from ...decoders.chart import best_projective
from .gold import Gold
from .metrics import LABEL_METRICS, Scoring, Tally

CEILING = "projective ceiling (oracle)"


class ProjectiveCeiling:
    """Every metric is a sum over arcs, so Eisner finds its maximum exactly."""

    def __init__(self, gold: Gold, scoring: Scoring) -> None:
        self.gold, self.scoring = gold, scoring
        self.hard = [
            slice(start, start + len(heads))
            for start, heads in zip(gold.starts, gold.split(gold.head), strict=True)
            if not _is_projective_tree(heads)
        ]

    def tally(self, metric: str, punctuation: str) -> Tally:
        if metric in LABEL_METRICS:
            return Tally.nothing(self.gold)
        counted = self.scoring.counted(metric, self.gold, punctuation)[0]
        heads = self.gold.head.copy()
        gains = [self._gain(metric, heads[words], counted[words]) for words in self.hard]
        for gain in gains:
            np.fill_diagonal(gain[:, 1:], gain[:, 0])
        trees = best_projective([gain[:, 1:] for gain in gains])
        for words, tree in zip(self.hard, trees, strict=True):
            heads[words] = tree
        return self.scoring.tally(metric, self.gold, heads, punctuation)

    def _gain(self, metric: str, heads: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """[i, h]: the hits won by giving word i the head h."""
        correct = heads[:, None] == np.arange(len(heads) + 1)
        weight = counted[:, None].astype(float)
        if metric in ("uas", "root"):
            return correct * weight
        if metric == "uuas" and self.scoring.undirected == "gold":
            return correct * weight + np.pad((correct * weight)[:, 1:].T, ((0, 0), (1, 0)))
        accepted = correct | np.pad(correct[:, 1:].T, ((0, 0), (1, 0)))
        if metric == "ned":
            accepted |= correct[heads - 1] & (heads > 0)[:, None]
        return accepted * weight


def _is_projective_tree(heads: np.ndarray) -> bool:
    start, end = np.sort([heads, np.arange(1, len(heads) + 1)], axis=0)
    crossing = (start[:, None] < start) & (start < end[:, None]) & (end[:, None] < end)
    return bool((heads == 0).sum() == 1 and not crossing.any())
