"""What a method hands to a decoder."""

from typing import NamedTuple

import numpy as np

from .matrices import floored_log


class Impact(NamedTuple):
    matrix: np.ndarray  # (words, words) in float32; [i, j] is the impact of word j on word i
    start: np.ndarray | None = None  # (words,): their impact on the artificial root, if known
    logs: np.ndarray | None = None  # `log_scores`, where they are what was measured

    @classmethod
    def of_logs(cls, logs: np.ndarray) -> "Impact":
        """From (words, words) log probabilities, with the root's on the diagonal."""
        matrix = np.exp(logs)
        start = matrix.diagonal().copy()
        np.fill_diagonal(matrix, 0)
        return cls(matrix, start, logs)

    def log_scores(self) -> np.ndarray:
        """(words, words) in float64: the matrix's logs, with those of `start` on the diagonal."""
        if self.logs is not None:
            return self.logs.astype(np.float64)
        scores = floored_log(self.matrix.astype(np.float64))
        np.fill_diagonal(scores, 0 if self.start is None else floored_log(self.start))
        return scores

    def among(self, words: list[int]) -> "Impact":
        """The part that concerns these words."""
        both = np.ix_(words, words)
        start = None if self.start is None else self.start[words]
        return Impact(self.matrix[both], start, None if self.logs is None else self.logs[both])
