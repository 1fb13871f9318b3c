"""Sentences as the model's inputs: windows for long ones, and stacks for batching."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..common.words import Text, Words
from ..errors import ProbeError
from .vocabulary import Vocabulary

NO_WORD = -1
MAX_PIECES = 10_000  # in a sentence, whatever the method


@dataclass(frozen=True)
class Pieces:
    """One input of the model: a sentence, or a window of one that starts at word `first`."""

    words: Words
    ids: np.ndarray  # (pieces,), special tokens included
    owners: np.ndarray  # (pieces,): each piece's word, counted from `first`, or NO_WORD
    first: int = 0

    def pooling(self) -> np.ndarray:
        """(words, pieces): multiplying by it averages over each word's pieces."""
        member = self.owners == np.arange(len(self.words))[:, None]
        return (member / member.sum(axis=1, keepdims=True)).astype(np.float32)


class Stack:
    """Inputs of any lengths as arrays. Each row is filled up with pieces of no word."""

    def __init__(self, inputs: Sequence[Pieces]) -> None:
        self.inputs = inputs
        self.lengths = np.array([len(pieces.ids) for pieces in inputs])  # in pieces
        self.sizes = np.array([len(pieces.words) for pieces in inputs])  # in words
        self.width = int(self.lengths.max())
        self.ids = np.zeros((len(inputs), self.width), np.int64)
        self.owners = np.full_like(self.ids, NO_WORD)
        for row, pieces in enumerate(inputs):
            self.ids[row, : len(pieces.ids)] = pieces.ids
            self.owners[row, : len(pieces.ids)] = pieces.owners


class Splitter:
    """Gives every word at least one piece, and no input more pieces than the model's window."""

    def __init__(self, vocabulary: Vocabulary, window: int) -> None:
        self.vocabulary = vocabulary
        self.window = window

    def __call__(self, words: Words) -> list[Pieces]:
        """One input, or windows that overlap by half."""
        text = Text.of(words)
        by_word = self.vocabulary.by_word(text) if text else []
        room = self.window - len(self.vocabulary.opening) - len(self.vocabulary.closing)
        if text and sum(map(len, by_word)) <= min(room, MAX_PIECES):
            return [self._frame(text.words, by_word, 0)]
        for word, ids in zip(text, by_word, strict=True):
            if len(ids) > room:
                raise ProbeError(
                    f"the word {word[:30]!r}... has {len(ids)} pieces and the model reads {room}"
                    " at most. Shorten or split it."
                )
        bounds = np.cumsum([0, *map(len, by_word)])
        if bounds[-1] > MAX_PIECES:
            raise ProbeError(
                f"it has {bounds[-1]} pieces, and the limit is {MAX_PIECES}. Split it."
            )
        windows: list[Pieces] = []
        first = end = 0
        while end < len(text):
            end = int(np.searchsorted(bounds, bounds[first] + room, side="right")) - 1
            windows.append(self._frame(text.words[first:end], by_word[first:end], first))
            # Step half a window, or further if the next word would not fit otherwise.
            needed = bounds[min(end + 1, len(text))] - room
            first = min(end, int(np.searchsorted(bounds, max(bounds[first] + room / 2, needed))))
        return windows

    def _frame(self, words: Words, by_word: list[list[int]], first: int) -> Pieces:
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        ids = [piece for word in by_word for piece in word]
        owners = [position for position, word in enumerate(by_word) for _ in word]
        owners = [NO_WORD] * len(opening) + owners + [NO_WORD] * len(closing)
        return Pieces(words, np.array(opening + ids + closing), np.array(owners), first)


def join_windows(
    windows: Sequence[Pieces], values: Sequence[np.ndarray], per_word: bool
) -> np.ndarray:
    """Each word's or pair's mean over the windows that hold it, or zero if none does.

    Arrays per word are (words, ...), and those per pair are (..., words, words).
    """
    if len(windows) == 1:
        return values[0]
    size, shape = windows[-1].first + len(windows[-1].words), values[0].shape
    total = np.zeros((size, *shape[1:]) if per_word else (*shape[:-2], size, size), np.float32)
    count = np.zeros((size, *[1] * len(shape[1:])) if per_word else (size, size), np.float32)
    for window, part in zip(windows, values, strict=True):
        span = slice(window.first, window.first + len(window.words))
        where = (span, ...) if per_word else (..., span, span)
        total[where] += part
        count[where] += 1
    total /= np.maximum(count, 1)
    return total.astype(values[0].dtype, copy=False)
