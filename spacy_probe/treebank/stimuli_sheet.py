"""A spreadsheet as people save it (CSV, TSV or xlsx), as named columns of text."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..common.files import StrPath
from ..errors import ProbeError, require_choice

Grid = list[list[str]]


class Sheet(NamedTuple):
    source: str
    columns: list[str]
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows; a cell for each column


def column_key(name: str) -> str:
    return name.strip().casefold()


def read_sheet(
    path: StrPath, required: Collection[str], sheet: str | None = None, encoding: str = "utf-8"
) -> Sheet:
    """The table under the first row that names every `required` column, in any letter case."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise ProbeError(f"{path}: {suffix} files are not read. Save it as .xlsx or as CSV.")
    if suffix in (".xlsx", ".xlsm"):
        return _table(*_workbook_grid(path, required, sheet), required)
    if sheet is not None:
        raise ProbeError(f"{path} is no .xlsx file, so it has no sheet {sheet!r}.")
    return _table(str(path), _text_grid(path, required, encoding), required)


def _named(row: list[str], required: Collection[str]) -> int:
    return len({*map(column_key, row)}.intersection(required))


def _table(source: str, grid: Grid, required: Collection[str]) -> Sheet:
    if not any(cell.strip() for row in grid for cell in row):
        raise ProbeError(f"{source} is empty.")
    top = max(range(len(grid)), key=lambda index: _named(grid[index], required))
    header = [name.strip() for name in grid[top]]
    if missing := [name for name in required if name not in map(column_key, header)]:
        raise ProbeError(
            f"{source} has no column {' or '.join(map(repr, missing))}. It needs a header with"
            f" {', '.join(required)}; row {top + 1} has: {', '.join(filter(None, header))[:200]}"
        )
    rows = {}
    for number, row in enumerate(grid[top + 1 :], start=top + 2):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise ProbeError(
                f"{source}, row {number}: it has {len(cells)} cells under {len(header)} columns."
                " Put a cell that holds the separator in double quotes."
            )
        if any(cells) and _named(cells, required) < len(required):  # not the header again
            rows[number] = (cells + [""] * len(header))[: len(header)]
    used = [i for i, name in enumerate(header) if name or any(row[i] for row in rows.values())]
    columns = [header[i] or f"column {i + 1}" for i in used]
    return Sheet(source, columns, {n: [row[i] for i in used] for n, row in rows.items()})


def _text_grid(path: StrPath, required: Collection[str], encoding: str) -> Grid:
    """The separator is the one under which some line is the header."""
    try:
        text = Path(path).read_bytes().decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ProbeError(f"Unknown encoding {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProbeError(
            f'{path}, line {line}: this is not {encoding} text. Save it as "CSV UTF-8" or .xlsx,'
            " or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    lines = text.replace('"', "").splitlines() or [""]
    separator = max(",\t;|", key=lambda s: max(_named(line.split(s), required) for line in lines))
    grid: Grid = []
    try:
        grid.extend(_rows(text, separator, csv.QUOTE_MINIMAL))
    except csv.Error as error:
        if separator == "\t":  # typed by hand or by a script, a TSV has quotes as mere text
            return [*_rows(text, separator, csv.QUOTE_NONE)]
        raise ProbeError(
            f"{path}, row {len(grid) + 1}: its double quotes are broken ({error}). Quote the whole"
            " cell, and double each quote within it."
        ) from None
    return grid


def _rows(text: str, separator: str, quoting: Any) -> Iterator[list[str]]:
    file = io.StringIO(text, newline=None)
    return csv.reader(
        file, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )


def _workbook_grid(path: StrPath, required: Collection[str], name: str | None) -> tuple[str, Grid]:
    """The sheet of that name, or else the only visible one with the header."""
    from openpyxl import load_workbook

    try:
        sheets = {sheet.title: sheet for sheet in load_workbook(path, data_only=True).worksheets}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise ProbeError(f"{path} is not a readable .xlsx file: {error}") from None
    if name is None:
        shown = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
        fitting = [
            title
            for title in shown
            if any(_named(row, required) == len(required) for row in _cells(sheets[title]))
        ]
        if len(fitting) > 1:
            raise ProbeError(f"{path} has stimuli on {', '.join(fitting)}. Choose with --sheet.")
        name = [*fitting, *shown, *sheets][0]
    require_choice("sheet", name, sheets)
    return f"{path}, sheet {name}", _cells(sheets[name])


def _cells(sheet: Any) -> Grid:
    """A cell that is merged down over several rows counts for each."""
    grid = [["" if v is None else str(v) for v in row] for row in sheet.iter_rows(values_only=True)]
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid
