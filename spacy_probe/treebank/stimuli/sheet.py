"""A table as people save it (CSV, TSV, xlsx, JSON lines, or a folder of them), as named columns."""

import hashlib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import ProbeError
from .delimited import delimited_grid, json_records, read_text
from .grid import Grid, Headers, Unreadable, column_key, likeness, missing_columns
from .workbook import workbook_grid

FILE = "file"  # the column that tells a folder's files apart
_WORKBOOKS, _JSON_LINES = (".xlsx", ".xlsm"), (".jsonl", ".ndjson")
_IN_FOLDERS = (".csv", ".tsv", *_WORKBOOKS, *_JSON_LINES)


class Sheet(NamedTuple):
    source: str
    columns: list[str]
    rows: dict[str, list[str]]  # a cell for each column, by the row's place as messages give it
    path: Path | None = None  # a file or a folder; None for a DataFrame
    files: tuple[Path, ...] = ()

    @property
    def md5(self) -> str | None:
        """Of the bytes of its files, one after the other."""
        content = b"".join(file.read_bytes() for file in self.files)
        return hashlib.md5(content, usedforsecurity=False).hexdigest() if self.files else None


def shipped_sets() -> dict[str, Path]:
    folder = Path(str(resources.files("spacy_probe.configs") / "stimuli"))
    return {file.stem: file for file in sorted(folder.glob("*.csv"))}


def find_table(table: Any) -> Path | None:
    """The file or folder that is meant, or None for a DataFrame.

    A shipped set goes before a folder of its name, which may well hold that set's results.
    """
    if hasattr(table, "columns"):
        return None
    path, shipped = Path(table), shipped_sets()
    if str(table) in shipped and not path.is_file():
        return shipped[str(table)]
    if not path.exists():
        raise ProbeError(f"There is no file {table}. The shipped sets are {', '.join(shipped)}.")
    return path


def read_sheet(table: Any, headers: Headers, sheet: str | None, encoding: str) -> Sheet:
    """From a file, a folder, the name of a shipped set, or a DataFrame."""
    path = find_table(table)
    if path is None:
        cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
        records = {
            f"The table, row {n}": [str(c).strip() for c in r] for n, r in enumerate(cells, 1)
        }
        return _checked(Sheet("The table", [*map(str, table.columns)], records), headers)
    if not path.is_dir():
        return _of_file(path, headers, sheet, encoding)._replace(path=path, files=(path,))
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in _IN_FOLDERS and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise ProbeError(f"The folder {path} holds no {', '.join(_IN_FOLDERS)} file.")
    joined = {}
    for file in files:
        part = _of_file(file, headers, sheet, encoding)
        if len({*map(column_key, part.columns)}) < len(part.columns):
            raise ProbeError(f"{part.source} has two columns of one name. Rename one of them.")
        for place, row in part.rows.items():
            joined[place] = {FILE: file.stem} | dict(zip(part.columns, row, strict=True))
    return _of_records(str(path), joined)._replace(path=path, files=tuple(files))


def _of_file(path: Path, headers: Headers, sheet: str | None, encoding: str) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise ProbeError(f"{path}: {suffix} files are not read. Save it as .xlsx or as CSV.")
    if suffix in _WORKBOOKS:
        return _of_grid(*workbook_grid(path, headers, sheet), headers)
    if sheet is not None:
        raise ProbeError(f"{path} is no .xlsx file, so it has no sheet {sheet!r}.")
    text = read_text(path, encoding)
    if not text.strip():
        raise ProbeError(f"{path} is empty.")
    if suffix in (*_JSON_LINES, ".json"):
        records = {f"{path}, line {n}": record for n, record in json_records(path, text).items()}
        return _checked(_of_records(str(path), records), headers)
    return _of_grid(str(path), delimited_grid(path, text, headers), headers)


def _of_records(source: str, records: Mapping[str, Mapping[str, str]]) -> Sheet:
    """Every name that any record has is a column, under its first spelling."""
    names: dict[str, str] = {}
    keyed = {
        place: {names.setdefault(column_key(name), name): cell for name, cell in record.items()}
        for place, record in records.items()
    }
    columns = [*names.values()]
    rows = {place: [record.get(name, "") for name in columns] for place, record in keyed.items()}
    return Sheet(source, columns, rows)


def _of_grid(source: str, grid: Grid, headers: Headers) -> Sheet:
    """The table under the first row that is most like a header."""
    grid = [[cell if isinstance(cell, Unreadable) else cell.strip() for cell in r] for r in grid]
    if not any(map(any, grid)):
        raise ProbeError(f"{source} is empty.")
    top = max(range(len(grid)), key=lambda at: (likeness(grid[at], headers), any(grid[at])))
    header, rows = grid[top], {}
    keys = [*map(column_key, filter(None, header))]
    _checked(Sheet(source, header, {}), headers, f"row {top + 1}")
    for number, cells in enumerate(grid[top + 1 :], start=top + 2):
        if any(cells[len(header) :]):
            raise ProbeError(
                f"{source}, row {number}: it has {len(cells)} cells under {len(header)} columns."
                " Put a cell that holds the separator in double quotes."
            )
        is_header = [*map(column_key, filter(None, cells))] == keys  # as where tables were joined
        if any(cells) and not is_header:
            rows[f"{source}, row {number}"] = (cells + [""] * len(header))[: len(header)]
    used = [i for i, name in enumerate(header) if name or any(row[i] for row in rows.values())]
    columns = [header[i] or f"column {i + 1}" for i in used]
    return Sheet(source, columns, {place: [row[i] for i in used] for place, row in rows.items()})


def _checked(sheet: Sheet, headers: Headers, where: str = "it") -> Sheet:
    if missing := missing_columns(sheet.columns, headers):
        raise ProbeError(
            f"{sheet.source} has no column {' or '.join(map(repr, missing))}. It needs a header"
            f" with {', or with '.join(' and '.join(header) for header in headers)}; {where} has:"
            f" {', '.join(filter(None, sheet.columns))[:200]}. To use a column of another name,"
            f" write --column {missing[0]}=NAME."
        )
    return sheet
