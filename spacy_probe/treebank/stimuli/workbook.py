"""An xlsx worksheet, with each cell as the spreadsheet shows it."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

from ...errors import ProbeError, require_choice
from .grid import Grid, Headers, Unreadable, missing_columns

# Strict Open XML is the usual format under other namespaces, which openpyxl does not know.
_STRICT = {
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
}
_LAYOUT_CODES = re.compile(r'\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')  # keeps a currency sign
_NUMBER_FORMAT = re.compile(r"([^#0?]*)([#,]*0[0,]*|[#,]+)(?:\.(0*)#*)?([^#0?]*)")


def workbook_grid(path: Path, headers: Headers, name: str | None) -> tuple[str, Grid]:
    """The sheet of that name, or else the only visible one with the header."""
    from openpyxl import load_workbook

    try:
        archive = _in_usual_namespaces(path)
        values, formulas = (load_workbook(archive, data_only=only) for only in (True, False))
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise ProbeError(f"{path} is not a readable .xlsx file: {error}") from None
    grids = {sheet.title: _grid(sheet, formulas[sheet.title]) for sheet in values.worksheets}
    if not grids:
        raise ProbeError(f"{path} has no worksheet.")
    if name is None:
        shown = [title for title in grids if values[title].sheet_state == "visible"]
        fitting = [t for t in shown if not all(missing_columns(row, headers) for row in grids[t])]
        if len(fitting) > 1:
            raise ProbeError(f"{path} has stimuli on {', '.join(fitting)}. Choose with --sheet.")
        name = [*fitting, *shown, *grids][0]
    require_choice("sheet", name, grids)
    return f"{path}, sheet {name}", grids[name]


def _in_usual_namespaces(path: Path) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            for strict, usual in _STRICT.items():
                content = content.replace(b'"http://' + strict, b'"http://' + usual)
            target.writestr(name, content)
    return copy


def _grid(values: Any, formulas: Any) -> Grid:
    """A cell that is merged down over several rows counts for each."""
    rows = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    grid = [[*map(_cell, *pair)] for pair in rows]
    for merged in values.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid


def _cell(cell: Any, formula: Any) -> str:
    from openpyxl.utils.escape import unescape

    if cell.data_type == "e":
        return Unreadable.of(cell.value, f"holds the error {cell.value}")
    if cell.value is None:
        if formula.data_type != "f" or cell.data_type == "str":  # the latter gave empty text
            return ""
        reason = "is a formula with no stored value. Open the file in a spreadsheet and save it"
        return Unreadable.of(getattr(formula.value, "text", formula.value), reason)
    if isinstance(cell.value, str):
        return unescape(cell.value)  # a carriage return is stored as _x000D_
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int | float):
        return _as_shown(cell.value, cell.number_format)
    return str(cell.value)


def _as_shown(number: float, number_format: str) -> str:
    """`100%`, `2.00`, `007`, `1,000` or `$5`. A number that its format would round stays whole."""
    plain = _LAYOUT_CODES.sub(lambda code: code[1] or "", number_format.partition(";")[0])
    if number < 0 or not (parts := _NUMBER_FORMAT.fullmatch(plain)):
        return str(number)
    before, whole, decimals, after = parts.groups("")
    scaled = number * 100 if "%" in plain else number
    if whole.endswith(",") or abs(round(scaled, len(decimals)) - scaled) > 1e-12 * scaled:
        return str(number)
    width = whole.count("0") + len(decimals) + bool(decimals)
    return f"{before}{scaled:0{width}{',' * (',' in whole)}.{len(decimals)}f}{after}"
