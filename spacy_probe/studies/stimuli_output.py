"""A summary of stimuli as a table for reading, and as a figure."""

import textwrap
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..common.escaping import printable
from ..evaluation.wording import interval_text
from ..report.charts import COLOURS, MARKERS, chart

HEADINGS = {
    "correct": "expected head chosen",
    "expected_probability": "P(expected)",
    "distractor_probability": "P(distractor)",
    "expected_link_probability": "P(link to expected)",
    "distractor_link_probability": "P(link to distractor)",
}
_PANELS = {"probability": "As the target's head", "link_probability": "Linked in either direction"}


def condition_table(summary: pd.DataFrame) -> pd.DataFrame:
    """A row per condition and system, in percent with 95% intervals."""
    rows = []
    for condition, part in summary[summary["kind"] != "gain"].groupby("condition", sort=False):
        for (name, kind), own in part.groupby(["model", "kind"], sort=False):
            cells = {row.measure: cell(row.mean, row.low, row.high) for row in own.itertuples()}
            labels = {"condition": condition, "model": _named(name, kind)}
            rows.append(labels | {"items": own["items"].max()} | cells)
    table = pd.DataFrame(rows)
    shown = ["condition", "model", "items", *(name for name in HEADINGS if name in table)]
    return table[shown].rename(columns=HEADINGS)


def cell(value: float, low: float, high: float) -> str:
    """One item has no interval."""
    return interval_text(value) if pd.isna(low) else interval_text(value, low, high)


def _named(name: str, kind: str) -> str:
    return f"control: {name}" if kind == "control" else name


@chart
def condition_figure(summary: pd.DataFrame) -> Figure:
    """The expected word's probability by condition as a full mark, and the distractor's hollow."""
    shown = summary[summary["kind"] != "gain"]
    conditions = {name: row for row, name in enumerate(dict.fromkeys(shown["condition"]))}
    systems = [*shown.groupby(["model", "kind"], sort=False)]
    height = 0.9 + len(conditions) * (0.25 + 0.2 * len(systems))
    figure = Figure(figsize=(7, height), layout="constrained")
    plots = figure.subplots(1, len(_PANELS), sharex=True, sharey=True)
    step, legend = 0.8 / len(systems), {}
    looks = zip(systems, cycle(COLOURS), cycle(MARKERS))
    for number, (((name, kind), own), colour, marker) in enumerate(looks):
        colour = "#777777" if kind == "control" else colour
        for axes, measure in zip(plots, _PANELS, strict=True):
            for role, fill, shift in (("distractor", "white", 0.2), ("expected", colour, -0.2)):
                rows = own[own["measure"] == f"{role}_{measure}"]
                at = rows["condition"].map(conditions).to_numpy(float)
                at = at - 0.4 + (number + 0.5 + shift) * step
                axes.hlines(at, rows["low"], rows["high"], color=colour, lw=1)
                (legend[_named(name, kind)],) = axes.plot(
                    rows["mean"], at, marker, color=colour, mfc=fill, ms=4.5
                )
    for axes, title in zip(plots, _PANELS.values(), strict=True):
        axes.set(title=title, xlim=(-0.03, 1.03), ylim=(len(conditions) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_yticks(np.arange(len(conditions)), [_wrapped(name, 18) for name in conditions])
        axes.grid(False, axis="y")
        for border in np.arange(1, len(conditions)) - 0.5:
            axes.axhline(border, color="#bbbbbb", lw=0.5)
    has_distractors = bool(shown["measure"].str.match("distractor").any())
    hollow = " (full) and the distractor (hollow)" * has_distractors
    figure.supxlabel(f"Probability of the expected word{hollow}, with 95% intervals", size=9)
    labels = [_wrapped(name, 50) for name in legend]
    figure.legend(legend.values(), labels, loc="upper left", bbox_to_anchor=(0, 0), ncols=2)
    return figure


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width)
