"""The report on one run or several: its views, and the data for its sentences."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd

from ..common.files import StrPath, write_file
from ..evaluation.analysis.headline import have_same_gold
from ..evaluation.run import Run, with_distinct_names
from ..evaluation.storage import run_tables
from .breakdowns import distance_view, relation_view
from .comparison import comparison_view
from .explorer import explorer_data
from .overview import all_runs, summary_view
from .parts import render
from .shifts import shift_view


def write_report(runs: Run | Sequence[Run], path: StrPath) -> None:
    """One report for one run or several. Runs on the same gold are also tested in pairs."""
    runs = with_distinct_names([runs] if isinstance(runs, Run) else runs)
    write_file(path, report_html(runs, [run_tables(run) for run in runs]))


def report_html(
    runs: Sequence[Run], tables: Sequence[Mapping[str, pd.DataFrame]], subtype_means: bool = False
) -> str:
    """`subtype_means` plots each relation as the thesis did: its subtypes' unweighted mean."""
    numbered = dict(enumerate(runs, start=1))
    own = dict(enumerate(tables, start=1))
    pairs = [
        (a, b) for a, b in combinations(numbered, 2) if have_same_gold(runs[a - 1], runs[b - 1])
    ]
    sections = {
        number: {
            "summary": summary_view(run, own[number]),
            "relations": relation_view(run, own[number], number, subtype_means),
            "distance": distance_view(run, own[number]),
            "shifts": shift_view(own[number], number),
        }
        for number, run in numbered.items()
    }
    accuracy = {number: section["relations"]["accuracy"] for number, section in sections.items()}
    return render(
        "report.html",
        sections=sections,
        all_runs=all_runs(runs, tables) if len(runs) > 1 else None,
        comparisons=[comparison_view(numbered, accuracy, *pair) for pair in pairs],
        subtype_means=subtype_means,
        data=explorer_data(runs, pairs),
    )
