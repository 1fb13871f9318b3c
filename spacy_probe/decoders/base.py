"""What a decoder is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.impact import Impact
from ..common.words import Words
from ..errors import ProbeError


class NoProbabilities(ProbeError):
    """The decoder gives heads, but does not say how probable they are."""


class Problem(NamedTuple):
    """A sentence as a decoder sees it: two words or more, none of them blank."""

    impact: Impact
    words: Words
    gold_root: int | None = None  # a position from 0; None unless the decoder `reads_gold`


class Decoder(ABC):
    """A frozen dataclass that turns a matrix into heads. It never sees gold."""

    @property
    def gives_tree(self) -> bool:
        """Whether the result is always a tree with exactly one root."""
        return True

    @property
    def is_acyclic(self) -> bool:
        """Whether two words never head each other. Otherwise heads count as independent."""
        return self.gives_tree

    @abstractmethod
    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        """(words,) heads as in CoNLL-U: counted from 1, with 0 for a root. Two words or more."""

    def probabilities(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        """(words, words); [i, j]: that j heads i; [i, i]: that i is a root. Rows sum to 1."""
        raise NoProbabilities(
            f"The decoder {type(self).__name__} has no arc probabilities. Give it a method"
            " `probabilities(self, matrix, words)`, or use a built-in decoder."
        )

    def solve(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        """`heads`, for a decoder that needs more than the matrix or is faster on many at once."""
        return [np.asarray(self.heads(p.impact.matrix, p.words)) for p in problems]

    def weigh(self, problems: Sequence[Problem]) -> list[np.ndarray]:
        """`probabilities`, for the same kinds of decoder."""
        return [np.asarray(self.probabilities(p.impact.matrix, p.words)) for p in problems]


def reads_gold(decoder: Decoder) -> bool:
    """Whether the decoder is an oracle, which declares that it is to be told the gold root."""
    return getattr(decoder, "reads_gold", False)
