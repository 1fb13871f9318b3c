"""Which tables and figures some results allow, and a folder of them."""

from collections.abc import Iterable, Sequence
from itertools import product

from ...common.files import StrPath
from ...common.results import json_kind, to_json, write_results
from ...errors import ProbeError, require_choice
from ...evaluation import wording
from ...evaluation.results import Names, Result, grouped, last_step, metrics_of
from ...evaluation.results.ranking import curve_of
from ...evaluation.scoring.metrics import SCORES
from ...evaluation.tables import FORMATS
from ...report.charts import Chart, curves
from ...report.sweep.plots import points
from ..citing import CITING_FILES, citing_files, result_claims
from .sources import Sources, gathered
from .table import LAYOUTS, compact_table

FORMAT_VERSION = 2
_ENDINGS = [*map(".".join, product(LAYOUTS, FORMATS)), "depth.pdf", "depth.svg"]


def _file_names(metrics: Iterable[str]) -> list[str]:
    return [f"{metric}-by-{ending}" for metric, ending in product(metrics, _ENDINGS)]


PAPER_FILES = (*_file_names(wording.METRIC_NAMES), *CITING_FILES)
PAPER = json_kind(
    "tables and figures for a paper",
    "paper.json",
    "format_version",
    "treebanks",
    first_files=lambda record: _file_names(SCORES),
)


def paper_table(
    sources: Sources, metric: str = "uas", by: str | None = None, format: str = "tex"
) -> str:
    """A table of models by "method", or of treebanks by model for "language".

    `sources` are sweep folders, sweep tables, run folders or Runs. `by` is by default "language"
    if there are several treebanks. `format` is "tex", "md" or "csv".
    """
    results = _with(metric, gathered(sources))
    return compact_table(results, metric, by or _layouts(results)[-1], format)


def paper_figure(sources: Sources, metric: str = "uas") -> Chart:
    """Scores by relative depth: a plot per treebank, and a curve per model and method."""
    if (figure := _figure(_with(metric, gathered(sources)), metric)) is None:
        raise ProbeError(
            "A curve needs a sweep over layers, or runs of a method at several layers."
        )
    return figure


def write_paper(
    sources: Sources, folder: StrPath, metrics: Sequence[str] | None = None
) -> list[str]:
    """Write every table and figure that the sources allow, and return the files' names.

    `metrics` are by default UAS and UUAS, and LAS and UPOS if any result has them.
    """
    files = paper_files(gathered(sources), metrics)
    write_results(folder, PAPER, files)
    return [name for name in files if name != PAPER.marker]


def paper_files(
    results: Sequence[Result], metrics: Sequence[str] | None = None
) -> dict[str, str | bytes]:
    treebanks = [*dict.fromkeys(map(Names(results).treebank, results))]
    record = {"format_version": FORMAT_VERSION, "treebanks": treebanks}
    files: dict[str, str | bytes] = {PAPER.marker: to_json(record)}
    for metric in metrics or wording.main_metrics(metrics_of(results)):
        own = _with(metric, results)
        for by, format in product(_layouts(own), FORMATS):
            files[f"{metric}-by-{by}.{format}"] = compact_table(own, metric, by, format)
        if (figure := _figure(own, metric)) is not None:
            files[f"{metric}-by-depth.pdf"] = figure.pdf()
            files[f"{metric}-by-depth.svg"] = figure.svg()
    return files | citing_files(result_claims(results))


def _with(metric: str, results: Sequence[Result]) -> list[Result]:
    """The results that have the metric. Of a series of checkpoints, the last step's."""
    require_choice("metric", metric, metrics_of(results))
    return [result for result in last_step(results) if metric in result.scores]


def _layouts(results: Sequence[Result]) -> list[str]:
    return ["method", *["language"] * (len({result.data for result in results}) > 1)]


def _figure(results: Sequence[Result], metric: str) -> Chart | None:
    results = [result for result in results if result.system.head is None]
    lines = grouped(results, lambda result: (result.data, curve_of(result))).values()
    if not any(len({point.system.depth for point in line} - {None}) > 1 for line in lines):
        return None
    return curves(
        points(results, Names(results), metric),
        "depth",
        metric,
        line="line",
        panel="treebank",
        x_label="Relative depth",
        y_label=wording.METRIC_NAMES[metric],
    )
