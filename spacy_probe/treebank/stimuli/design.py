"""Which condition and which item each row belongs to."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple
from unicodedata import normalize

from ...errors import ProbeError, require_choice

ALL = "all"
Contrast = tuple[str, str]  # a condition, and the one that is subtracted from it
_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?")  # 1, 01 and 1.0 are one item


class Design(NamedTuple):
    factors: list[str]
    levels: dict[str, tuple[str, ...]]  # of each condition, one for each factor
    conditions: list[str]  # of each row
    items: list[str]  # of each row
    notes: list[str]

    @classmethod
    def of(cls, factors: Mapping[str, Sequence[str]], items: Sequence[str]) -> "Design":
        """From each factor's column, and the column of items."""
        notes: list[str] = []
        numbered = (_WHOLE_NUMBER.fullmatch(item) for item in items)
        items = [str(int(n[1])) if n else item for n, item in zip(numbered, items, strict=True)]
        items = _one_spelling(items, [*_rows(factors, len(items))], notes)
        columns = dict(factors)
        for name in factors:
            others = {other: column for other, column in columns.items() if other != name}
            twins = [*zip(items, _rows(others, len(items)), strict=True)]
            columns[name] = _one_spelling(columns[name], twins, notes)
        rows = _rows(columns, len(items))
        conditions = [" / ".join(row) or ALL for row in rows]
        return cls([*factors], dict(zip(conditions, rows, strict=True)), conditions, items, notes)

    def contrasts(self, planned: Sequence[Sequence[str]] = ()) -> list[Contrast]:
        """The planned ones, or else every two conditions that differ in one factor alone."""
        if planned:
            return [*dict.fromkeys(found for pair in planned for found in self._planned(pair))]
        return [pair for pair in combinations(self.levels, 2) if len(self._apart(*pair)) == 1]

    def _planned(self, pair: Sequence[str]) -> list[Contrast]:
        """Two conditions, or two levels of a factor at every level of the other factors."""
        if isinstance(pair, str) or len(pair) != 2:
            raise ProbeError(f"A contrast is a pair of conditions or of levels, not {pair!r}.")
        known = [*self.levels, *(level for levels in self.levels.values() for level in levels)]
        spelt = {name.casefold(): name for name in known} | {name: name for name in known}
        one, other = (spelt.get(n, spelt.get(n.casefold(), n)) for n in map(_tidy, map(str, pair)))
        for name in (one, other):
            require_choice("condition", name, dict.fromkeys(known))
        if one != other and one in self.levels and other in self.levels:
            return [(one, other)]
        pairs = ((a, b) for a in self.levels for b in self.levels)
        if not (found := [pair for pair in pairs if self._apart(*pair) == [(one, other)]]):
            raise ProbeError(f"No two conditions differ only in {one!r} against {other!r}.")
        return found

    def _apart(self, one: str, other: str) -> list[tuple[str, str]]:
        """The levels in which two conditions differ."""
        levels = zip(self.levels[one], self.levels[other], strict=True)
        return [(first, second) for first, second in levels if first != second]


def loose(label: str) -> str:
    """Labels that give the same here are spellings of one."""
    return _tidy(label).casefold()


def _tidy(label: str) -> str:
    return " ".join(normalize("NFC", label).split())


def _rows(columns: Mapping[str, Sequence[str]], count: int) -> list[tuple[str, ...]]:
    return [tuple(column[row] for column in columns.values()) for row in range(count)]


def _one_spelling(labels: Sequence[str], rest: Sequence[object], notes: list[str]) -> list[str]:
    """`Comma` and `comma` are one, unless they are all that tells two rows apart.

    `rest` is each row's place in the design, but for this label.
    """
    labels = [*map(_tidy, labels)]
    spellings: dict[str, dict[str, set[object]]] = {}
    for label, place in zip(labels, rest, strict=True):
        spellings.setdefault(label.casefold(), {}).setdefault(label, set()).add(place)
    chosen: dict[str, str] = {}
    for places in (places for places in spellings.values() if len(places) > 1):
        listed = " and ".join(map(repr, places))
        if any(one & other for one, other in combinations(places.values(), 2)):
            notes.append(f"{listed} count as different, since nothing else tells their rows apart.")
        else:
            notes.append(f"{listed} differ only in letter case, and count as one.")
            chosen |= dict.fromkeys(places, next(iter(places)))
    return [chosen.get(label, label) for label in labels]
