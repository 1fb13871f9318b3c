"""What can be told about a word from its characters alone, in any language."""

from collections.abc import Sequence
from unicodedata import category

Words = Sequence[str]

_INVISIBLE = {"Zs", "Zl", "Zp", "Cc", "Cf"}


def is_blank(word: str) -> bool:
    """Whether the word shows nothing: spaces, line ends, U+200B, soft hyphens and the like."""
    return all(category(character) in _INVISIBLE for character in word)


def is_punctuation(word: str) -> bool:
    return all(category(character)[0] == "P" for character in word)


def visible(words: Words) -> list[int]:
    """The positions of the words that the model and the decoder get to see."""
    return [position for position, word in enumerate(words) if not is_blank(word)]
