"""The metrics, and the conventions under which the papers count them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import require_choice
from .gold import Gold

METRICS = ("uas", "uuas", "ned")
SCORES = (*METRICS, "root")  # root accuracy: of the gold roots, those that were made roots
LABEL_METRICS = ("las", "upos")  # only for a system that gives relations or word classes
PUNCTUATION = ("with", "without")

_CHOICES = {
    "average": ("words", "sentences"),
    "root": ("scored", "numerator"),
    "undirected": ("gold", "predicted"),
    "heads": ("given", "function"),
    "shifts": ("all", "without_empty_nodes"),
}


class Tally(NamedTuple):
    """Per sentence. A score is the sum of `hits` over the sum of `total`."""

    hits: np.ndarray
    total: np.ndarray

    @classmethod
    def nothing(cls, gold: Gold) -> "Tally":
        """For a metric that a system lacks. Its score is NaN."""
        return cls(*np.zeros((2, len(gold.sizes))))

    @property
    def score(self) -> float:
        return float(self.hits.sum() / self.total.sum()) if self.total.any() else float("nan")


@dataclass(frozen=True)
class Scoring:
    """The `[scoring]` section of a config. docs/metrics.md explains each choice."""

    average: str = "words"
    root: str = "scored"
    undirected: str = "gold"
    heads: str = "given"
    shifts: str = "all"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            require_choice(f"scoring.{name}", getattr(self, name), choices)

    def hits(
        self, metric: str, gold: Gold, heads: np.ndarray, labels: np.ndarray | None = None
    ) -> np.ndarray:
        """Per word. A head may lie outside its sentence, as a fixed offset's does.

        `labels` are the relations for `las`, and the word classes for `upos`.
        """
        correct = heads == gold.head
        if metric in LABEL_METRICS:
            return (labels == gold.labels[metric]) & (correct | (metric == "upos"))
        if metric in ("uas", "root"):
            return correct
        if metric == "uuas" and self.undirected == "gold":
            return correct | (gold.at(heads, gold.head, -1) == gold.id)
        correct |= gold.at(gold.head, heads, -1) == gold.id
        if metric == "ned":
            correct |= ~gold.is_root & (heads == gold.at(gold.head, gold.head, 0))
        return correct

    def counted(self, metric: str, gold: Gold, punctuation: str) -> tuple[np.ndarray, np.ndarray]:
        """Per word: whether its hit goes into the numerator, and it into the denominator."""
        words = gold.is_annotated & (~gold.is_punctuation | (punctuation == "with"))
        if metric in LABEL_METRICS:
            words &= gold.has_label(metric)
        arcs = words & ~gold.is_root
        if metric == "root":
            return words & gold.is_root, words & gold.is_root
        if self.root == "numerator" and metric not in ("ned", "upos"):
            return words, arcs
        return (arcs, arcs) if metric == "uuas" and self.undirected == "gold" else (words, words)

    def tally(
        self,
        metric: str,
        gold: Gold,
        heads: np.ndarray,
        punctuation: str,
        labels: np.ndarray | None = None,
    ) -> Tally:
        above, below = self.counted(metric, gold, punctuation)
        total = gold.per_sentence(below)
        hits = gold.per_sentence(self.hits(metric, gold, heads, labels) & above) * (total > 0)
        if self.average == "sentences":
            return Tally(hits / np.maximum(total, 1), np.sign(total))
        return Tally(hits, total)
