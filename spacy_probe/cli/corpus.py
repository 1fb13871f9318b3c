"""Commands that turn one corpus into another."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.files import check_outputs, write_file, write_parts
from .options import (
    FunctionHeads,
    Lines,
    ProbeOptions,
    RunnerOptions,
    Subset,
    WordMode,
    command,
)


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
    sample: Subset,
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
def convert(
    gold: Annotated[Path, Argument(help="CoNLL-U: a file, a .gz, a folder, or - for stdin.")],
    output: Annotated[Path, Argument(help="A .spacy file, or a .conllu file.")],
    *,
    function_heads: FunctionHeads = False,
    sample: Subset,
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
