"""Decoders that find the best projective tree."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..common.impact import Impact
from ..common.matrices import log_shares
from ..common.words import Words, is_punctuation
from ..registry import decoders
from .base import Decoder, Problem
from .chart import FORBIDDEN, best_projective, projective_marginals


class ProjectiveDecoder(Decoder):
    """It need only score the arcs. Unless it `gives_tree`, any number of words may be roots."""

    @property
    def is_acyclic(self) -> bool:
        return True

    @abstractmethod
    def arc_scores(self, problem: Problem) -> np.ndarray:
        """(words, words); [i, j]: what word i gains by the head j; [i, i]: by being a root."""

    def solve(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        return best_projective([*map(self.arc_scores, problems)], self.gives_tree)

    def weigh(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        results = projective_marginals([*map(self.arc_scores, problems)], self.gives_tree)
        return [marginals for marginals, _ in results]

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return self.solve([Problem(Impact(matrix), words)])[0]

    def probabilities(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return self.weigh([Problem(Impact(matrix), words)])[0]


@decoders.register("eisner")
@dataclass(frozen=True)
class Eisner(ProjectiveDecoder):
    """The projective tree with one root and the highest summed log share."""

    def arc_scores(self, problem: Problem) -> np.ndarray:
        scores = log_shares(problem.impact.matrix)
        np.fill_diagonal(scores, 0)
        return scores


@decoders.register("rooted_eisner")
@dataclass(frozen=True)
class RootedEisner(ProjectiveDecoder):
    """The projective tree with the highest summed log impact, the root's arc included.

    Rows are not normalised, so the method alone decides which word makes a good root. With
    `final_punctuation`, a closing mark that heads nothing then moves to the root, which keeps
    the tree projective.
    """

    final_punctuation: bool = False

    def arc_scores(self, problem: Problem) -> np.ndarray:
        return problem.impact.log_scores()

    def solve(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        trees = super().solve(problems)
        for problem, heads in zip(problems, trees, strict=True):
            if self._moves_last(problem) and len(heads) not in heads:
                heads[-1] = heads.argmin() + 1
        return trees

    def weigh(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        """In the trees where the mark is a leaf, its probability moves to that tree's root."""
        scores = [*map(self.arc_scores, problems)]
        results = projective_marginals(scores)
        moving = [number for number, problem in enumerate(problems) if self._moves_last(problem)]
        for number in moving:
            scores[number][:, -1] = FORBIDDEN
        with_leaf = projective_marginals([scores[number] for number in moving])
        for number, (as_leaf, log_leaf) in zip(moving, with_leaf, strict=True):
            marginals, log_total = results[number]
            marginals[-1] += np.exp(log_leaf - log_total) * (as_leaf.diagonal() - as_leaf[-1])
        return [marginals.clip(0, 1) for marginals, _ in results]

    def _moves_last(self, problem: Problem) -> bool:
        return self.final_punctuation and is_punctuation(problem.words[-1])
