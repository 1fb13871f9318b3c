"""Tables that are text: CSV, TSV and JSON lines."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import ProbeError
from .grid import Grid, Headers, likeness

_HOW_TO_QUOTE = "Quote the whole cell, and double each quote within it."


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ProbeError(f"Unknown encoding {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProbeError(
            f'{path}, line {line}: this is not {encoding} text. Save it as "CSV UTF-8" or .xlsx,'
            " or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None


def json_records(path: Path, text: str) -> dict[int, dict[str, str]]:
    """Each line's object by the number of the line. A value that is no string stays JSON."""
    records = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError as error:
            cause = getattr(error, "msg", error)
            raise ProbeError(f"{path}, line {number}: it is not JSON: {cause}.") from None
        if not isinstance(record, dict):
            raise ProbeError(f"{path}, line {number}: each line must be one JSON object.")
        records[number] = {key: _json_cell(value) for key, value in record.items()}
    return records


def _json_cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)


def delimited_grid(path: Path, text: str, headers: Headers) -> Grid:
    """The separator is the one under which some line is the header."""
    lines = text.replace('"', "").split("\n")
    separator = max(",\t;|", key=lambda s: max(likeness(line.split(s), headers) for line in lines))
    grid: Grid = []
    try:
        for row in _rows(text, separator, csv.QUOTE_MINIMAL):
            if _has_swallowed_rows(row, separator):
                raise csv.Error("one of them is only closed in a later row")
            grid.append(row)
    except csv.Error as error:
        if separator == "\t":  # typed by hand or by a script, a TSV has quotes as mere text
            return [*_rows(text, separator, csv.QUOTE_NONE)]
        raise ProbeError(
            f"{path}, row {len(grid) + 1}: its double quotes are broken ({error}). {_HOW_TO_QUOTE}"
        ) from None
    return grid


def _has_swallowed_rows(row: list[str], separator: str) -> bool:
    """Whether a stray quote made one cell of several rows. A cell's own lines are not so shaped."""
    if separator == "\t":
        return any("\t" in cell and "\n" in cell for cell in row)
    lines = [line for line in separator.join(row).split("\n") if line.strip()]
    return len(lines) > 1 and all(line.count(separator) >= len(row) - 1 > 0 for line in lines)


def _rows(text: str, separator: str, quoting: Any) -> Iterator[list[str]]:
    file = io.StringIO(text)
    return csv.reader(
        file, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
