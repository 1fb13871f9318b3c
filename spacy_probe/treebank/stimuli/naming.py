"""Which word of a sentence a cell names. What could mean two words is refused."""

import re
from collections.abc import Callable, Sequence
from unicodedata import normalize

from ...common.words import is_punctuation
from ...errors import ProbeError
from .table import ROOT, Mention

_NUMBER = re.compile(r"(0|[1-9][0-9]{0,5})([.,]0)?")  # a column with gaps gets saved as 3.0
_POSITION = re.compile(r"#([0-9]{1,6})")
_OCCURRENCE = re.compile(r"(.+)#([1-9][0-9]{0,5})")
# What a spreadsheet makes a bare number of, when it is typed into a cell or read from a CSV.
_WRITTEN_NUMBER = re.compile(r"0*([0-9]+)(?:[.,]0+)?")


def find_word(entry: Mention, role: str, words: Sequence[str]) -> tuple[int, bool]:
    """The word's ID, from 1 with 0 for the root, and whether it was found by counting words."""
    cell = normalize("NFC", entry.cell)
    found, counted = _candidates(cell, role, words)
    if len(found) > 1:
        raise ProbeError(
            f"the {role} {cell!r} is ambiguous: it is word {' and '.join(map(str, found))}."
            f" Write its position, or {cell}#1 for the first."
        )
    position = found[0] + entry.shift if found else -1
    if not bool(entry.shift) <= position <= len(words):  # no shift leads to the root
        shift = f" {entry.shift:+}" if entry.shift else ""
        listed = ", ".join(f"{i} {word}" for i, word in enumerate(words, start=1))
        raise ProbeError(
            f"the {role} {cell!r}{shift} is not in the sentence, whose words are: {listed}"
        )
    return position, counted or bool(entry.shift)


def _candidates(cell: str, role: str, words: Sequence[str]) -> tuple[list[int], bool]:
    """For `keys`, `the#2` (the second), `3`, `#3` or `root`."""
    found = _occurrences(cell, words)
    if number := _NUMBER.fullmatch(cell):
        position = int(number[1])
        alike = found or _where(words, lambda word: _as_number(word) == number[1])
        if position > len(words) or alike == [position]:
            return found or [position], False
        if alike:
            raise ProbeError(
                f"the {role} {cell!r} is both a word and a position. Write #{position} for the"
                f" position, or #{alike[0]} for the word."
            )
        return [position], True
    if cell.casefold() == ROOT and role in ("expected", "distractor"):
        if not found or (cell.isupper() and cell not in words):
            return [0], False
        raise ProbeError(
            f"the {role} {cell!r} is both a word and the root of the tree. Write 0 for the root,"
            f" or #{found[0]} for the word."
        )
    if not found and (match := _POSITION.fullmatch(cell)):
        return [int(match[1])], True
    if not found and (match := _OCCURRENCE.fullmatch(cell)):
        same = _where(words, lambda word: _bare(word) == _bare(match[1]))
        return same[int(match[2]) - 1 : int(match[2])], False
    return found, False


def _occurrences(form: str, words: Sequence[str]) -> list[int]:
    """As written; failing that, in any letter case and with either apostrophe.

    Between spaces a word keeps its punctuation, and a cell may leave that out.
    """
    exact = _where(words, lambda word: form in (word, _stripped(word)))
    return exact or _where(words, lambda word: _loose(form) in (_loose(word), _bare(word)))


def _where(words: Sequence[str], fits: Callable[[str], bool]) -> list[int]:
    return [position for position, word in enumerate(words, start=1) if fits(word)]


def _as_number(word: str) -> str | None:
    number = _WRITTEN_NUMBER.fullmatch(_stripped(word))
    return number and number[1]


def _stripped(word: str) -> str:
    """Without the punctuation around it. An apostrophe belongs to its word, as in 's."""
    inner = [
        at for at, letter in enumerate(word) if letter in "'\u2019%#" or not is_punctuation(letter)
    ]
    return word[inner[0] : inner[-1] + 1] if inner else word


def _bare(word: str) -> str:
    return _loose(_stripped(word))


def _loose(form: str) -> str:
    return normalize("NFKC", form).casefold().replace("\u2019", "'")
