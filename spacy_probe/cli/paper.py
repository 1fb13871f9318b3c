"""The command that makes tables and figures for a paper."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.escaping import printable
from .options import command


@command
def paper(
    results: Annotated[list[Path], Argument(help="Folders of sweeps or of finished runs.")],
    *,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the tables and figures.")],
    metric: Annotated[
        list[str] | None,
        Option(help="Repeatable. Default: uas, uuas, and las and upos if any. Also ned and root."),
    ] = None,
) -> None:
    """Write compact tables (LaTeX, Markdown, CSV) and curves by depth (PDF, SVG)."""
    from ..studies.paper import write_paper

    for name in write_paper(results, output, metric):
        print(printable(str(output / name)))
