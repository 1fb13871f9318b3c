"""The command for a table of one's own sentences."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs
from .options import ProbeOptions, RunnerOptions, command


@dataclass
class SeveralModels(ProbeOptions):
    model: Annotated[
        list[str] | None, Option(help="A hub name or a folder; repeatable. Default: by language.")
    ] = None  # type: ignore[assignment]
    lang: Annotated[str | None, Option(help="The sentences' language. Default: xx.")] = None


@command
def stimuli(
    table: Annotated[
        Path,
        Argument(help="A CSV, TSV or xlsx file; or agreement, garden-paths or pp-attachment."),
    ],
    *,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the results.")],
    sheet: Annotated[str | None, Option(help="The worksheet, if several hold stimuli.")] = None,
    encoding: Annotated[str, Option(help="Of a CSV or TSV file, as cp1252 or utf-16.")] = "utf-8",
    options: SeveralModels,
    where: RunnerOptions,
) -> None:
    """For each sentence, ask whether the target word gets the expected head, and how surely."""
    from ..evaluation.tables import format_table
    from ..studies import stimuli as study

    check_outputs([output / name for name in study.FILES], options.files)
    results = study.stimuli(
        table,
        output,
        lang=options.lang,
        sheet=sheet,
        encoding=encoding,
        runner=where.runner(),
        **options.keywords(),
    )
    print(f"Percentages, with 95% intervals over items.\n\n{format_table(results.table, 'text')}")
    print(f"Items, contrasts and the figure: {printable(str(output))}")
