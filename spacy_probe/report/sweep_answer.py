"""A sweep's answer: each model and method at its best layer, for the page and the terminal."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..common.escaping import printable
from ..evaluation import wording
from ..evaluation.tables import format_table
from .sweep_table import READS_GOLD, best_rows, last_step, readable

RANKED_BY = "uuas"
SHOWN = ("uas", "uuas")


def ranking(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The best rows of one treebank's `readable` table, from the top, each over its controls."""
    best = best_rows(last_step(table), RANKED_BY)
    rows = best.sort_values(RANKED_BY, ascending=False, kind="stable").to_dict("records")
    models = [row for row in rows if row["kind"] != "control"]
    return [row for model in models for row in (model, *_controls(model, rows))]


def _controls(model: Mapping[str, Any], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    own = (model["model"], model["decoder"], model["method"])
    return [row for row in rows if (row["model"], row["decoder"], row["control_of"]) == own]


def place(row: Mapping[str, Any]) -> str:
    """Such as `layer 8, head 3`."""
    return ", ".join(f"{key} {row[key]}" for key in ("step", "layer", "head") if pd.notna(row[key]))


def control_name(row: Mapping[str, Any]) -> str:
    return row["method"].removeprefix(f"{row['control_of']}: ")


def best_baseline(rows: list[dict[str, Any]], metric: str) -> tuple[str, float]:
    """Its name, which older tables lack, and its score."""
    row = max(rows, key=lambda row: row[f"baseline_{metric}"])
    return wording.system_name(row.get(f"baseline_{metric}_name", "")), row[f"baseline_{metric}"]


def answer(rows: list[dict[str, Any]]) -> str:
    """The best of a `ranking` that reads no gold, beside the baseline and its strongest control."""
    models = [row for row in rows if row["kind"] != "control"]
    top = next((row for row in models if not re.search(READS_GOLD, row["recipe"])), models[0])
    metric, among = RANKED_BY, "" if top is models[0] else " without gold"
    name, baseline = best_baseline([top], metric)
    where = f" at {place(top)}" if place(top) else ""
    rivals = [f"the best baseline{f' ({name})' if name else ''} has {wording.percent(baseline)}%"]
    for control in _controls(top, rows)[:1]:
        rivals.append(f'its control "{control_name(control)}" {wording.percent(control[metric])}%')
    return (
        f"On {top['treebank']}, the highest {metric.upper()}{among} is"
        f' {wording.percent(top[metric])}%, from "{top["line"]}"{where}.'
        f" Against that, {' and '.join(rivals)}."
    )


def cautions(rows: list[dict[str, Any]]) -> list[str]:
    """How the layers and heads were picked, and whose trees are degenerate."""
    notes = [
        f"Layers and heads were chosen on {dev}, and scored on {rows[0]['treebank']}."
        for dev in dict.fromkeys(row["chosen_on"] for row in rows if row["chosen_on"])
    ]
    if any(row["picked_on_test"] for row in rows):
        notes.append(
            f"Each best layer was picked by {RANKED_BY.upper()} on the sentences that score it,"
            " so its score is likely too high. Give the sweep a dev treebank to avoid that."
        )
    return notes + [
        f'In the trees of "{row["line"]}", most words hang under one token, so its score says'
        " little about syntax."
        for row in rows
        if row["degenerate"] and row["kind"] != "control"
    ]


def _terminal_name(row: Mapping[str, Any]) -> str:
    return f"  control: {control_name(row)}" if row["kind"] == "control" else row["line"]


def sweep_summary(table: pd.DataFrame) -> str:
    """All that the terminal says of a sweep."""
    paragraphs = []
    for _, part in readable(table).groupby("treebank", sort=False):
        rows = ranking(part)
        columns = {"system": [*map(_terminal_name, rows)], "best at": [*map(place, rows)]}
        for metric in SHOWN:
            bounds = ((row[metric + end] for end in ("", "_low", "_high")) for row in rows)
            columns[metric.upper()] = [wording.interval_text(*values) for values in bounds]
        scores = format_table(pd.DataFrame(columns), "text").rstrip()
        notes = ["Percentages, with 95% intervals.", *cautions(rows)]
        paragraphs += [printable(answer(rows)), scores, "\n".join(map(printable, notes))]
    return "\n\n".join(paragraphs)
