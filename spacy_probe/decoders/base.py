"""What a decoder is, and how it is kept from blank words and from gold."""

from abc import ABC, abstractmethod

import numpy as np

from ..common.impact import Impact
from ..common.words import Words, visible
from ..errors import ProbeError


class Decoder(ABC):
    """A frozen dataclass that turns a matrix into heads. It never sees gold."""

    @property
    def gives_tree(self) -> bool:
        """Whether the result is always a tree with exactly one root."""
        return True

    @abstractmethod
    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        """(words,) heads as in CoNLL-U: counted from 1, with 0 for a root. Two words or more."""


class RootedDecoder(Decoder):
    """A decoder that weighs root arcs. One that is told the gold root is an oracle."""

    @property
    def reads_gold(self) -> bool:
        return False

    @abstractmethod
    def heads_given(self, impact: Impact, words: Words, gold_root: int | None) -> np.ndarray:
        """`gold_root` is a position from 0, and None unless `reads_gold`."""

    def heads(self, matrix: np.ndarray, words: Words) -> np.ndarray:
        return self.heads_given(Impact(matrix), words, None)


def reads_gold(decoder: Decoder) -> bool:
    return isinstance(decoder, RootedDecoder) and decoder.reads_gold


def decode(
    decoder: Decoder, impact: Impact, words: Words, gold_root: int | None = None
) -> np.ndarray:
    """Heads for all words. The decoder sees no blank word: each hangs on the word before it."""
    if reads_gold(decoder) and gold_root is None:
        raise ProbeError("This decoder is given the gold root, so it needs a gold tree.")
    if not words:
        return np.zeros(0, np.int64)
    seen = np.array(visible(words) or [0])
    found = np.zeros(1, np.int64)
    if len(seen) > 1:
        matrix = impact.matrix[np.ix_(seen, seen)].astype(np.float64)
        shown = [words[position] for position in seen]
        if isinstance(decoder, RootedDecoder):
            start = None if impact.start is None else impact.start[seen]
            root = int(np.abs(seen - gold_root).argmin()) if decoder.reads_gold else None
            found = decoder.heads_given(Impact(matrix, start), shown, root)
        else:
            found = np.asarray(decoder.heads(matrix, shown))
    before = np.searchsorted(seen, np.arange(len(words))) - 1
    heads = seen[np.maximum(before, 0)] + 1
    heads[seen] = np.r_[0, seen + 1][found]
    return heads
