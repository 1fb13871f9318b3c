"""The commands that score trees against gold."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..common.escaping import printable
from .options import (
    Config,
    FunctionHeads,
    Overrides,
    ProbeOptions,
    Protocol,
    RunnerOptions,
    Subset,
    command,
    parse_overrides,
)

if TYPE_CHECKING:
    from ..evaluation.run import Run

GoldFile = Annotated[Path, Argument(help="CoNLL-U: a file, a .gz, a folder, or - for stdin.")]
Folder = Annotated[
    Path | None, Option("--output", "-o", help="A folder for the run, its tables and report.")
]
_SAMPLE_TREEBANK = "en_sample.conllu"


@command
def evaluate(
    gold: GoldFile,
    *,
    output: Folder = None,
    options: ProbeOptions,
    function_heads: FunctionHeads = False,
    random_weights: Annotated[
        bool, Option("--random-weights", help="Also run the model untrained, as a control.")
    ] = False,
    unseen: Annotated[
        bool, Option("--unseen", help="Leave out sentences whose gold the probe was fitted to.")
    ] = False,
    sample: Subset,
    where: RunnerOptions,
) -> None:
    """Induce trees for a treebank, and score them beside the baselines."""
    from ..studies import corpus

    if output:
        corpus.check_run_folder(output, gold, *options.files)
    run = corpus.evaluate(
        gold,
        lang=options.lang,
        limit=sample.limit,
        every=sample.every,
        random_weights=random_weights,
        unseen=unseen,
        runner=where.runner(),
        **options.keywords(function_heads),
    )
    _finish(run, output)
    if gold.name == _SAMPLE_TREEBANK:
        print(
            "\nThis small sample is model-labelled, so it only shows that all works. To run PUD:\n"
            "  spacy project assets\n"
            "  spacy project run evaluate . --vars.treebank assets/en_pud-r2.9.conllu"
        )


@command
def score(
    gold: GoldFile,
    predicted: Annotated[Path, Argument(help="Any parser's CoNLL-U output for the same words.")],
    *,
    output: Folder = None,
    protocol: Protocol = None,
    config: Config = None,
    overrides: Overrides = None,
    function_heads: FunctionHeads = False,
    sample: Subset,
) -> None:
    """Score a parser's output beside the baselines. Loads no model."""
    from ..config.layering import layered_config, nested, require_known
    from ..evaluation.run import scoring_of
    from ..studies import corpus

    if output:
        corpus.check_run_folder(output, gold, predicted, config)
    given = nested(parse_overrides(overrides, function_heads))
    require_known(given.get("probe", {}), "score", ["scoring"])
    scoring = scoring_of(layered_config(protocol, config, given)["scoring"])
    _finish(corpus.score(gold, predicted, scoring, sample.limit, sample.every), output)


def _finish(run: "Run", output: Path | None) -> None:
    from ..evaluation.storage import REPORT
    from ..evaluation.summary import terminal_summary
    from ..studies.corpus import save_run

    print(terminal_summary(run, save_run(run, output) if output else None))
    if output:
        print(f"\nReport: {printable(str(output / REPORT))}")
