"""UAS, UUAS, NED and root accuracy, and the conventions under which the papers count them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import require_choice
from .gold import Gold

METRICS = ("uas", "uuas", "ned")
SCORES = (*METRICS, "root")  # root accuracy: of the gold roots, those that were made roots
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

    def hits(self, metric: str, gold: Gold, heads: np.ndarray) -> np.ndarray:
        """Per word. A head may lie outside its sentence, as a fixed offset's does."""
        correct = heads == gold.head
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
        arcs = words & ~gold.is_root
        if metric == "root":
            return words & gold.is_root, words & gold.is_root
        if self.root == "numerator" and metric != "ned":
            return words, arcs
        return (arcs, arcs) if metric == "uuas" and self.undirected == "gold" else (words, words)

    def tally(self, metric: str, gold: Gold, heads: np.ndarray, punctuation: str) -> Tally:
        above, below = self.counted(metric, gold, punctuation)
        total = gold.per_sentence(below)
        hits = gold.per_sentence(self.hits(metric, gold, heads) & above) * (total > 0)
        if self.average == "sentences":
            return Tally(hits / np.maximum(total, 1), np.sign(total))
        return Tally(hits, total)
