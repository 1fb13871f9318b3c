"""Commands over several runs, or several decodings of one."""

from pathlib import Path
from typing import Annotated

from spacy.cli._util import import_code
from typer import Argument, Option

from ..common.escaping import printable
from .options import (
    Code,
    Model,
    Overrides,
    Precision,
    RunnerOptions,
    Subset,
    command,
    parse_overrides,
)

Folder = Annotated[Path, Option("--output", "-o", help="A folder for the results.")]
Format = Annotated[str, Option("--format", help="text, csv, md or tex.")]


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
    code: Code = None,
    where: RunnerOptions,
) -> None:
    """Score models x methods x layers x decoders x treebanks."""
    from ..report import sweep_summary
    from ..studies import sweep as study

    import_code(code)
    table = study.sweep(config, output, overrides=parse_overrides(overrides), runner=where.runner())
    print(sweep_summary(table))
    print(f"Report: {printable(str(output / 'report.html'))}")


@command
def replicate(
    assets: Annotated[Path, Argument(help="The folder that holds the PUD files.")],
    *,
    output: Folder,
    precision: Precision = None,
    model: Model = None,
    sample: Subset,
    where: RunnerOptions,
) -> None:
    """Reproduce both papers, and set their figures beside ours."""
    from ..evaluation.tables import format_table
    from ..studies import replication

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
