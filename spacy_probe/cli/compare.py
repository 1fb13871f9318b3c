"""The command that sets runs against each other."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs
from ..errors import ProbeError, require_choice
from .options import command

if TYPE_CHECKING:
    from ..evaluation.run import Run


@command
def compare(
    runs: Annotated[list[Path], Argument(help="Folders of finished runs on the same gold.")],
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", help="An .html file for a report on all of them.")
    ] = None,
    table: Annotated[
        str | None, Option(help="Print one whole table: scores, relations or agreement.")
    ] = None,
    table_format: Annotated[str, Option("--format", help="text, csv, md or tex.")] = "text",
) -> None:
    """Test each pair of runs against each other: overall, by relation, and how far they agree."""
    from itertools import combinations

    import pandas as pd

    from ..evaluation import analysis
    from ..evaluation.run import with_distinct_names
    from ..evaluation.storage import RUN_FILES, load_run
    from ..evaluation.tables import format_table

    tables = {
        "scores": analysis.compare,
        "relations": analysis.compare_relations,
        "agreement": analysis.agreement,
    }
    require_choice("table", table or "scores", tables)
    if len(runs) < 2:
        raise ProbeError("Give the folders of two runs or more.")
    if output and str(output) != "-":  # so that a slip cannot replace a treebank with a report
        require_choice("extension for a report", output.suffix.lower(), (".html", ".htm"))
    check_outputs([output] if output else [], [run / name for run in runs for name in RUN_FILES])
    loaded = with_distinct_names([load_run(folder) for folder in runs])
    pairs = [*combinations(loaded, 2)]
    if table is None and table_format == "text":
        print("\n\n".join(_in_words(*pair) for pair in pairs))
    else:
        rows = pd.concat(
            tables[table or "scores"](first, second).assign(
                supervision=first.supervision.level, against_supervision=second.supervision.level
            )
            for first, second in pairs
        )
        print(format_table(rows, table_format, [*map(_supervision, loaded)]), end="")
    if output:
        from ..report import write_report

        write_report(loaded, output)


def _supervision(run: "Run") -> str:
    return f'Supervision of "{run.label}": {run.supervision.level}. {run.supervision.text}'


def _in_words(first: "Run", second: "Run") -> str:
    from ..evaluation import analysis
    from ..evaluation.summary import comparison_verdicts
    from ..evaluation.tables import format_table
    from ..evaluation.wording import SIGNIFICANT, interval_text, percent

    tests = analysis.compare(first, second)
    alike = analysis.agreement(first, second).query("punctuation == 'with'")
    shares = [f"{percent(row.agreement)}% of {row.measure}" for row in alike.itertuples()]
    relations = analysis.compare_relations(first, second)
    changed = relations[relations["p_holm"] < SIGNIFICANT]
    lines = [
        *comparison_verdicts(tests),
        *(_supervision(run) for run in (first, second)),
        *(f'"{run.label}": {warning}' for run in (first, second) for warning in run.warnings),
        f"They agree with each other on {', '.join(shares)}.",
        "",
        f"UAS differs on {len(changed)} of {len(relations)} relations, by Holm's correction.",
    ]
    if len(changed):
        gaps = zip(changed["difference"], changed["low"], changed["high"], strict=True)
        shown = changed[["relation", "words"]].assign(
            first=changed["score"].map(percent),
            second=changed["against_score"].map(percent),
            difference=[interval_text(*gap) for gap in gaps],
            p_holm=changed["p_holm"],
        )
        lines += format_table(shown, "text").splitlines()
    return "\n".join(map(printable, lines))
