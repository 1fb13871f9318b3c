"""What can be told about a word from its characters alone, in any language."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import category, normalize

import numpy as np

Words = Sequence[str]

_INVISIBLE = {"Zs", "Zl", "Zp", "Cc", "Cf"}


@dataclass(frozen=True)
class Text(Sequence[str]):
    """A sentence as written: its words in NFC, and whether a space follows each."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    @classmethod
    def of(cls, words: Words, spaces: Sequence[bool] | None = None) -> "Text":
        """Without `spaces`, a Text stays as it is, and any other words are set a space apart."""
        if spaces is None:
            if isinstance(words, Text):
                return words
            spaces = [True] * len(words)
        return cls(tuple(normalize("NFC", word) for word in words), tuple(map(bool, spaces)))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: Any) -> Any:
        return self.words[index]


def is_blank(word: str) -> bool:
    """Whether the word shows nothing: spaces, line ends, U+200B, soft hyphens and the like."""
    return not word[:1].isalnum() and all(category(each) in _INVISIBLE for each in word)


def is_punctuation(word: str) -> bool:
    return all(category(character)[0] == "P" for character in word)


def visible(words: Words) -> list[int]:
    """The positions of the words that the model and the decoder get to see."""
    return [position for position, word in enumerate(words) if not is_blank(word)]


def sentence_digests(sentences: Iterable[Words]) -> np.ndarray:
    """(sentences,) in int64: the same however a sentence is spaced, split or capitalised."""
    return np.fromiter(map(_digest, sentences), np.int64)


def _digest(words: Words) -> int:
    letters = "".join("".join(words[at] for at in visible(words)).split()).casefold()
    return int.from_bytes(hashlib.sha256(letters.encode()).digest()[:8], "little", signed=True)
