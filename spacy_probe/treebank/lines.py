"""Telling a line end that ends a sentence from one that only wraps it.

A line end ends a sentence unless its paragraph shows that it was wrapped, so a file with a
sentence on each line needs neither final punctuation nor capitals.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ..errors import require_choice
from .unspaced import LETTERS

LINE_MODES = ("auto", "break", "join", "whole")

_STOPS = ".!?…。！？؟।॥۔։።"
_CLOSED = re.compile(rf"[{_STOPS}][\"'”’“»«)\]）」』》]*$")
_INNER_STOP = re.compile(r"\w{4}[.!?][\"”]? +\w|。\w")
_LIST_ITEM = re.compile(r"([-*•]|\d{1,2}[.)]) ")
_FIRST_WORD = re.compile(rf"[^\s{LETTERS}]*")
_WIDE = re.compile("[\u2e80-\ud7a3\uff01-\uff60]")  # East Asian letters take two columns
_MARGINS = range(50, 161)  # the columns at which people wrap text
_NARROWEST = 30  # columns; a narrower paragraph is more likely verse, or an address
_NEARLY = 0.8  # of the margin: wrapping by hand, or in a proportional font, is ragged


class Line(NamedTuple):
    text: str  # stripped
    start: int  # in the whole text
    number: int  # from 1

    @property
    def width(self) -> int:
        return len(self.text) + len(_WIDE.findall(self.text))

    @property
    def is_closed(self) -> bool:
        return bool(_CLOSED.search(self.text[-8:]))


def passage_starts(text: str, lines: str = "auto") -> list[Line]:
    """The lines that begin a passage: a stretch of the text that no sentence runs out of."""
    require_choice("lines", lines, LINE_MODES)
    paragraphs = list(_paragraphs(text))
    if lines == "join":
        return [paragraph[0] for paragraph in paragraphs]
    if lines != "auto":
        return [line for paragraph in paragraphs for line in paragraph]

    margins = [_width(paragraph) if _is_wrapped(paragraph) else 0 for paragraph in paragraphs]
    usual = median([margin for margin in margins if margin >= _NARROWEST] or [0])
    starts = []
    for paragraph, margin in zip(paragraphs, margins, strict=True):
        starts.append(paragraph[0])
        # A short paragraph shows little by itself, but may keep to the others' margin.
        borrowed = usual if _NEARLY * _width(paragraph) <= usual else 0
        for line, following in pairwise(paragraph):
            wraps = _is_full(line, following, margin or borrowed) or (
                margin and _runs_on(line, following)
            )
            if not wraps or _parts_a_list(line, following):
                starts.append(following)
    return starts


def _paragraphs(text: str) -> Iterator[list[Line]]:
    lines, start = [], 0
    for number, raw in enumerate(text.splitlines(keepends=True), start=1):
        lines.append(Line(raw.strip(), start + len(raw) - len(raw.lstrip()), number))
        start += len(raw)
    return (list(run) for filled, run in groupby(lines, lambda line: bool(line.text)) if filled)


def _is_wrapped(paragraph: list[Line]) -> bool:
    """Whether it reads as prose, and more of its lines break off than stop short."""
    ends, margin = list(pairwise(paragraph)), _width(paragraph)
    uses_capitals = not paragraph[0].text[0].islower()
    running_on = broken_off = stopped_short = 0
    for line, following in ends:
        if uses_capitals and _runs_on(line, following):
            running_on += 1
        elif not _is_full(line, following, margin):
            stopped_short += 1
        elif not line.is_closed:
            broken_off += 1

    if any(_INNER_STOP.search(line.text) for line in paragraph):
        is_prose = True
    elif paragraph[-1].is_closed or paragraph[-1].text.endswith(":"):
        is_prose = running_on > 0 or broken_off > 2 or margin in _MARGINS
    else:
        is_prose = running_on == len(ends)
    wrapped = running_on + broken_off
    return is_prose and wrapped > stopped_short and 3 * wrapped >= len(ends)


def _width(paragraph: list[Line]) -> int:
    """That of the longest line that could have been wrapped, which a lone URL could not."""
    breakable = [line for line in paragraph if not _FIRST_WORD.fullmatch(line.text)]
    return max(line.width for line in breakable or paragraph)


def _is_full(line: Line, following: Line, margin: float) -> bool:
    """Whether the next word would have reached the margin, or nearly."""
    next_word = _FIRST_WORD.findall(following.text)[0]
    return 0 < margin <= _MARGINS[-1] and line.width + 1 + len(next_word) > _NEARLY * margin


def _runs_on(line: Line, following: Line) -> bool:
    return not line.is_closed and (following.text[0].islower() or line.text[-1] in ",，、")


def _parts_a_list(line: Line, following: Line) -> bool:
    """Whether a list item starts or ends here. In mid-sentence, a dash may just have wrapped."""
    if _LIST_ITEM.match(line.text):
        return not _runs_on(line, following)
    return bool(_LIST_ITEM.match(following.text)) and (line.is_closed or line.text.endswith(":"))
