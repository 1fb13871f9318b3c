"""The page for a sweep: its answer, then curves by layer and by training step, and the heads."""

from typing import Any

import pandas as pd

from ..evaluation import wording
from ..evaluation.scoring import METRICS
from . import charts
from .parts import Cell, Row, Table, count, metric_title, render, score, share, table
from .sweep_answer import (
    RANKED_BY,
    SHOWN,
    answer,
    best_baseline,
    cautions,
    control_name,
    place,
    ranking,
)
from .sweep_table import KEYS, best_rows, last_step, readable

_RELATIONS_PLOTTED = 12


def sweep_html(table: pd.DataFrame, by_relation: pd.DataFrame | None = None) -> str:
    """`by_relation` has the table's key columns, and `relation`, `words` and `uas`."""
    scores = readable(table)
    relations = None if by_relation is None else _by_row(by_relation, table)
    top = min(1.02, 1.08 * scores.filter(regex="^(baseline_)?uu?as(_high)?$").max(axis=None)) or 1
    sections = []
    for treebank, part in scores.groupby("treebank", sort=False):
        rows, final = ranking(part), last_step(part)
        trained = best_rows(part.dropna(subset="step"), RANKED_BY)
        sections.append(
            {
                "treebank": treebank,
                "answer": answer(rows),
                "notes": cautions(rows),
                "ranking": _ranking_table(rows),
                "layers": _layer_curves(final[final["head"].isna()], top),
                "steps": [_step_curves(trained, metric, top) for metric in SHOWN if len(trained)],
                "relations": _relation_curves(trained, relations),
                "heads": _head_grids(final.dropna(subset="head")),
            }
        )
    return render("sweep.html", sections=sections, everything=_everything(scores))


def _ranking_table(rows: list[dict[str, Any]]) -> Table:
    lines = []
    for row in rows:
        name = Cell(row["line"])
        if row["kind"] == "control":
            meaning = wording.system_meaning(control_name(row), "control")
            name = Cell(
                f"control: {control_name(row)}",
                note=f"For {row['model']}, {row['control_of']}. {meaning}",
            )
        picked = "picked on these sentences" if row["picked_on_test"] else ""
        how = f"chosen on {row['chosen_on']}" if row["chosen_on"] else picked
        where = Cell(place(row), note=how if place(row) else "")
        lines.append(
            Row(
                [name, where, *(score(row, m, bar=True) for m in SHOWN)],
                row["kind"].replace("model", ""),
            )
        )
    rivals = [best_baseline(rows, metric) for metric in SHOWN]
    meanings = dict.fromkeys(
        wording.system_meaning(row.get(f"baseline_{m}_name", ""), "baseline")
        for row in rows
        for m in SHOWN
    )
    cells = [share(value, bar=True)._replace(note=name) for name, value in rivals]
    lines.append(
        Row([Cell("best baseline", note=" ".join(meanings).strip()), Cell(""), *cells], "baseline")
    )
    return table(["Model and method", "Best at", *map(metric_title, SHOWN)], lines)


def _layer_curves(rows: pd.DataFrame, top: float) -> list[str]:
    """All lines in one plot while colours can tell them apart, and else a plot for each model."""
    if rows["layer"].isna().all():
        return []
    crowded, one_model = rows["line"].nunique() > len(charts.COLOURS), rows["model"].nunique() == 1
    x, x_label = ("layer", "layer") if one_model else ("depth", "relative depth (layer / layers)")
    line = "recipe" if crowded or one_model else "line"
    parts = [part for _, part in rows.groupby("model", sort=False)] if crowded else [rows]
    return [
        charts.curves(
            part,
            x,
            metric,
            line=line,
            panel="model" if line == "recipe" else None,
            x_label=x_label,
            y_label=metric.upper(),
            top=top,
            names=rows[line].tolist(),
        ).svg()
        for metric in SHOWN
        for part in parts
    ]


def _step_curves(rows: pd.DataFrame, metric: str, top: float, panel: str | None = None) -> str:
    return charts.curves(
        rows,
        "step",
        metric,
        line="line",
        panel=panel,
        x_label="training step",
        y_label=metric.upper(),
        top=top,
    ).svg()


def _by_row(by_relation: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Indexed by the position, in the sweep's table, of the row that each entry breaks down."""
    keys = [key for key in KEYS if key in by_relation and table[key].notna().any()]
    positions = table[keys].assign(row=range(len(table)))
    return by_relation.merge(positions, on=keys).set_index("row")[["relation", "words", "uas"]]


def _relation_curves(trained: pd.DataFrame, relations: pd.DataFrame | None) -> list[str]:
    if relations is None:
        return []
    rows = trained[["line", "step", "kind"]].join(relations, how="inner")
    commonest = rows.groupby("relation")["words"].max().nlargest(_RELATIONS_PLOTTED)
    plots = []
    for relation, words in commonest.items():
        title = f"{relation} ({wording.counted(words, 'word')})"
        own = rows[rows["relation"] == relation].assign(title=title)
        plots.append(_step_curves(own, "uas", 1.02, "title"))
    return plots


def _head_grids(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """For each line, its score in each layer (a row) and head (a column), on one scale."""
    low, high = rows[RANKED_BY].min(), rows[RANKED_BY].max()
    grids = []
    for line, own in rows.groupby("line", sort=False):
        scores = own.pivot_table(index="layer", columns="head", values=RANKED_BY)
        shades = ((scores - low) / (high - low or 1)).fillna(0)
        grids.append(
            {"line": line, "scores": scores, "shades": shades, "best": scores.max(axis=None)}
        )
    return grids


def _everything(scores: pd.DataFrame) -> Table:
    places = [key for key in ("step", "layer", "head") if scores[key].notna().any()]
    rows = [
        Row(
            [
                Cell(row["line"], note=row["treebank"]),
                *(
                    Cell("", float("nan")) if pd.isna(row[key]) else count(row[key])
                    for key in places
                ),
                *(score(row, metric) for metric in METRICS),
            ],
            row["kind"].replace("model", ""),
        )
        for row in scores.to_dict("records")
    ]
    return table(["Model and method", *places, *map(metric_title, METRICS)], rows)
