"""The decoder of Wu et al. (2020), with each of its quirks as an option."""

import zlib
from dataclasses import dataclass

import numpy as np

from ..common.words import Words
from ..errors import require_choice
from ..registry import decoders
from .base import Problem
from .eisner import ProjectiveDecoder


@decoders.register("softmax_eisner")
@dataclass(frozen=True)
class SoftmaxEisner(ProjectiveDecoder):
    """Eisner with any number of root arcs, over a softmax of the matrix with a root row.

    `root`: the word whose row is cleared and pointed at the root: "none", "random" or "gold".
    `softmax`: "row", or "released", which divides [i, j] by the sum of row j.
    """

    root: str = "none"
    softmax: str = "row"
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("root", self.root, ("none", "random", "gold"))
        require_choice("softmax", self.softmax, ("row", "released"))

    @property
    def gives_tree(self) -> bool:
        return False

    @property
    def reads_gold(self) -> bool:
        return self.root == "gold"

    def told_root(self, words: Words, gold_root: int | None) -> int | None:
        """The word that is handed over as the root. A random one depends on the words alone."""
        if self.root != "random":
            return gold_root
        generator = np.random.default_rng([self.seed, zlib.crc32(" ".join(words).encode())])
        return int(generator.integers(len(words)))

    def arc_scores(self, problem: Problem) -> np.ndarray:
        """The softmax itself, not its log: the paper's decoder adds up probabilities."""
        impact, words, gold_root = problem
        padded = np.zeros((len(words) + 1, len(words) + 1))
        padded[1:, 1:] = impact.matrix
        padded[0, 1:] = 0 if impact.start is None else impact.start
        if (root := self.told_root(words, gold_root)) is not None:
            padded[root + 1] = 0
            padded[root + 1, 0] = 1
        weights = np.exp(np.maximum(padded - padded.max(), -300))
        sums = weights.sum(axis=1)
        scores = weights / (sums[:, None] if self.softmax == "row" else sums)
        np.fill_diagonal(scores, scores[:, 0])
        return scores[1:, 1:]
