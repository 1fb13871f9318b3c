"""CoNLL-U Plus, whose first line names its columns."""

import re
from collections.abc import Iterator

from ..errors import ProbeError
from .sentence import Row
from .sources import Source

_HEADER = re.compile(r"\s*#\s*global\.columns\s*=(.*)")


def in_standard_columns(source: Source) -> Iterator[str]:
    """Its lines in CoNLL-U's ten columns. Others are dropped, and missing ones are `_`."""
    names: list[str] = []
    for number, line in enumerate(source.lines, start=1):
        if "global" in line and (header := _HEADER.match(line)):
            names, line = header[1].lower().split(), ""
            if "id" not in names or "form" not in names:
                raise ProbeError(
                    f"{source.name}, line {number}: global.columns must name ID and FORM."
                )
        elif names and line.strip():
            cells = line.strip(" \t").split("\t")
            is_row = len(cells) == len(names)
            is_comment = cells[0].startswith("#") and (names[0] == "id" or not is_row)
            if not (is_comment or is_row):
                raise ProbeError(
                    f"{source.name}, line {number}: expected the {len(names)} tab-separated"
                    f" columns of global.columns, found {len(cells)}."
                )
            if not is_comment:
                named = dict(zip(names, cells, strict=True))
                line = "\t".join(named.get(name, "_") for name in Row._fields)
        yield line
