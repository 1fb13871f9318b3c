"""The command that fits a probe."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.escaping import printable
from .options import (
    Lang,
    Lines,
    Overrides,
    Precision,
    RunnerOptions,
    WordMode,
    command,
    parse_overrides,
)


@command
def fit(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="CoNLL-U or plain text, a language each.")
    ],
    *,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the probe.")],
    model: Annotated[str | None, Option(help="A hub name or a folder. Default: XLM-R.")] = None,
    lang: Lang = None,
    gold: Annotated[
        bool, Option("--gold", help="Learn the inputs' trees, relations and word classes.")
    ] = False,
    teacher: Annotated[
        str | None, Option(help="Learn from another model's shipped weights, or a fitted folder.")
    ] = None,
    start: Annotated[
        str | None,
        Option(help="self-trained, supervised, a fitted folder, or none. Default: see the manual."),
    ] = None,
    layers: Annotated[
        list[int] | None, Option("--layer", help="Repeat to mix. Default: 5 to 8 of twelve.")
    ] = None,
    hidden_layer: Annotated[
        int, Option(help="With --gold: the width of a hidden layer. Default: a linear probe.")
    ] = 0,
    max_words: Annotated[int, Option(help="More text than this is sampled down.")] = 100_000,
    seed: Annotated[int, Option(help="Seeds the sample and the training.")] = 0,
    lines: Lines = "auto",
    words: WordMode = "auto",
    precision: Precision = None,
    overrides: Overrides = None,
    where: RunnerOptions,
) -> None:
    """Fit a probe to raw text or to gold trees, for use with --fitted."""
    from ..studies.fit import fit

    weights = fit(
        inputs,
        output,
        model=model,
        lang=lang,
        gold=gold,
        teacher=teacher,
        start=start,
        layers=layers,
        hidden_layer=hidden_layer,
        max_words=max_words,
        seed=seed,
        lines=lines,
        words=words,
        precision=precision,
        overrides=parse_overrides(overrides),
        runner=where.runner(),
    )
    count = sum(language["words"] for language in weights.record["data"])
    read = f"the gold trees of {count:,} words" if gold else f"{count:,} words of raw text"
    print(printable(f"Fitted a probe to {read}, and wrote it to {output}."))
