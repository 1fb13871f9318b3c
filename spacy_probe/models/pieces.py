"""Words as the model's pieces: alignment, windows for long sentences, and stacks for batching."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.words import Words
from ..errors import ProbeError

NO_WORD = -1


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
    """Inputs with equally many pieces. They share batches with no padding and no attention mask."""

    def __init__(self, inputs: Sequence[Pieces]) -> None:
        self.inputs = inputs
        self.ids = np.stack([pieces.ids for pieces in inputs])  # (inputs, length)
        self.owners = np.stack([pieces.owners for pieces in inputs])
        self.length = self.ids.shape[1]


class Splitter:
    """Gives every word at least one piece, and no input more pieces than the model's window."""

    def __init__(self, tokenizer: Any, window: int) -> None:
        self.tokenizer = tokenizer
        self.window = window
        self._reserved = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        frame = tokenizer(["a"], is_split_into_words=True)
        inside = [p for p, owner in enumerate(frame.word_ids()) if owner is not None]
        self._opening = frame["input_ids"][: inside[0]]
        self._closing = frame["input_ids"][inside[-1] + 1 :]

    def __call__(self, words: Words) -> list[Pieces]:
        """One input, or windows that overlap by half."""
        by_word = self._by_word(words)
        room = self.window - len(self._opening) - len(self._closing)
        for word, ids in zip(words, by_word, strict=True):
            if len(ids) > room:
                raise ProbeError(
                    f"the word {word[:30]!r}... has {len(ids)} pieces and the model reads {room}"
                    " at most. Shorten or split it."
                )
        bounds = np.cumsum([0, *map(len, by_word)])
        windows: list[Pieces] = []
        first = end = 0
        while end < len(words):
            end = int(np.searchsorted(bounds, bounds[first] + room, side="right")) - 1
            windows.append(self._frame(words[first:end], by_word[first:end], first))
            # Step half a window, or further if the next word would not fit otherwise.
            needed = bounds[min(end + 1, len(words))] - room
            first = min(end, int(np.searchsorted(bounds, max(bounds[first] + room / 2, needed))))
        return windows

    def _by_word(self, words: Words) -> list[list[int]]:
        by_word: list[list[int]] = [[] for _ in words]
        if words:
            encoding = self.tokenizer(
                list(words),
                is_split_into_words=True,
                add_special_tokens=False,
                split_special_tokens=True,  # a literal "[MASK]" is text
                verbose=False,
            )
            for piece, owner in zip(encoding["input_ids"], encoding.word_ids(), strict=True):
                # A SentencePiece vocabulary matches "<s>" even so; spell it out.
                by_word[owner] += self._spell(piece) if piece in self._reserved else [piece]
        return [ids or [self.tokenizer.unk_token_id] for ids in by_word]

    def _spell(self, piece: int) -> list[int]:
        characters = list(self.tokenizer.convert_ids_to_tokens(piece))
        return list(self.tokenizer.convert_tokens_to_ids(characters))

    def _frame(self, words: Words, by_word: list[list[int]], first: int) -> Pieces:
        ids = [piece for word in by_word for piece in word]
        owners = [position for position, word in enumerate(by_word) for _ in word]
        owners = [NO_WORD] * len(self._opening) + owners + [NO_WORD] * len(self._closing)
        return Pieces(words, np.array(self._opening + ids + self._closing), np.array(owners), first)


def join_windows(windows: Sequence[Pieces], values: Sequence[np.ndarray]) -> np.ndarray:
    """(..., words, words): each pair's mean over the windows that hold both words, else zero."""
    if len(windows) == 1:
        return values[0]
    size = windows[-1].first + len(windows[-1].words)
    total = np.zeros((*values[0].shape[:-2], size, size), np.float32)
    count = np.zeros((size, size), np.float32)
    for window, part in zip(windows, values, strict=True):
        span = slice(window.first, window.first + len(window.words))
        total[..., span, span] += part
        count[span, span] += 1
    return total / np.maximum(count, 1)
