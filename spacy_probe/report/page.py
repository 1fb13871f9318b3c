"""Putting tables, charts and the explorer together on a page."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..common.files import StrPath, write_file
from ..evaluation import analysis
from ..evaluation.analysis.headline import have_same_gold
from ..evaluation.run import Run, with_distinct_names
from ..evaluation.storage import Tables, run_tables
from ..evaluation.tables import cell_text, headline, verdicts
from . import charts
from .explorer import explorer_data

_CHARTED_BASELINES = ("fixed -1", "floating (oracle)")


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("spacy_probe.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell_text
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template(template).render(**values)


def write_report(runs: Run | Sequence[Run], path: StrPath) -> None:
    """One report for one run or several. Runs on the same gold are also tested in pairs."""
    runs = with_distinct_names([runs] if isinstance(runs, Run) else runs)
    write_file(path, report_html(runs, [run_tables(run) for run in runs]))


def report_html(runs: Sequence[Run], tables: Sequence[Tables]) -> str:
    sections = [_section(run, own) for run, own in zip(runs, tables, strict=True)]
    pairs = [
        pair for pair in combinations(sections, 2) if have_same_gold(*(s["run"] for s in pair))
    ]
    return _render(
        "report.html",
        sections=sections,
        comparisons=[
            line for a, b in pairs for line in verdicts(analysis.compare(a["run"], b["run"]))
        ],
        comparison_charts=[charts.scatter(a["accuracy"], b["accuracy"]).svg() for a, b in pairs],
        data=[explorer_data(run) for run in runs],
    )


def _section(run: Run, tables: Tables) -> dict[str, Any]:
    def pivot(table: pd.DataFrame, index: str, measure: str, systems: list[str]) -> pd.DataFrame:
        table = table[table["punctuation"] == "with"]
        wide = table.pivot(index=[index, "words"], columns="system", values=measure)
        return wide[systems].reset_index("words").reindex(table[index].unique())

    shown = [s.name for s in run.systems if s.kind != "baseline" or s.name in _CHARTED_BASELINES]
    relations = pivot(tables["by_relation"], "relation", "uas", shown)
    relations = relations.sort_values("words", ascending=False, kind="stable")
    merged = analysis.merged_relations(run, more_than=min(30, len(run.gold.id) // 100))
    accuracy = merged.pivot(index="relation", columns="system", values="accuracy")
    accuracy = accuracy.reindex(columns=shown)
    distance = tables["by_arc_length"].query("punctuation == 'with' and system in @shown")
    return {
        "run": run,
        "tables": tables,
        "headline": headline(tables["scores"]),
        "verdicts": verdicts(tables["significance"]),
        "relations": relations.reset_index(names="dep"),
        "accuracy": accuracy[run.model.name].rename(run.label),
        "scatters": [
            charts.scatter(accuracy[b], accuracy[shown[0]]).svg() for b in _CHARTED_BASELINES
        ],
        "distance_chart": charts.curves(
            distance,
            "arc_length",
            "uuas",
            line="system",
            x_label="length of the gold arc",
            y_label="UUAS",
        ).svg(),
        "breakdowns": {
            key.replace("_", " "): pivot(tables[f"by_{key}"], key, "uas", shown).reset_index()
            for key in ("arc_length", "direction", "sentence_length")
        },
    }


def sweep_html(table: pd.DataFrame) -> str:
    """Score-by-layer curves for each treebank, model and decoder, over the whole table."""
    panels = []
    for keys, part in table.groupby(["treebank", "model", "decoder"], sort=False):
        curves = [
            charts.curves(
                part, "layer", metric, line="method", x_label="layer", y_label=metric.upper()
            ).svg()
            for metric in ("uas", "uuas")
            if part["layer"].notna().any()
        ]
        panels.append((", ".join(keys), curves))
    return _render("sweep.html", panels=panels, table=table)
