"""Commands over several runs, or several decodings of one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs
from ..errors import ProbeError
from .options import Model, Overrides, Precision, RunnerOptions, Sample, command, parse_overrides

Folder = Annotated[Path, Option("--output", "-o", help="A folder for the results.")]
Format = Annotated[str, Option("--format", help="text, csv, md or tex.")]


@command
def compare(
    runs: Annotated[list[Path], Argument(help="Folders of finished runs on the same gold.")],
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", help="An .html file for a report on all of them.")
    ] = None,
    table_format: Format = "text",
) -> None:
    """Test each pair of runs against each other."""
    from itertools import combinations

    import pandas as pd

    from ..evaluation import analysis
    from ..evaluation.run import with_distinct_names
    from ..evaluation.storage import RUN_FILES, load_run
    from ..evaluation.tables import format_table

    if len(runs) < 2:
        raise ProbeError("Give the folders of two runs or more.")
    check_outputs([output] if output else [], [run / name for run in runs for name in RUN_FILES])
    loaded = with_distinct_names([load_run(folder) for folder in runs])
    tests = pd.concat(analysis.compare(*pair) for pair in combinations(loaded, 2))
    print(format_table(tests, table_format), end="")
    if output:
        from ..report import write_report

        write_report(loaded, output)


@command
def audit(
    run: Annotated[Path, Argument(help="A finished run's folder.")], table_format: Format = "text"
) -> None:
    """Decode a run's matrices with and without the gold root and the released softmax."""
    from ..evaluation import analysis
    from ..evaluation.storage import load_run
    from ..evaluation.tables import format_table

    print(format_table(analysis.audit(load_run(run)), table_format), end="")


@command
def sweep(
    config: Annotated[Path, Argument(help="A config with a sweep section.")],
    *,
    output: Folder,
    overrides: Overrides = None,
    where: RunnerOptions,
) -> None:
    """Score models x methods x layers x decoders x treebanks."""
    from ..evaluation.tables import format_table
    from ..studies import sweep as study

    check_outputs([output / "sweep.json"], [config])
    table = study.sweep(config, output, overrides=parse_overrides(overrides), runner=where.runner())
    keys = ["treebank", "model", "method", "decoder"]
    best = table.sort_values("uuas", ascending=False, kind="stable").drop_duplicates(keys)
    shown = best.sort_index()[[*keys, "layer", "uas", "uuas", "baseline_uas", "baseline_uuas"]]
    print(f"Each method's best layer by UUAS:\n\n{format_table(shown, 'text')}")
    print(f"Report: {printable(str(output / 'report.html'))}")


@command
def replicate(
    assets: Annotated[Path, Argument(help="The folder that holds the PUD files.")],
    *,
    output: Folder,
    precision: Precision = None,
    model: Model = None,
    sample: Sample,
    where: RunnerOptions,
) -> None:
    """Reproduce both papers, and set their figures beside ours."""
    from ..evaluation.tables import format_table
    from ..studies import replication

    check_outputs([output / "summary.md"], [assets])
    table = replication.replicate(
        assets,
        output,
        precision=precision,
        model=model,
        limit=sample.limit,
        every=sample.every,
        runner=where.runner(),
    )
    print(format_table(table[table["source"].str.endswith(("Table 4.1", "text"))], "text"))
    print(f"All figures, and the audit: {printable(str(output / 'summary.md'))}")
