"""What a table's columns mean: their roles, the rows that count, and the design."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ...errors import ProbeError, require_choice
from .design import Design, loose
from .grid import Unreadable, column_key
from .sheet import FILE, Sheet, read_sheet

T = TypeVar("T")
Names = str | Sequence[str]

VERSION = "version"  # the factor that says which of several mapped columns a row came from
ROOT = "root"
_FAULTS_SHOWN = 10
_SHIFTED = re.compile(r"(.+?) *([+-] *\d+)")


@dataclass(frozen=True)
class Layout:
    """How to read a table that was made for another purpose; see docs/stimuli.md."""

    columns: Mapping[str, Names] = field(default_factory=dict)  # where to find each role
    only: Mapping[str, Any] = field(default_factory=dict)  # the values of the rows to keep
    by: Names = ()  # the factors
    sheet: str | None = None
    encoding: str = "utf-8"


class Mention(NamedTuple):
    """What a row has for one role: a cell, and how many words further on the meant word is."""

    cell: str
    shift: int = 0


class Table(NamedTuple):
    sheet: Sheet  # the rows that count, with the user's own columns
    roles: list[dict[str, Mention]]  # for each row, the roles that have a column
    design: Design

    def each(self, read: Callable[[str, dict[str, Mention]], T]) -> list[T]:
        """What `read` makes of each row's place and roles. Every faulty row is reported at once."""
        return _each(dict(zip(self.sheet.rows, self.roles, strict=True)), read)


def read_table(
    table: Any,
    needed: Sequence[Sequence[str]],
    optional: Sequence[str],
    layout: Layout,
    conditions: Sequence[str] = ("condition",),
) -> Table:
    """The header must have one of the `needed` sets of roles.

    Without `layout.by`, the factor is the first of the columns `conditions` that is filled.
    """
    roles = [*dict.fromkeys([*(r for some in needed for r in some), *optional])]
    roles += ["condition", "item"]
    mapped = {column_key(role): _several(names) for role, names in layout.columns.items()}
    for role in mapped:
        require_choice("column to map", role, roles)
    headers = [[role for role in some if role not in mapped] for some in needed]
    headers = [header or _landmarks(mapped, needed[0][0]) for header in headers]
    sheet = _kept(read_sheet(table, headers, layout.sheet, layout.encoding), layout.only)
    sheet, entries = _stacked(sheet, roles, mapped)
    return Table(sheet, entries, _design(sheet, entries, layout.by, conditions, mapped))


def _several(names: Any) -> list[str]:
    return [*map(str, names)] if isinstance(names, list | tuple | set) else [str(names)]


def _landmarks(mapped: Mapping[str, list[str]], role: str) -> list[str]:
    """Where every needed role is mapped, the header is the row that names the sentences' column."""
    return [*map(column_key, mapped.get(role, [role]))]


def _find(sheet: Sheet, name: str) -> int | None:
    found = [at for at, own in enumerate(sheet.columns) if column_key(own) == column_key(name)]
    if len(found) > 1:
        raise ProbeError(f"{sheet.source} needs one column {name!r}, not {len(found)}.")
    return found[0] if found else None


def _column(sheet: Sheet, name: str) -> list[str]:
    if (at := _find(sheet, name)) is None:
        require_choice("column", name, sheet.columns)
    cells = {place: row[at or 0] for place, row in sheet.rows.items()}
    return _each(cells, lambda _, cell: _readable(cell, name))


def _readable(cell: str, name: str) -> str:
    if isinstance(cell, Unreadable):
        raise ProbeError(f"the cell under {name!r} {cell.reason}.")
    return cell


def _kept(sheet: Sheet, only: Mapping[str, Any]) -> Sheet:
    if not sheet.rows:
        raise ProbeError(f"{sheet.source} has a header, but no stimuli under it.")
    for name, values in only.items():
        cells, wanted = [*map(loose, _column(sheet, name))], [*map(loose, _several(values))]
        for value in wanted:
            require_choice(f"{name} to keep", value, dict.fromkeys(cells))
        rows = zip(sheet.rows.items(), cells, strict=True)
        sheet = sheet._replace(rows=dict(row for row, cell in rows if cell in wanted))
    return sheet


def _stacked(
    sheet: Sheet, roles: Sequence[str], mapped: Mapping[str, list[str]]
) -> tuple[Sheet, list[dict[str, Mention]]]:
    """A role with several columns makes as many rows of each row, one for each version."""
    versions = max(mapped.values(), key=len, default=[""])
    if uneven := [role for role, names in mapped.items() if len(names) not in (1, len(versions))]:
        raise ProbeError(f"Give {uneven[0]} one column, or {len(versions)}, one for each version.")
    by_version = []
    for number in range(len(versions)):
        sources = {role: names[number % len(names)] for role, names in mapped.items()}
        found = {role: _entries(sheet, role, sources) for role in roles}
        by_version.append({role: entries for role, entries in found.items() if entries})
    entries = [
        {role: column[row] for role, column in columns.items()}
        for row in range(len(sheet.rows))
        for columns in by_version
    ]
    if len(versions) == 1:
        return sheet, entries
    if _find(sheet, VERSION) is not None:
        raise ProbeError(f"{sheet.source} has a column {VERSION!r} of its own. Rename it.")
    versions = next((mapped[r] for r in roles if len(mapped.get(r, ())) > 1), versions)
    if len(set(versions)) < len(versions):
        raise ProbeError(f"Each version needs a column of its own, not {', '.join(versions)}.")
    rows = {f"{at} ({v})": [*row, v] for at, row in sheet.rows.items() for v in versions}
    for row, own in enumerate(entries):  # the versions of a row are one item
        own.setdefault("item", Mention(str(row // len(versions) + 1)))
    return sheet._replace(columns=[*sheet.columns, VERSION], rows=rows), entries


def _entries(sheet: Sheet, role: str, sources: Mapping[str, str]) -> list[Mention]:
    """A source is a column, `root`, or a column or another role with a shift, as `critical-1`."""
    if role not in sources:
        return [] if _find(sheet, role) is None else [*map(Mention, _column(sheet, role))]
    name, shift = sources[role], 0
    if not name:
        return []
    if _find(sheet, name) is None and (shifted := _SHIFTED.fullmatch(name)):
        name, shift = shifted[1], int(shifted[2].replace(" ", ""))
    others = {other: source for other, source in sources.items() if other != role}
    if _find(sheet, name) is None and column_key(name) in others:
        entries = _entries(sheet, column_key(name), others)
    elif _find(sheet, name) is None and column_key(name) == ROOT:
        entries = [Mention("#0")] * len(sheet.rows)
    else:
        entries = [*map(Mention, _column(sheet, name))]
    return [Mention(entry.cell, entry.shift + shift) for entry in entries]


def _design(
    sheet: Sheet,
    entries: Sequence[Mapping[str, Mention]],
    by: Names,
    conditions: Sequence[str],
    mapped: Mapping[str, list[str]],
) -> Design:
    def column(name: str) -> list[str]:
        if (key := column_key(name)) in ("condition", "item") and key in entries[0]:
            return [own[key].cell for own in entries]
        return _column(sheet, name)

    def is_filled(name: str) -> bool:
        is_there = name in entries[0] or (name not in mapped and _find(sheet, name) is not None)
        return is_there and any(column(name))

    names = (
        _several(by) or [*filter(is_filled, [*conditions, *[FILE] * (len(sheet.files) > 1)])][:1]
    )
    if any(len(sources) > 1 for sources in mapped.values()):
        names += [VERSION] * (VERSION not in map(column_key, names))
    factors = {name: column(name) for name in names}
    items = column("item") if is_filled("item") else [*sheet.rows]
    for name, cells in (factors | {"item": items}).items():
        if empty := [place for place, cell in zip(sheet.rows, cells, strict=True) if not cell]:
            _report([f"{place}: there is nothing under {name!r}." for place in empty])
    return Design.of(factors, items)


def _each(rows: Mapping[str, Any], read: Callable[[str, Any], T]) -> list[T]:
    results, faults = [], []
    for place, row in rows.items():
        try:
            results.append(read(place, row))
        except ProbeError as error:
            faults.append(f"{place}: {error}")
    if faults:
        _report(faults)
    return results


def _report(faults: list[str]) -> None:
    more = [f"And {len(faults) - _FAULTS_SHOWN} more rows."] * (len(faults) > _FAULTS_SHOWN)
    raise ProbeError("\n".join(faults[:_FAULTS_SHOWN] + more))
