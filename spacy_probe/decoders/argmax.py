"""Each word's strongest influence as its head."""

from dataclasses import dataclass

import numpy as np

from ..common.matrices import row_shares
from ..common.words import Words
from ..registry import decoders
from .base import Decoder


@decoders.register("argmax")
@dataclass(frozen=True)
class Argmax(Decoder):
    """The result has no root, and always a cycle."""

    @property
    def gives_tree(self) -> bool:
        return False

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return np.where(np.eye(len(matrix), dtype=bool), -np.inf, matrix).argmax(axis=1) + 1

    def probabilities(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return row_shares(matrix)
