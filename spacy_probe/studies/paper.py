"""Tables and figures that are ready for a paper, from a sweep or from several runs."""

from collections.abc import Sequence

import pandas as pd

from ..common.files import StrPath
from ..common.results import json_kind, write_results
from ..errors import ProbeError, require_choice
from ..evaluation.storage import to_json
from ..evaluation.wording import METRIC_NAMES
from ..report.charts import Chart, curves
from .paper_rows import Sources, score_rows
from .paper_table import compact_table

FORMAT_VERSION = 1
PAPER = json_kind("tables and figures for a paper", "paper.json", "format_version", "treebanks")
USUAL_METRICS = ("uas", "uuas")


def paper_table(
    sources: Sources, metric: str = "uas", by: str | None = None, format: str = "tex"
) -> str:
    """A table of models by "method", or of treebanks by model for "language".

    `sources` are sweep folders, sweep tables, run folders or Runs. `by` is by default "language"
    if there are several treebanks. `format` is "tex", "md" or "csv".
    """
    rows = _rows(sources, [metric])
    return compact_table(rows, metric, by or _layouts(rows)[-1], format)


def paper_figure(sources: Sources, metric: str = "uas") -> Chart:
    """Scores by relative depth: a plot per treebank, and a curve per model and method."""
    if (figure := _figure(_rows(sources, [metric]), metric)) is None:
        raise ProbeError(
            "A curve needs a sweep over layers, or runs of a method at several layers."
        )
    return figure


def write_paper(
    sources: Sources, folder: StrPath, metrics: Sequence[str] = USUAL_METRICS
) -> list[str]:
    """Write every table and figure that the sources allow, and return the files' names."""
    files = paper_files(sources, metrics, folder="")
    write_results(folder, PAPER, files)
    return [name for name in files if name != PAPER.marker]


def paper_files(
    sources: Sources, metrics: Sequence[str] = USUAL_METRICS, folder: str = "paper/"
) -> dict[str, str | bytes]:
    rows = _rows(sources, metrics)
    record = {"format_version": FORMAT_VERSION, "treebanks": [*rows["treebank"].unique()]}
    files: dict[str, str | bytes] = {PAPER.marker: to_json(record)}
    for metric in metrics:
        for by in _layouts(rows):
            for format in ("tex", "md", "csv"):
                files[f"{metric}-by-{by}.{format}"] = compact_table(rows, metric, by, format)
        if (figure := _figure(rows, metric)) is not None:
            files[f"{metric}-by-depth.pdf"] = figure.pdf()
            files[f"{metric}-by-depth.svg"] = figure.svg()
    return {folder + name: content for name, content in files.items()}


def _rows(sources: Sources, metrics: Sequence[str]) -> pd.DataFrame:
    rows = score_rows(sources)
    for metric in metrics:
        require_choice("metric", metric, [name for name in METRIC_NAMES if name in rows])
    return rows


def _layouts(rows: pd.DataFrame) -> list[str]:
    return ["method", *["language"] * (rows["treebank"].nunique() > 1)]


def _figure(rows: pd.DataFrame, metric: str) -> Chart | None:
    rows = rows[rows["head"].isna()]
    if not (rows.groupby(["treebank", "line"])["depth"].nunique() > 1).any():
        return None
    name = METRIC_NAMES[metric]
    return curves(
        rows, "depth", metric, line="line", panel="treebank", x_label="Relative depth", y_label=name
    )
