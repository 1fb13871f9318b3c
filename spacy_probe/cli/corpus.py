"""Commands that take one corpus."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs, write_file
from .options import (
    Config,
    FunctionHeads,
    Overrides,
    ProbeOptions,
    Protocol,
    RunnerOptions,
    Sample,
    command,
    parse_overrides,
)

if TYPE_CHECKING:
    from ..evaluation.run import Run

GoldFile = Annotated[Path, Argument(help="CoNLL-U: a file, a .gz, a folder, or - for stdin.")]
_SAMPLE_TREEBANK = "en_sample.conllu"


@command
def parse(
    source: Annotated[Path, Argument(metavar="INPUT", help="CoNLL-U or plain text; - for stdin.")],
    *,
    output: Annotated[Path, Option("--output", "-o", help="Default: stdout.")] = Path("-"),
    options: ProbeOptions,
    sample: Sample,
    where: RunnerOptions,
) -> None:
    """Write CoNLL-U with induced heads in HEAD."""
    from ..treebank import to_conllu
    from ..treebank.text import read_conllu_or_text

    check_outputs([output], [source])
    treebank = read_conllu_or_text(source, options.lang).sample(sample.limit, sample.every)
    settings = options.settings(options.lang or treebank.lang)
    write_file(output, to_conllu(where.runner().parse(treebank, settings)))


@command
def evaluate(
    gold: GoldFile,
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder for the run, its tables and report.")
    ] = None,
    options: ProbeOptions,
    function_heads: FunctionHeads = False,
    random_weights: Annotated[
        bool, Option("--random-weights", help="Also run the model untrained, as a control.")
    ] = False,
    sample: Sample,
    where: RunnerOptions,
) -> None:
    """Induce trees for a treebank, and score them beside the baselines."""
    from ..evaluation.storage import check_folder
    from ..treebank import read_treebank

    if output:
        check_folder(output, gold)
    treebank = read_treebank(gold).sample(sample.limit, sample.every)
    treebank = replace(treebank, lang=options.lang or treebank.lang)
    settings = options.settings(treebank.lang, function_heads)
    _finish(where.runner().evaluate(treebank, settings, random_weights), output)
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
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder for tables and a report.")
    ] = None,
    protocol: Protocol = None,
    config: Config = None,
    overrides: Overrides = None,
    function_heads: FunctionHeads = False,
    sample: Sample,
) -> None:
    """Score a parser's output beside the baselines. Loads no model."""
    from ..config.layering import layered_config, nested, require_known, scoring_of
    from ..evaluation import run

    given = nested(parse_overrides(overrides, function_heads))
    require_known(given.get("probe", {}), "score", ["scoring"])
    scoring = scoring_of(layered_config(protocol, config, given))
    _finish(run.score(gold, predicted, scoring, sample.limit, sample.every), output)


@command
def convert(
    gold: GoldFile,
    output: Annotated[Path, Argument(help="A .spacy file, or a .conllu file.")],
    *,
    function_heads: FunctionHeads = False,
    sample: Sample,
) -> None:
    """Convert CoNLL-U to spaCy's DocBin, with a Doc per sentence."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..pipeline.docs import sentence_doc
    from ..treebank import promote_function_words, read_treebank, to_conllu

    check_outputs([output], [gold])
    sentences = read_treebank(gold).sample(sample.limit, sample.every).sentences
    if function_heads:
        sentences = [*map(promote_function_words, sentences)]
    if output.suffix.lower() == ".conllu" or str(output) == "-":
        write_file(output, to_conllu(sentences))
    else:
        vocab = Vocab()
        docs = (sentence_doc(sentence, vocab) for sentence in sentences)
        write_file(output, DocBin(docs=docs, store_user_data=True).to_bytes())


def _finish(run: "Run", output: Path | None) -> None:
    from ..evaluation import analysis
    from ..evaluation.storage import REPORT, save_run
    from ..evaluation.tables import format_table, headline, verdicts

    if output:
        tables = save_run(run, output)
    else:
        tables = {"scores": analysis.scores(run), "significance": analysis.significance(run)}
    print(f"{printable(run.label)}: {len(run.sentences)} sentences, {len(run.gold.id)} words")
    print("Percentages, with 95% intervals. An oracle reads gold.\n")
    print(format_table(headline(tables["scores"]), "text"))
    print(*verdicts(tables["significance"]), sep="\n")
    if output:
        print(f"\nReport: {printable(str(output / REPORT))}")
