"""The commands that ask what a model predicts, and those for a table of one's own sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs, write_file
from ..errors import ProbeError
from .options import Lines, ProbeOptions, RunnerOptions, WordMode, command

_FORMATS = "A CSV, TSV, xlsx or JSONL file, or a folder of them"
Stimuli = Annotated[
    Path, Argument(help=f"{_FORMATS}; or agreement, garden-paths or pp-attachment.")
]
Folder = Annotated[Path, Option("--output", "-o", help="A folder for the results.")]


@dataclass
class SeveralModels(ProbeOptions):
    model: Annotated[
        list[str] | None, Option(help="A hub name or a folder; repeatable. Default: by language.")
    ] = None  # type: ignore[assignment]
    lang: Annotated[str | None, Option(help="The sentences' language. Default: xx.")] = None


@dataclass
class TableOptions:
    words: Annotated[
        str | None, Option(help="auto, or spaces: a word is what stands between spaces.")
    ] = None
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=COLUMN", help="As sentence=text or target=critical-1; repeatable."),
    ] = None
    only: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep these rows; repeatable.")
    ] = None
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A factor; repeatable. Default: condition.")
    ] = None
    contrast: Annotated[
        list[str] | None, Option(metavar="'A vs B'", help="A planned contrast; repeatable.")
    ] = None
    sheet: Annotated[str | None, Option(help="The worksheet, if several hold stimuli.")] = None
    encoding: Annotated[str, Option(help="Of a CSV or TSV file, as cp1252 or utf-16.")] = "utf-8"

    def keywords(self) -> dict[str, Any]:
        contrasts = [text.split(" vs ") for text in self.contrast or ()]
        if faulty := [" vs ".join(pair) for pair in contrasts if len(pair) != 2]:
            raise ProbeError(f"--contrast takes 'A vs B', not {faulty[0]!r}.")
        return {
            "words": self.words,
            "columns": _by_key("--column takes ROLE=COLUMN", self.column),
            "only": _by_key("--only takes COLUMN=VALUE", self.only),
            "by": self.by or (),
            "contrasts": contrasts,
            "sheet": self.sheet,
            "encoding": self.encoding,
        }


def _by_key(rule: str, settings: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise ProbeError(f"{rule}, not {setting!r}.")
        values.setdefault(key.strip(), []).append(value.strip())
    return values


@command
def stimuli(
    table: Stimuli,
    *,
    output: Folder,
    layout: TableOptions,
    options: SeveralModels,
    where: RunnerOptions,
) -> None:
    """For each sentence, find the target's head and the critical word's surprisal."""
    from ..studies.stimuli import heads

    _run(heads.stimuli, heads.StimuliResults, table, output, layout, options, where)


@command
def pairs(
    table: Annotated[Path, Argument(help=f"{_FORMATS}, with columns good and bad; or BLiMP's.")],
    *,
    output: Folder,
    layout: TableOptions,
    options: SeveralModels,
    where: RunnerOptions,
) -> None:
    """For each minimal pair, ask which sentence the model finds likelier."""
    from ..studies.stimuli import pairs as study

    _run(study.pairs, study.PairResults, table, output, layout, options, where)


@command
def steer(
    table: Stimuli,
    more: Annotated[
        list[Path] | None, Argument(metavar="TREEBANK", help="Further files after --train.")
    ] = None,
    *,
    train: Annotated[
        list[Path], Option(help="CoNLL-U or text to fit each layer's probe to; one or several.")
    ],
    output: Folder,
    gold: Annotated[bool, Option("--gold", help="Fit the probes to the gold trees.")] = False,
    layer: Annotated[list[int] | None, Option(help="Repeatable. Default: every layer.")] = None,
    foil: Annotated[str | None, Option(help="The foil of every row, such as a comma.")] = None,
    size: Annotated[float, Option(help="The least push, as a share of the states' norm.")] = 0.2,
    max_words: Annotated[int, Option(help="The most words to fit to.")] = 10_000,
    seed: Annotated[int, Option(help="Of the fits, and of the random push.")] = 0,
    layout: TableOptions,
    options: SeveralModels,
    where: RunnerOptions,
) -> None:
    """Push each layer until its probe reads another head, and see if the prediction follows."""
    from ..studies.stimuli import steer as study

    own = {"train": [*train, *(more or ())], "gold": gold, "layers": layer, "foil": foil}
    own |= {"size": size, "max_words": max_words, "seed": seed}
    _run(study.steer, study.SteeringResults, table, output, layout, options, where, **own)


@command
def surprisal(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="Text or CoNLL-U: a file, a folder, or - for stdin.")
    ],
    *,
    output: Annotated[
        Path, Option("--output", "-o", help="A CSV file. Default: standard output.")
    ] = Path("-"),
    lines: Lines = "auto",
    words: WordMode = "auto",
    options: SeveralModels,
    where: RunnerOptions,
) -> None:
    """Write each word's surprisal, in bits."""
    from ..evaluation.tables import format_table
    from ..studies import surprisal as study

    check_outputs([output], [source, *options.files])
    reading: dict[str, Any] = {"lang": options.lang, "lines": lines, "words": words}
    table = study.surprisal(source, runner=where.runner(), **reading, **options.keywords())
    write_file(output, format_table(table, "csv"))


def _run(
    study: Callable[..., Any],
    results: Any,
    table: Path,
    output: Path,
    layout: TableOptions,
    options: SeveralModels,
    where: RunnerOptions,
    **own: Any,
) -> None:
    check_outputs([output / name for name in results.files()], options.files)
    shared = layout.keywords() | options.keywords()
    print(study(table, output, lang=options.lang, runner=where.runner(), **shared, **own))
    print(f"Items, tests and the figure: {printable(str(output))}")
