"""A linguist's own sentences, each with a word of interest and the head expected for it."""

import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from ..common.files import StrPath
from ..common.words import Text
from ..errors import ProbeError
from .stimuli_sheet import Sheet, column_key, read_sheet
from .text import text_sentences

REQUIRED, OPTIONAL = ("sentence", "target", "expected"), ("distractor", "condition", "item")
_FAULTS_SHOWN = 10
_NUMBER = re.compile(r"\d+(?:[.,]0+)?")  # a column with gaps gets saved as 3.0
_POSITION = re.compile(r"#(\d+)")
_OCCURRENCE = re.compile(r"(.+)#(\d+)")


class Stimulus(NamedTuple):
    """Words are numbered as in CoNLL-U: from 1, with 0 for the root."""

    place: str
    text: Text
    target: int
    expected: int
    distractor: int | None
    condition: str
    item: str


def shipped_sets() -> dict[str, Path]:
    folder = Path(str(resources.files("spacy_probe.configs") / "stimuli"))
    return {file.stem: file for file in sorted(folder.glob("*.csv"))}


def stimuli_sheet(table: Any, sheet: str | None = None, encoding: str = "utf-8") -> Sheet:
    """From a file, the name of a shipped set, or a DataFrame."""
    if not hasattr(table, "columns"):
        return read_sheet(stimuli_path(table), REQUIRED, sheet, encoding)
    cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    rows = {number: [str(cell).strip() for cell in row] for number, row in enumerate(cells, 1)}
    return Sheet("The table", [*map(str, table.columns)], rows)


def stimuli_path(table: StrPath) -> Path:
    if Path(table).exists() and not Path(table).is_dir():
        return Path(table)
    if str(table) not in (shipped := shipped_sets()):
        raise ProbeError(f"There is no file {table}. The shipped sets are {', '.join(shipped)}.")
    return shipped[str(table)]


def read_stimuli(sheet: Sheet, lang: str) -> list[Stimulus]:
    """One for each row. Every faulty row is reported at once."""
    keys = [*map(column_key, sheet.columns)]
    for key in REQUIRED + OPTIONAL:
        if keys.count(key) > 1 or (key in REQUIRED and key not in keys):
            raise ProbeError(f"{sheet.source} needs one column {key!r}, not {keys.count(key)}.")
    rows = {number: dict(zip(keys, row, strict=True)) for number, row in sheet.rows.items()}
    if not rows:
        raise ProbeError(f"{sheet.source} has a header, but no stimuli under it.")
    grouping = [key for key in ("condition", "item") if any(row.get(key) for row in rows.values())]
    stimuli, faults = [], []
    for number, row in rows.items():
        place = f"{sheet.source}, row {number}"
        try:
            if empty := [key for key in (*REQUIRED, *grouping) if not row[key]]:
                raise ProbeError(f"there is nothing under {' or '.join(map(repr, empty))}.")
            stimuli.append(_stimulus(row, place, lang))
        except ProbeError as error:
            faults.append(f"{place}: {error}")
    if faults:
        more = [f"And {len(faults) - _FAULTS_SHOWN} more rows."] * (len(faults) > _FAULTS_SHOWN)
        raise ProbeError("\n".join(faults[:_FAULTS_SHOWN] + more))
    return stimuli


def _stimulus(row: dict[str, str], place: str, lang: str) -> Stimulus:
    sentences = text_sentences(" ".join(row["sentence"].split()), lang, lines="whole")
    if not sentences:
        raise ProbeError("the sentence has no words.")
    text = sentences[0].written
    named = {
        role: _find_word(row[role], role, text.words)
        for role in ("target", "expected", "distractor")
        if row.get(role)
    }
    if named["target"] == 0:
        raise ProbeError("the target must be a word. Positions count from 1.")
    if len(set(named.values())) < len(named):
        raise ProbeError(f"{', '.join(named)} must be different words.")
    condition, item = (" ".join(normalize("NFC", row.get(key, "")).split()) for key in OPTIONAL[1:])
    if _NUMBER.fullmatch(item):  # 1, 01 and 1.0 are one item
        item = str(_whole(item))
    words = (named["target"], named["expected"], named.get("distractor"))
    return Stimulus(place, text, *words, condition or "all", item or place)


def _find_word(cell: str, role: str, words: Sequence[str]) -> int:
    """The ID of the word that a cell names: `keys`, `the#2` (the second), `3` or `#3`."""
    found = _occurrences(cell, words)
    if _NUMBER.fullmatch(cell):
        position = _whole(cell)
        if found and position <= len(words) and found != [position]:
            raise ProbeError(
                f"the {role} {cell!r} is both a word and a position. Write #{position} for the"
                f" position, or #{found[0]} for the word."
            )
        found = found or [position]
    elif not found and (match := _POSITION.fullmatch(cell)):
        found = [int(match[1])]
    elif not found and (match := _OCCURRENCE.fullmatch(cell)):
        same = [i for i, word in enumerate(words, start=1) if _loose(word) == _loose(match[1])]
        found = same[int(match[2]) - 1 : int(match[2])]
    elif not found and cell.casefold() == "root":
        found = [0]
    if len(found) > 1:
        raise ProbeError(
            f"the {role} {cell!r} is ambiguous: it is word {' and '.join(map(str, found))}."
            f" Write its position, or {cell}#1 for the first."
        )
    if not found or found[0] > len(words):
        listed = ", ".join(f"{i} {word}" for i, word in enumerate(words, start=1))
        raise ProbeError(f"the {role} {cell!r} is not in the sentence, whose words are: {listed}")
    return found[0]


def _whole(number: str) -> int:
    return int(re.split("[.,]", number)[0])


def _occurrences(form: str, words: Sequence[str]) -> list[int]:
    """As written; failing that, in any letter case and with either apostrophe."""
    exact = [i for i, word in enumerate(words, start=1) if word == normalize("NFC", form)]
    return exact or [i for i, word in enumerate(words, start=1) if _loose(word) == _loose(form)]


def _loose(form: str) -> str:
    return normalize("NFKC", form).casefold().replace("\u2019", "'")
