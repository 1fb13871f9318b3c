"""Charts for reports and papers, as SVG whose labels stay text, or as PDF."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from functools import partial, wraps
from itertools import cycle, product
from typing import Any, NamedTuple, ParamSpec

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from ..common.escaping import printable
from ..drawing.fonts import families_for
from ..drawing.scene import text_width

P = ParamSpec("P")

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
MARKERS = "osD^vPX*"
_PANELS_ACROSS = 3
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "spacy-probe",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}


class Chart(NamedTuple):
    """The same data gives the same bytes."""

    draw: Callable[[], Figure]

    def svg(self) -> str:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has fonts
            markup = self._saved("svg", ["Creator", "Date", "Format", "Type"], {}).decode()
        return "<svg" + markup.partition("<svg")[2]

    def _repr_svg_(self) -> str:
        return self.svg()

    def pdf(self) -> bytes:
        """A script that no installed font has comes out as boxes, with matplotlib's warning."""
        families, _ = families_for(self.svg())
        return self._saved("pdf", ["CreationDate"], {"font.family": families})

    def _saved(self, format: str, blank: list[str], settings: dict[Any, Any]) -> bytes:
        buffer = io.BytesIO()
        with style.context(["default", _SETTINGS, settings]):
            metadata = dict.fromkeys(blank)
            self.draw().savefig(buffer, format=format, metadata=metadata, bbox_inches="tight")
        return buffer.getvalue()


def chart(draw: Callable[P, Figure]) -> Callable[P, Chart]:
    """Turns a function that draws a figure into one that gives a `Chart`, in the house style."""

    @wraps(draw)
    def deferred(*arguments: P.args, **options: P.kwargs) -> Chart:
        return Chart(partial(draw, *arguments, **options))

    return deferred


@chart
def curves(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    line: str,
    panel: str | None = None,
    x_label: str,
    y_label: str,
    top: float | None = None,
    names: Sequence[str] = (),
) -> Figure:
    """The share `y` against `x`: a curve per value of `line`, in a plot per value of `panel`.

    Plots share their axes, which end at `top` if it is given. `names` fixes the curves' colours.
    A row with no `x` is a level line. These columns are drawn if present: `{y}_low` and `{y}_high`
    as a band, `baseline_{y}` as a dotted level, and a `kind` of "control" as dashes.
    """
    parts = [*table.groupby(panel, sort=False)] if panel else [("", table)]
    across = min(len(parts), _PANELS_ACROSS)
    down = -(-len(parts) // across)
    figure = Figure(figsize=(0.6 + 3.2 * across, 0.3 + 2.5 * down), layout="constrained")
    plots = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    _scale(plots[0], table[x].dropna())
    order = dict.fromkeys([*names, *table[line]])
    looks = dict(zip(order, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    legend = {}
    for axes, (title, part) in zip(plots, parts, strict=False):
        for name, rows in part.groupby(line, sort=False):
            legend[name] = _curve(axes, rows, x, y, *looks[name])
        if f"baseline_{y}" in part:
            level = part[f"baseline_{y}"].max()
            legend["best baseline"] = axes.axhline(level, color="#222222", ls=":", lw=1.2)
        axes.set(title=_wrapped(title, 40), xlabel=x_label)
        axes.tick_params(labelbottom=True)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in plots[len(parts) :]:
        axes.remove()
    for axes in plots[::across]:
        axes.set(ylabel=y_label)
    plots[0].set_ylim(0, top)
    labels = [_wrapped(name, 46) for name in legend]
    figure.legend(legend.values(), labels, loc="upper left", bbox_to_anchor=(0, 0), ncols=across)
    return figure


def _scale(axes: Axes, along: pd.Series) -> None:
    """Shares run from 0 to 1. Checkpoints, often saved at doubling steps, get a log axis."""
    if pd.api.types.is_float_dtype(along) and along.between(0, 1).all():
        axes.set_xlim(-0.04, 1.04)
    if not pd.api.types.is_integer_dtype(along):
        return
    positive = along[along > 0]
    if len(positive) and positive.max() > 200 * positive.min():
        axes.set_xscale("symlog", linthresh=positive.min())
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _curve(axes: Axes, rows: pd.DataFrame, x: str, y: str, colour: str, marker: str) -> Any:
    dashes = "--" if "kind" in rows and (rows["kind"] == "control").all() else "-"
    if rows[x].isna().all():
        return axes.axhline(rows[y].max(), color=colour, ls=dashes, lw=1.2)
    rows = rows.dropna(subset=x)
    numeric = pd.api.types.is_numeric_dtype(rows[x])
    rows = rows.sort_values(x) if numeric else rows
    along = rows[x].to_numpy(float if numeric else str)
    if f"{y}_low" in rows:
        bounds = rows[[f"{y}_low", f"{y}_high"]].to_numpy(float).T
        axes.fill_between(along, *bounds, color=colour, alpha=0.15, linewidth=0)
    return axes.plot(along, rows[y].to_numpy(float), dashes + marker, color=colour, ms=3.5)[0]


def _wrapped(text: object, width: int) -> str:
    return textwrap.fill(printable(str(text)), width)


@chart
def scatter(across: pd.Series, up: pd.Series) -> Figure:
    """One labelled point for each index value that the two share. Their names label the axes."""
    figure = Figure(figsize=(4.3, 4.3), dpi=72)
    axes = figure.add_axes((0.1, 0.1, 0.88, 0.88), xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.set(xlabel=_wrapped(across.name, 50), ylabel=_wrapped(up.name, 50))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.axline((0, 0), slope=1, color="#999999", linewidth=1)
    points = pd.concat([across, up], axis=1, join="inner")
    axes.plot(*points.to_numpy().T, "o", color=COLOURS[0], ms=4, gid="points")
    pixels = axes.transData.transform(points.to_numpy().reshape(-1, 2))
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in pixels]
    for label, point, (x, y) in zip(points.index, points.to_numpy(), pixels, strict=True):
        width = text_width(label, 9)
        offsets = sorted(
            product((4, -4, 18, -18, 40, -40), (-3, 6, -12, 15, -21, 24, 33, 42)),
            key=lambda offset: abs(offset[0]) + abs(offset[1] + 3),
        )
        boxes = [
            Bbox.from_bounds(x + dx - width * (dx < 0), y + dy, width, 8) for dx, dy in offsets
        ]
        outside = [not all(axes.bbox.contains(*corner) for corner in b.get_points()) for b in boxes]
        best = int(
            np.argmin(np.add([b.count_overlaps(taken) for b in boxes], np.multiply(outside, 9)))
        )
        taken.append(boxes[best])
        dx, dy = offsets[best]
        side = "right" if dx < 0 else "left"
        axes.annotate(printable(label), point, (dx, dy), textcoords="offset points", ha=side)
        if best > 1:
            leader = axes.transData.inverted().transform([(x, y), (x + dx, y + dy + 3)])
            axes.plot(*leader.T, color="#888888", linewidth=0.6, zorder=1)
    return figure
