"""A sweep's curves by layer and by training step, and its grids of attention heads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ...evaluation import wording
from ...evaluation.results import Estimate, Names, Result
from .. import charts

_RELATIONS_PLOTTED = 12
_NAMES = ["treebank", "model", "recipe", "line", "kind"]
_PLACES = {"step": "Int64", "layer": "Int64", "head": "Int64", "depth": float}


def points(results: Sequence[Result], names: Names, metric: str) -> pd.DataFrame:
    """The results that have this metric, in the columns that `charts.curves` reads."""
    own = [result for result in results if metric in result.scores]
    rows = [
        (
            *(name(one) for name in (names.treebank, names.model, names.recipe, names.line)),
            *(getattr(one.system, key) for key in ("kind", *_PLACES)),
            *one.scores[metric],
        )
        for one in own
    ]
    scores = [metric, f"{metric}_low", f"{metric}_high"]
    table = pd.DataFrame(rows, columns=[*_NAMES, *_PLACES, *scores]).astype(_PLACES)
    if all(metric in one.baselines for one in own):
        table[f"baseline_{metric}"] = [one.baselines[metric].score for one in own]
    return table


def layer_curves(results: Sequence[Result], names: Names, metric: str, top: float) -> list[str]:
    """All lines in one plot while colours can tell them apart, and else a plot for each model."""
    results = [result for result in results if result.system.head is None]
    rows, every = points(results, names, metric), points(results, names, "uas")
    if rows["layer"].isna().all():
        return []
    equally_deep = len({one.system.layers for one in results if one.system.layer is not None}) == 1
    x, x_label = (
        ("layer", "layer") if equally_deep else ("depth", "relative depth (layer / layers)")
    )
    crowded = every["line"].nunique() > len(charts.COLOURS)
    line = "recipe" if crowded or every["model"].nunique() == 1 else "line"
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
            names=every[line].tolist(),  # so that a line has one colour in all metrics
        ).svg()
        for part in parts
    ]


def step_curves(rows: pd.DataFrame, metric: str, top: float, panel: str | None = None) -> str:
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


def relation_curves(trained: Sequence[Result], names: Names) -> list[str]:
    """UAS during training, for each of the commonest relations."""
    sizes = {name: words for one in trained for name, (words, _) in one.relations.items()}
    plots = []
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_RELATIONS_PLOTTED]:
        own = [
            replace(one, scores={"uas": Estimate(*[one.relations[name][1]] * 3)}, baselines={})
            for one in trained
        ]
        title = f"{name} ({wording.counted(sizes[name], 'word')})"
        plots.append(
            step_curves(points(own, names, "uas").assign(title=title), "uas", 1.02, "title")
        )
    return plots


def head_grids(results: Sequence[Result], names: Names, metric: str) -> list[dict[str, Any]]:
    """For each line, its score in each layer (a row) and head (a column), on one scale."""
    rows = points(results, names, metric).dropna(subset="head")
    low, high = rows[metric].min(), rows[metric].max()
    grids = []
    for line, own in rows.groupby("line", sort=False):
        scores = own.pivot_table(index="layer", columns="head", values=metric)
        shades = ((scores - low) / (high - low or 1)).fillna(0)
        grids.append(
            {"line": line, "scores": scores, "shades": shades, "best": scores.max(axis=None)}
        )
    return grids
