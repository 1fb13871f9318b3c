"""Each word's surprisal, in bits."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..models import Encoder, Pieces, Stack
from ..models.pieces import NO_WORD
from .passes import Arrays, Passes
from .predictions import predict

BITS = 1 / math.log(2)  # in a nat


@dataclass(frozen=True)
class Surprisal(Passes):
    """Yields "surprisal", (words, 2): with the correction for word boundaries, and without.

    A causal model's pieces show where a word starts, but not that it has ended. The correction
    adds the surprisal of the boundary after the word, and takes off that of the one before it.
    For a masked model, and without `corrected`, the two values are the same.
    """

    masked: bool
    corrected: bool = True
    per_word: ClassVar[tuple[str, ...]] = ("surprisal",)

    def cost(self, pieces: Pieces) -> int:
        return len(pieces.ids) ** (2 if self.masked else 1)

    def order(self, windows: list[Pieces]) -> Any:
        """For a causal model, sentences that open alike go together, and share that work."""
        return len(windows[0].ids) if self.masked else windows[0].ids.tolist()

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        found = predict(encoder, stack, stack.owners != NO_WORD, self.corrected)
        by_input = []
        for row, pieces in enumerate(stack.inputs):
            inside = np.flatnonzero(pieces.owners != NO_WORD)
            sizes = np.bincount(pieces.owners[inside])
            last = inside[np.cumsum(sizes) - 1]
            plain = np.bincount(pieces.owners[inside], found.pieces[row, inside])
            correction = found.boundaries[row, last] - found.boundaries[row, last - sizes]
            by_input.append((np.c_[plain + correction, plain] * -BITS).astype(np.float32))
        if not self.masked:
            _keep_longest_context(stack, by_input)
        return [{"surprisal": values} for values in by_input]


def _keep_longest_context(stack: Stack, by_input: list[np.ndarray]) -> None:
    """A word in several windows gets, in each, its value in the first that also holds the next."""
    starts = [row for row, pieces in enumerate(stack.inputs) if pieces.first == 0]
    for start, end in zip(starts, [*starts[1:], len(by_input)], strict=True):
        windows = [(row, stack.inputs[row].first) for row in range(start, end)]
        whole = by_input[start]
        for row, first in windows[1:]:
            settled = max(first, len(whole) - 1)
            whole = np.concatenate([whole[:settled], by_input[row][settled - first :]])
        for row, first in windows:
            by_input[row] = whole[first : first + len(by_input[row])]
