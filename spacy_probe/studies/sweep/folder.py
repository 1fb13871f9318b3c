"""A sweep's folder. docs/formats.md describes it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...common.files import StrPath
from ...common.results import check_results, json_kind, to_json, write_results
from ...evaluation.results import Result, to_frame
from ...evaluation.results.frame import FOR_PROGRAMS
from ...evaluation.tables import format_table
from ...report import sweep_html
from ..citing import CITING_FILES, citing_files, result_claims
from ..paper.output import PAPER, PAPER_FILES, paper_files
from ..paper.sources import SWEEP_RECORD, SWEEP_TABLE, SWEEP_VERSION
from .plan import Plan

_ALWAYS = (SWEEP_TABLE, "sweep.md", "sweep.tex", "report.html")
_DEV, _BY_RELATION, _PAPER = "dev.csv", "by_relation.csv", "paper"
_KEYS = "treebank sentences model step method kind control_of layer depth head decoder"


def _file_names(plan: Mapping[str, Any]) -> list[str]:
    is_series = bool(plan.get("checkpoints") or plan.get("revisions"))
    return [*_ALWAYS, *[_DEV] * bool(plan.get("dev")), *[_BY_RELATION] * is_series]


SWEEP = json_kind(
    "a sweep",
    SWEEP_RECORD,
    "format_version",
    "sweep",
    "runs",
    first_files=lambda record: _file_names(record["sweep"]),
)


def check_sweep_folder(folder: StrPath, plan: Plan, config: StrPath | None) -> None:
    inputs = [*plan.treebanks, *plan.dev, *plan.self_train, *plan.gold_train, config]
    check_results(folder, SWEEP, [*_file_names(vars(plan)), *CITING_FILES], inputs)
    check_results(Path(folder, _PAPER), PAPER, PAPER_FILES, inputs)


def write_sweep(
    folder: StrPath, record: Mapping[str, Any], results: Sequence[Result], on_dev: Sequence[Result]
) -> None:
    table, paper = to_frame(results), paper_files(results)
    files: dict[str, str | bytes] = {
        SWEEP.marker: to_json({"format_version": SWEEP_VERSION, **record}),
        SWEEP_TABLE: format_table(table, "csv"),
        "sweep.md": format_table(table.drop(columns=[*FOR_PROGRAMS]), "md"),
        "sweep.tex": paper["uuas-by-method.tex"],
        "report.html": sweep_html(results),
        **citing_files(result_claims(results), record["runs"][0]["versions"]["spacy-probe"]),
    }
    if on_dev:
        files[_DEV] = format_table(to_frame(on_dev).drop(columns=[*FOR_PROGRAMS]), "csv")
    relations = pd.DataFrame(
        [
            (row, name, *own)
            for row, one in enumerate(results)
            for name, own in one.relations.items()
        ],
        columns=["row", "relation", "words", "uas"],
    )
    if len(relations):
        by_relation = table[_KEYS.split()].join(relations.set_index("row"), how="inner")
        files[_BY_RELATION] = format_table(by_relation, "csv")
    write_results(Path(folder, _PAPER), PAPER, paper)
    write_results(folder, SWEEP, files)
