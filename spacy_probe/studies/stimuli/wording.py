"""Summaries as tables for reading."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ...evaluation.wording import p_text
from ...methods.pushing import KINDS

IN_BITS = ("surprisal", "effect", "margin")
HEADINGS = {
    "correct": "expected head chosen",
    "linked": "linked to expected",
    "expected_probability": "P(expected)",
    "distractor_probability": "P(distractor)",
    "expected_link_probability": "P(link to expected)",
    "distractor_link_probability": "P(link to distractor)",
    "preference": "P(expected) - P(distractor)",
    "link_preference": "P(link to expected) - P(link to distractor)",
    "surprisal": "surprisal (bits)",
}


def estimate_text(measure: str, value: float, low: float, high: float) -> str:
    """Bits, or else percent. One item has no interval."""
    numbers = [
        f"{number:z.2f}" if measure in IN_BITS else f"{100 * number:z.1f}"
        for number in (value, low, high)
    ]
    return numbers[0] if pd.isna(low) else "{} ({}, {})".format(*numbers)


def system_name(name: str, kind: str) -> str:
    return f"control: {name}" if kind == "control" else name


def condition_table(summary: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """A row per condition and system, and a column for each of these measures that there is."""
    shown = summary[(summary["kind"] != "gain") & summary["measure"].isin(headings)]
    rows = []
    for condition, part in shown.groupby("condition", sort=False):
        for (name, kind), own in part.groupby(["model", "kind"], sort=False):
            cells = {row.measure: mean_text(row) for row in own.itertuples()}
            labels = {"condition": condition, "model": system_name(name, kind)}
            rows.append(labels | {"items": own["items"].max()} | cells)
    table = pd.DataFrame(rows)
    columns = ["condition", "model", "items", *(name for name in headings if name in table)]
    return table[columns].fillna("").rename(columns=headings)


def mean_text(row: Any) -> str:
    return estimate_text(row.measure, row.mean, row.low, row.high)


def contrast_table(contrasts: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """The models' contrasts in these measures, and what is left of each beyond a control."""
    shown = contrasts[(contrasts["kind"] != "control") & contrasts["measure"].isin(headings)]
    rows: Sequence[Any] = [*shown.itertuples()]
    return pd.DataFrame(
        {
            "contrast": [f"{row.condition} minus {row.against}" for row in rows],
            "model": [row.model for row in rows],
            "measure": [headings[row.measure] for row in rows],
            "difference": [estimate_text(r.measure, r.difference, r.low, r.high) for r in rows],
            "Holm": [p_text(row.p_holm) for row in rows],
        }
    )


def steering_table(
    summary: pd.DataFrame, tests: pd.DataFrame, probes: pd.DataFrame
) -> pd.DataFrame:
    """A row per model, condition and layer."""
    keys = ["model", "condition", "layer"]
    p_values = tests.set_index([*keys, "against"])["p_holm"].to_dict()
    accuracy = probes[probes["kind"] == "model"].set_index(["model", "layer"])["accuracy"].to_dict()
    rows = {}
    for key, own in summary.groupby(keys, sort=False):
        found = {(row.kind, row.measure): row for row in own.itertuples()}
        row = dict(zip(keys, key, strict=True))
        if accuracy:
            row["probe's accuracy"] = f"{100 * accuracy[row['model'], row['layer']]:.1f}"
        row["reading changed"] = f"{found[KINDS[0], 'reading_changed'].mean:.0%}"
        row[KINDS[0]] = mean_text(found[KINDS[0], "effect"])
        for kind in KINDS[1:]:
            p_value = p_values[*key, kind]
            test = "" if pd.isna(p_value) else f", {p_text(p_value)}"
            row[kind] = mean_text(found[kind, "effect"]) + test
        rows[key] = row
    models, conditions = ([*dict.fromkeys(summary[key])] for key in keys[:2])
    order = sorted(rows, key=lambda key: (models.index(key[0]), conditions.index(key[1]), key[2]))
    return pd.DataFrame([rows[key] for key in order])
