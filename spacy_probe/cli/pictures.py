"""Commands that draw."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.files import check_outputs
from ..errors import ProbeError
from .options import ProbeOptions, RunnerOptions, WordMode, command


@command
def render(
    text: Annotated[str | None, Argument(help="A text to parse and draw.")] = None,
    *,
    run: Annotated[Path | None, Option(help="Instead of a text: a finished run's folder.")] = None,
    sentence: Annotated[str | None, Option(help="The sent_id to draw from that run.")] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="A .svg, .pdf, .tex or .html file. Default: stdout.")
    ] = Path("-"),
    heatmap: Annotated[bool, Option("--heatmap", help="Draw the impact matrix.")] = False,
    words: WordMode = "auto",
    options: ProbeOptions,
    where: RunnerOptions,
) -> None:
    """Draw the tree or the heat map of a text, or of a sentence of a finished run."""
    from ..drawing.api import Markup, file_kind
    from ..drawing.view import NamedParse, View, run_view
    from ..evaluation.storage import RUN_FILES, load_run
    from ..treebank.languages import language_code
    from ..treebank.text import text_sentences

    file_kind(output, heatmap)
    check_outputs([output], [run / name for name in RUN_FILES] if run else options.files)
    if run and sentence and text is None:
        if options != ProbeOptions():
            raise ProbeError("A finished run has its model and method. Leave those options out.")
        finished = load_run(run)
        views = [run_view(finished, finished.index(sentence))]
    elif text and text.strip() and not (run or sentence):
        lang = language_code(options.lang or "xx")
        texts = [sentence.written for sentence in text_sentences(text, lang, words=words)]
        probe = options.probe(lang, where.runner())
        views = [
            View(written, NamedParse(probe.label, parse, probe.supervision))
            for written, parse in zip(texts, probe.parse(texts), strict=True)
        ]
    else:
        raise ProbeError("Give either a text, or both --run FOLDER and --sentence ID.")
    Markup.of(views, heatmap).save(output)
