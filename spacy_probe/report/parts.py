"""What every page is made of: templates, tables that sort, and links into the report."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..evaluation import wording


class TableCell(NamedTuple):
    text: str
    value: float | None = None  # what a column of numbers sorts by
    note: str = ""  # in small print underneath
    link: str = ""
    bar: bool = False  # whether to draw `value`, a share, as a bar
    tone: str = ""  # the bar's CSS class: a kind of system


class TableRow(NamedTuple):
    cells: Sequence[TableCell]
    kind: str = ""  # a CSS class
    follows: bool = False  # it stays under the row before it, however the table is sorted


class Table(NamedTuple):
    header: Sequence[TableCell]
    rows: Sequence[TableRow]


def table(header: Iterable[TableCell | str], rows: Iterable[TableRow | list[TableCell]]) -> Table:
    return Table(
        [TableCell(title) if isinstance(title, str) else title for title in header],
        [row if isinstance(row, TableRow) else TableRow(row) for row in rows],
    )


def count(number: float, link: str = "") -> TableCell:
    return TableCell(f"{number:,.0f}", number, link=link if number else "")


def share(value: float, bar: bool = False) -> TableCell:
    if pd.isna(value):
        return TableCell("n/a", float("nan"))
    return TableCell(f"{wording.percent(value)}%", value, bar=bar)


def system_shares(row: Mapping[str, float], kinds: Mapping[str, str]) -> list[TableCell]:
    """A bar for each system in `kinds`, in its kind's colour."""
    return [share(row[system], bar=True)._replace(tone=kind) for system, kind in kinds.items()]


def points(difference: float) -> TableCell:
    return TableCell(f"{100 * difference:+z.1f}", difference)


def score(row: Mapping[str, Any], metric: str, bar: bool = False) -> TableCell:
    """A metric, with its interval underneath."""
    if metric not in row:
        return share(float("nan"))
    return with_interval(share(row[metric], bar), row[f"{metric}_low"], row[f"{metric}_high"])


def with_interval(cell: TableCell, low: float, high: float) -> TableCell:
    note = "" if pd.isna(low) else f"{wording.percent(low)} to {wording.percent(high)}"
    return cell._replace(note=note)


def metric_title(metric: str) -> TableCell:
    return TableCell(wording.METRIC_NAMES[metric])


def address(view: str, **state: object) -> str:
    """A link to a state of the report. scripts/address.js lists the keys."""
    return "#" + urlencode({"view": view, **state})


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"templates/{template}").render(**values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("spacy_probe.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"address": address, "wording": wording}
    return environment
