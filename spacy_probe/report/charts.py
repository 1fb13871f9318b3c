"""The report's charts, as inline SVG whose labels stay text."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from itertools import cycle, product
from typing import Any, ParamSpec

import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ..common.escaping import printable
from ..drawing.scene import text_width

P = ParamSpec("P")

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "osD^vPX"
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "spacy-probe",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}


def _chart(draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def svg(*arguments: P.args, **options: P.kwargs) -> str:
        buffer = io.StringIO()
        with style.context(["default", _SETTINGS]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has fonts
            blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(*arguments, **options).savefig(
                buffer, format="svg", metadata=blank, bbox_inches="tight"
            )
        return "<svg" + buffer.getvalue().partition("<svg")[2]

    return svg


@_chart
def dots(table: pd.DataFrame, measure: str) -> Figure:
    """A row of dots for each index value, one colour and shape per column."""
    figure = Figure(figsize=(5.5, 0.8 + 0.21 * len(table)))
    axes = figure.subplots()
    for name, colour, marker in zip(table.columns, cycle(_COLOURS), cycle(_MARKERS)):
        axes.plot(table[name], range(len(table)), marker, color=colour, label=printable(name), ms=5)
    axes.set_yticks(range(len(table)), [*map(printable, table.index)])
    axes.set(xlim=(-0.02, 1.02), ylim=(len(table) - 0.5, -0.5 - table.empty), xlabel=measure)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


@_chart
def lines(table: pd.DataFrame, along: str, measure: str, levels: dict[str, float]) -> Figure:
    """A line per column over the index, and a dashed horizontal one for each of `levels`."""
    figure = Figure(figsize=(5.5, 3.2))
    axes = figure.subplots()
    for name, colour, marker in zip(table.columns, cycle(_COLOURS), cycle(_MARKERS)):
        axes.plot(
            range(len(table)), table[name], f"-{marker}", color=colour, label=printable(name), ms=4
        )
    for (name, level), dashes in zip(levels.items(), cycle(("--", ":", "-."))):
        axes.axhline(level, color="#555555", linestyle=dashes, linewidth=1, label=printable(name))
    axes.set_xticks(range(len(table)), [*map(str, table.index)])
    axes.set(xlabel=along, ylabel=measure, ylim=(0, None))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


@_chart
def scatter(across: pd.Series, up: pd.Series) -> Figure:
    """One labelled point for each index value that the two share. Their names label the axes."""
    figure = Figure(figsize=(5, 5), dpi=72)
    axes = figure.add_axes((0.1, 0.1, 0.88, 0.88), xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.set(xlabel=printable(across.name), ylabel=printable(up.name))
    axes.axline((0, 0), slope=1, color="#999999", linewidth=1)
    points = pd.concat([across, up], axis=1, join="inner")
    axes.plot(*points.to_numpy().T, "o", color=_COLOURS[0], ms=4)
    pixels = axes.transData.transform(points.to_numpy().reshape(-1, 2))
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in pixels]
    for label, point, (x, y) in zip(points.index, points.to_numpy(), pixels, strict=True):
        width = text_width(label, 8)
        offsets = sorted(
            product((4, 18, 40), (-3, 5, -11, 13, -19, 21)), key=lambda o: o[0] + abs(o[1] + 3)
        )
        boxes = [Bbox.from_bounds(x + dx, y + dy, width, 7.5) for dx, dy in offsets]
        taken.append(min(boxes, key=lambda box: box.count_overlaps(taken)))
        offset = (taken[-1].x0 - x, taken[-1].y0 - y)
        axes.annotate(printable(label), point, offset, textcoords="offset points", size=8)
        if offsets[boxes.index(taken[-1])] != offsets[0]:
            leader = axes.transData.inverted().transform([(x, y), (taken[-1].x0, taken[-1].y0 + 3)])
            axes.plot(*leader.T, color="#bbbbbb", linewidth=0.5, zorder=1)
    return figure
