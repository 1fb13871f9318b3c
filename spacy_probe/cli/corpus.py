"""Commands that take one corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..common.escaping import printable
from ..common.files import check_outputs, write_file, write_parts
from .options import (
    Config,
    FunctionHeads,
    Lines,
    Overrides,
    ProbeOptions,
    Protocol,
    RunnerOptions,
    Sample,
    WordMode,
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
    confidence: Annotated[
        bool, Option("--confidence", help="Write each head's probability, and their mean.")
    ] = False,
    keep: Annotated[
        bool, Option("--keep", help="Pass on unchanged the sentences whose trees are finished.")
    ] = False,
    lines: Lines = "auto",
    words: WordMode = "auto",
    options: ProbeOptions,
    sample: Sample,
    where: RunnerOptions,
) -> None:
    """Write CoNLL-U with the probe's trees. The input may be of any size."""
    from ..studies.parsing import parse_stream
    from ..treebank import to_conllu
    from ..treebank.inputs import Input
    from ..treebank.reader import sampled

    check_outputs([output], [source, *options.files])
    given = Input(source, options.lang, lines, words)
    sentences = sampled(given.sentences(), sample.limit, sample.every)
    probe = options.probe(given.lang, where.runner())
    if sample.limit is None:
        given.check()
    chunks = parse_stream(probe, sentences, given.lang, confidence, keep)
    write_parts(output, map(to_conllu, chunks))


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
    unseen: Annotated[
        bool, Option("--unseen", help="Leave out sentences whose gold the probe was fitted to.")
    ] = False,
    sample: Sample,
    where: RunnerOptions,
) -> None:
    """Induce trees for a treebank, and score them beside the baselines."""
    from ..evaluation.probing import evaluate_probe
    from ..studies.corpus import check_run_folder
    from ..treebank import read_treebank

    if output:
        check_run_folder(output, gold, *options.files)
    treebank = read_treebank(gold, lang=options.lang).sample(sample.limit, sample.every)
    probe = options.probe(treebank.lang, where.runner(), function_heads)
    _finish(evaluate_probe(probe, treebank, random_weights, unseen), output)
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
    from ..config.layering import layered_config, nested, require_known
    from ..evaluation.run import scoring_of
    from ..studies import corpus

    if output:
        corpus.check_run_folder(output, gold, predicted, config)
    given = nested(parse_overrides(overrides, function_heads))
    require_known(given.get("probe", {}), "score", ["scoring"])
    scoring = scoring_of(layered_config(protocol, config, given)["scoring"])
    _finish(corpus.score(gold, predicted, scoring, sample.limit, sample.every), output)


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
    from ..treebank.sources import suffix

    check_outputs([output], [gold])
    sentences = read_treebank(gold, allow_masked=True).sample(sample.limit, sample.every).sentences
    if function_heads:
        sentences = [promote_function_words(one).without_empty_nodes() for one in sentences]
    if suffix(output) == ".conllu" or str(output) == "-":
        write_file(output, to_conllu(sentences))
    else:
        vocab = Vocab()
        docs = (sentence_doc(sentence, vocab) for sentence in sentences)
        write_file(output, DocBin(docs=docs, store_user_data=True).to_bytes())


def _finish(run: "Run", output: Path | None) -> None:
    from ..evaluation.storage import REPORT
    from ..evaluation.summary import terminal_summary
    from ..studies.corpus import save_run

    print(terminal_summary(run, save_run(run, output) if output else None))
    if output:
        print(f"\nReport: {printable(str(output / REPORT))}")
