"""A run's scores by relation and by distance, beside its controls and two baselines."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..evaluation import analysis
from ..evaluation.run import Run
from ..evaluation.scoring.baselines import FLOATING
from ..treebank.sentence import main_relation
from . import charts
from .overview import Tables, system_title
from .parts import TableCell, address, count, points, share, system_shares, table

_GROUPINGS = {
    "arc_length": "Distance to the gold head",
    "direction": "Side of the gold head",
    "sentence_length": "Words in the sentence",
}


def relation_view(run: Run, tables: Tables, number: int, subtype_means: bool) -> dict[str, Any]:
    systems = _systems(run)
    model, *rivals = systems
    baseline = rivals[-2]
    scores = _by_system(tables["by_relation"], "relation", systems)
    labels = _label_cells(run, tables["by_relation"], number)
    rows = []
    for relation, row in scores.sort_values("words", ascending=False, kind="stable").iterrows():
        state = {"run": number, "dep": relation}
        rows.append(
            [
                TableCell(relation, link=address("sentences", **state)),
                count(row["words"]),
                count(
                    round(row["words"] * (1 - row[model])), address("sentences", **state, errors=1)
                ),
                *system_shares(row, systems),
                points(row[model] - row[baseline]),
                *labels.get(relation, []),
            ]
        )
    titles = [system_title(run, system) for system in systems]
    header = ["Relation", "Words", "Wrong heads", *titles, f"Gain on {titles[-2]}"]
    merged = _merged(run, scores, subtype_means)
    axis = {s: merged[s].rename(f"UAS of {system_title(run, s)}") for s in systems}
    return {
        "table": table(header + ["LAS", "Wrong relations"] * bool(labels), rows),
        "labelled": bool(labels),
        "accuracy": merged[model],
        "rarest": _rarest(run) + 1,
        "scatters": [charts.scatter(axis[rival], axis[model]).svg() for rival in rivals],
    }


def distance_view(run: Run, tables: Tables) -> dict[str, Any]:
    systems = _systems(run)
    titles = {system: system_title(run, system) for system in systems}
    arcs = tables["by_arc_length"].query("punctuation == 'with' and arc_length != 'root'")
    arcs = arcs[arcs["system"].isin([*systems])].replace({"system": titles})
    curves = [
        charts.curves(
            arcs,
            "arc_length",
            metric,
            line="system",
            x_label="words to the gold head",
            y_label=metric.upper(),
            top=1.02,
        ).svg()
        for metric in ("uas", "uuas")
        if len(arcs)
    ]
    groupings = []
    for key, title in _GROUPINGS.items():
        scores = _by_system(tables[f"by_{key}"], key, systems)
        rows = [
            [TableCell(name), count(row["words"]), *system_shares(row, systems)]
            for name, row in scores.iterrows()
        ]
        groupings.append(table([title, "Words", *titles.values()], rows))
    return {"curves": curves, "tables": groupings}


def _systems(run: Run) -> dict[str, str]:
    """The kinds of the model, its controls, the best baseline and the floating oracle, by name."""
    own = [system for system in run.systems if system.kind != "baseline"]
    oracle = [system for system in run.systems if system.key == FLOATING]
    return {system.name: system.kind for system in (*own, run.best_baseline("uas"), *oracle)}


def _label_cells(run: Run, by_relation: pd.DataFrame, number: int) -> dict[str, list[TableCell]]:
    """For each relation, its LAS and the words that miss only by their label. Empty with no LAS."""
    if "las" not in run.metrics:
        return {}
    own = by_relation[
        (by_relation["punctuation"] == "with") & (by_relation["system"] == run.model.name)
    ]
    cells = {}
    for row in own.itertuples():
        link = address("sentences", run=number, dep=row.relation, labels=1)
        cells[row.relation] = [
            share(row.las, bar=True),
            count(row.words * (row.uas - row.las), link),
        ]
    return cells


def _by_system(breakdown: pd.DataFrame, group: str, systems: Iterable[str]) -> pd.DataFrame:
    """A row per group: its `words`, and each system's UAS."""
    full = breakdown[breakdown["punctuation"] == "with"]
    wide = full.pivot(index=[group, "words"], columns="system", values="uas")
    return wide[[*systems]].reset_index("words").reindex(full[group].unique())


def _rarest(run: Run) -> int:
    """Relations with no more words than this are left out of the plots."""
    return min(30, len(run.gold.id) // 100)


def _merged(run: Run, scores: pd.DataFrame, subtype_means: bool) -> pd.DataFrame:
    """Each system's UAS by main relation, without the root."""
    systems = scores.columns.drop("words")
    if subtype_means:
        means = analysis.merged_relations(run, more_than=_rarest(run))
        wide = means.pivot(index="relation", columns="system", values="accuracy")
        return wide.reindex(columns=systems)
    scores = scores.drop(index="root", errors="ignore")
    words = scores["words"].groupby(main_relation).sum()
    hits = scores[systems].mul(scores["words"], axis=0).groupby(main_relation).sum()
    return hits.div(words, axis=0)[words > _rarest(run)]
