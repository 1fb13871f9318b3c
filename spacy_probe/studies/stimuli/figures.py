"""Figures as wide as a column of a paper. Each has its supervision written under it."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ...common.escaping import printable
from ...report.charts import COLOURS, MARKERS, chart
from .wording import IN_BITS, system_name

COLUMN = 3.2  # inches
_GREY, _SMALL = "#777777", 7
_MOST_ACROSS, _LONGEST_ACROSS = 8, 16  # conditions, and letters; more are listed downwards
_KIND_LOOKS = {
    "steered": (COLOURS[0], "o"),
    "opposite": (COLOURS[1], "s"),
    "random": (_GREY, "^"),
}


@chart
def condition_figure(
    summary: pd.DataFrame,
    levels: Mapping[str, Sequence[str]],
    panels: Mapping[str, str],
    caption: str,
    paired: bool,
) -> Figure:
    """A panel for each measure. Conditions that differ in the last factor stand side by side.

    Lines join them if they are `paired`. `levels` are each condition's, and `panels` the titles.
    """
    groups: dict[tuple[str, ...], list[str]] = {}
    for condition, own in levels.items():
        groups.setdefault(tuple(own[:-1]), []).append(condition)
    order = [(gap, name) for gap, names in enumerate(groups.values()) for name in names]
    places = {name: at + 0.5 * gap for at, (gap, name) in enumerate(order)}
    longest = max(len(word) for name in levels for word in name.split())
    across = len(places) <= _MOST_ACROSS and longest <= _LONGEST_ACROSS
    if across:
        figure = Figure(figsize=(COLUMN, 0.9 + 1.15 * len(panels)), layout="constrained")
        plots = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    else:
        size = COLUMN * min(len(panels), 2), 0.7 + 0.2 * len(places)
        figure = Figure(figsize=size, layout="constrained")
        plots = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]

    systems = [*summary.groupby(["model", "kind"], sort=False)]
    shifts = (np.arange(len(systems)) - (len(systems) - 1) / 2) * min(0.12, 0.6 / len(systems))
    legend = {}
    for ((name, kind), own), shift, colour, marker in zip(
        systems, shifts, cycle(COLOURS), cycle(MARKERS)
    ):
        look = {"color": _GREY if kind == "control" else colour, "marker": marker, "ms": 3.5}
        for axes, measure in zip(plots, panels, strict=True):
            rows = own[own["measure"] == measure].set_index("condition")
            for names in groups.values():
                part = rows.reindex(names)
                at, mean = part.index.map(places).to_numpy(float) + shift, part["mean"]
                bars = axes.vlines if across else axes.hlines
                bars(at, part["low"], part["high"], color=look["color"], lw=0.9)
                points = (at, mean) if across else (mean, at)
                (legend[system_name(name, kind)],) = axes.plot(*points, lw=0.9 * paired, **look)

    for axes, (measure, title) in zip(plots, panels.items(), strict=True):
        _dress(axes, measure, title, summary, across)
    if across:
        _name_conditions(plots[-1], groups, levels, places)
    else:
        plots[0].set_yticks([*places.values()], [_wrapped(name, 38) for name in places], size=6)
        plots[0].set_ylim(max(places.values()) + 0.6, -0.6)
    return _finished(figure, legend, caption)


def _dress(axes: Axes, measure: str, title: str, summary: pd.DataFrame, across: bool) -> None:
    values, conditions = (axes.yaxis, axes.xaxis) if across else (axes.xaxis, axes.yaxis)
    axes.set_title(title, size=8, loc="left")
    axes.tick_params(labelsize=_SMALL)
    conditions.grid(False)
    if measure not in IN_BITS:
        values.set_major_formatter(PercentFormatter(1, decimals=0))
        is_signed = (summary.loc[summary["measure"] == measure, ["mean", "low"]] < 0).any(axis=None)
        (axes.set_ylim if across else axes.set_xlim)(-1.04 if is_signed else -0.04, 1.04)


def _name_conditions(
    axes: Axes,
    groups: Mapping[tuple[str, ...], list[str]],
    levels: Mapping[str, Sequence[str]],
    places: Mapping[str, float],
) -> None:
    """The last factor's levels under their marks, and those of the others under each group."""
    names = [(levels[name] or [name])[-1] for name in places]
    room = 36 // len(places)  # letters
    is_tight = max(len(word) for name in names for word in name.split()) > room
    turn: dict[str, Any] = (
        {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_tight else {}
    )
    labels = [_wrapped(name, 24 if is_tight else room) for name in names]
    axes.set_xticks([*places.values()], labels, **turn)
    axes.set_xlim(-0.6, max(places.values()) + 0.6)
    if any(groups):
        above = axes.figure.axes[0].secondary_xaxis("top")
        middles = [np.mean([places[name] for name in own]) for own in groups.values()]
        above.set_xticks(middles, [_wrapped(" / ".join(g), 44 // len(groups)) for g in groups])
        above.tick_params(length=0, labelsize=_SMALL)
        above.spines["top"].set_visible(False)


@chart
def steering_figure(summary: pd.DataFrame, probes: pd.DataFrame, caption: str) -> Figure:
    """By layer: the probe's accuracy and how often its reading changed, and under them the effect.

    Each model and condition has such a pair of panels.
    """
    models, conditions = ([*dict.fromkeys(summary[key])] for key in ("model", "condition"))
    size = COLUMN if len(conditions) == 1 else max(COLUMN, 2.2 * len(conditions)), 3.3 * len(models)
    figure = Figure(figsize=size, layout="constrained")
    plots = figure.subplots(2 * len(models), len(conditions), sharey="row", squeeze=False)
    legend: dict[str, Any] = {}
    for (model, condition), own in summary.groupby(["model", "condition"], sort=False):
        row, column = 2 * models.index(model), conditions.index(condition)
        upper, lower = plots[row : row + 2, column]
        title = [model] + [condition] * (len(conditions) > 1)
        upper.set_title(
            "\n".join(_wrapped(part, 40 if len(conditions) == 1 else 26) for part in title), size=8
        )
        legend |= _draw_probe(upper, probes[probes["model"] == model], own)
        for kind, (colour, marker) in _KIND_LOOKS.items():
            rows = own[(own["kind"] == kind) & (own["measure"] == "effect")]
            if len(rows) > 1:
                lower.fill_between(rows["layer"], rows["low"], rows["high"], fc=colour, alpha=0.15)
            else:
                lower.vlines(rows["layer"], rows["low"], rows["high"], color=colour, lw=0.9)
            look = {"color": colour, "marker": marker, "ms": 3, "lw": 1}
            (legend[f"{kind} push"],) = lower.plot(rows["layer"], rows["mean"], **look)
        lower.axhline(0, color="black", lw=0.5)
        lower.set_xlabel("Layer", size=8)
        for axes in (upper, lower):
            axes.set_xlim(own["layer"].min() - 0.5, own["layer"].max() + 0.5)
            axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
            axes.tick_params(labelsize=_SMALL)
    for upper, lower in plots[:, 0].reshape(-1, 2):
        upper.set_ylabel("The probe", size=8)
        lower.set_ylabel("Effect (bits)", size=8)
    return _finished(figure, legend, caption, columns=2)


def _draw_probe(axes: Axes, probes: pd.DataFrame, summary: pd.DataFrame) -> dict[str, Any]:
    lines = {}
    own = probes[probes["kind"] == "model"]
    if len(own):
        (lines["probe's accuracy"],) = axes.plot(own["layer"], own["accuracy"], "k.-", lw=1)
    rivals = probes[probes["kind"] != "model"]
    for rival, colour in zip(rivals.itertuples(), ("black", "#aaaaaa"), strict=False):
        lines[rival.system] = axes.axhline(rival.accuracy, color=colour, ls=":", lw=1)
    rows = summary[(summary["kind"] == "steered") & (summary["measure"] == "on_distractor")]
    look: dict[str, Any] = {"color": COLOURS[2], "marker": "x", "ms": 3, "ls": "--", "lw": 0.9}
    (lines["steered to the distractor"],) = axes.plot(rows["layer"], rows["mean"], **look)
    axes.set_ylim(-0.04, 1.06)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return lines


def _finished(figure: Figure, legend: Mapping[str, Any], caption: str, columns: int = 1) -> Figure:
    """The legend and the caption go under the panels."""
    letters = figure.get_figwidth() / COLUMN
    labels = [_wrapped(name, int(50 * letters)) for name in legend]
    box = figure.legend(
        legend.values(),
        labels,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        ncols=columns,
        fontsize=_SMALL,
    )
    text = _wrapped(caption, int(72 * letters))
    place: dict[str, Any] = {"xycoords": box, "textcoords": "offset points", "va": "top"}
    figure.add_artist(Annotation(text, (0, 0), (0, -2), size=6, color="#444444", **place))
    return figure


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), max(width, 1))
