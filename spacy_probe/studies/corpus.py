"""One run from start to finish: a treebank in, a `Run` out, and that run as a folder."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..common.files import StrPath
from ..common.results import check_results, write_results
from ..compute.runner import Runner
from ..errors import ProbeError
from ..evaluation.predictions import predicted_parses, predicted_supervision
from ..evaluation.probing import evaluate_probe
from ..evaluation.results import run_results
from ..evaluation.run import Run, describe_data, gold_sentences, require_same_words
from ..evaluation.scoring import Scoring
from ..evaluation.storage import REPORT, RUN, RUN_FILES, TABLE_FILES, Tables, run_files, run_tables
from ..pipeline.docs import docs_treebank
from ..probe import Probe
from ..treebank import Treebank, read_treebank
from ..treebank.languages import language_code
from ..treebank.writer import SEEN_IN_FIT
from .citing import CITING_FILES, citing_files, result_claims

Trees = StrPath | Treebank | Doc | Iterable[Doc]


def evaluate(
    gold: Trees,
    *,
    lang: str | None = None,
    limit: int | None = None,
    every: int = 1,
    random_weights: bool = False,
    unseen: bool = False,
    runner: Runner | None = None,
    **options: Any,
) -> Run:
    """Induce trees for a treebank, or for Docs with gold. `options` are those of `Probe.of`."""
    treebank = _treebank(gold, "gold").sample(limit, every)
    treebank = replace(treebank, lang=language_code(lang) if lang else treebank.lang)
    probe = Probe.of(treebank.lang, runner, **options)
    return evaluate_probe(probe, treebank, random_weights, unseen)


def score(
    gold: Trees,
    predicted: Trees,
    scoring: Scoring | None = None,
    limit: int | None = None,
    every: int = 1,
    *,
    heads: str | None = None,
) -> Run:
    """Set any parser's output beside gold. It holds all of gold, or just the sample.

    For Docs, `heads` is a probe's name or "parser": by default the last probe, else the parser.
    """
    scoring = scoring or Scoring()
    whole = _treebank(gold, "gold")
    treebank = whole.sample(limit, every)
    sentences = gold_sentences(treebank, scoring)
    output = _treebank(predicted, heads, allow_cycles=True)
    if len(output.sentences) == len(whole.sentences):
        output = output.sample(limit, every)
    require_same_words(sentences, output.require_heads("predicted").sentences)
    if any(SEEN_IN_FIT in sentence.comments for sentence in output.sentences):
        raise ProbeError(
            f"{output.path} comes from a probe that was fitted to the gold trees of some of these"
            " sentences, so its score would mean nothing. Score other sentences."
        )
    return Run(
        name=heads or Path(output.path).name,
        sentences=sentences,
        parses=predicted_parses(output.sentences),
        scoring=scoring,
        supervision=predicted_supervision(output.sentences),
        record={"predictions": {"path": output.path, "md5": output.md5}, **describe_data(treebank)},
    )


def check_run_folder(folder: StrPath, *inputs: StrPath | None) -> None:
    """Refuse, before the work, a folder that cannot take a run."""
    check_results(folder, RUN, [*RUN_FILES, *TABLE_FILES, *CITING_FILES], inputs)


def save_run(run: Run, folder: StrPath) -> Tables:
    """Write the run, its tables and its report. A failure leaves the folder as it was."""
    from ..report import report_html

    check_run_folder(folder, *(run.record.get(k, {}).get("path") for k in ("data", "predictions")))
    tables = run_tables(run)
    version = run.record.get("versions", {}).get("spacy-probe", "")
    files = run_files(run, tables) | citing_files(result_claims(run_results(run)), version)
    write_results(folder, RUN, files | {REPORT: report_html([run], [tables])})
    return tables


def _treebank(corpus: Trees, heads: str | None, allow_cycles: bool = False) -> Treebank:
    if isinstance(corpus, Treebank):
        return corpus
    if isinstance(corpus, str | PathLike):
        return read_treebank(corpus, allow_cycles=allow_cycles)
    return docs_treebank([corpus] if isinstance(corpus, Doc) else corpus, heads)
