"""`fit`: from files of text or trees to a probe's folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.files import StrPath
from ..common.results import check_results, write_results
from ..compute.runner import Runner
from ..config.layering import require_known
from ..errors import ProbeError
from ..evaluation.wording import counted
from ..fitting import MAX_WORDS, Sample
from ..methods.fitted import Weights
from ..methods.fitted.weights import ARRAYS, FITTED, RECORD, SELF_TRAINED
from ..probe import FittedProbe, Probe
from ..probe.fitting import Start, fit_each_layer, fit_probe, start_folder
from ..treebank import Treebank
from ..treebank.inputs import read_each
from ..treebank.writer import is_finished, is_uncorrected

Input = StrPath | Treebank
Model = StrPath | Mapping[str, Any] | None

_RUNNER_OPTIONS = ("cache", "gpu_id", "verbose", "executor")


def fit(
    inputs: Input | Sequence[Input],
    output: StrPath | None = None,
    *,
    model: Model = None,
    lang: str | None = None,
    gold: bool = False,
    teacher: StrPath | None = None,
    start: Start = None,
    layers: Sequence[int] | None = None,
    hidden_layer: int = 0,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    lines: str = "auto",
    words: str = "auto",
    precision: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    runner: Runner | None = None,
    **where: Any,
) -> Weights:
    """Fit a probe and its controls to CoNLL-U or plain text, and write them to `output`.

    Only the words are read, unless `gold` asks for a supervised probe. `teacher` is another model
    with shipped weights, or a fitted probe's folder. `start` is a shipped probe's protocol, a
    folder or "none". `where` are a `Runner`'s options, such as `cache` and `gpu_id`.
    """
    runner, given, folder = _runner(runner, where), _each(inputs), start_folder(start)
    paths = [each.path if isinstance(each, Treebank) else each for each in given]
    paths += [Path(other, RECORD) for other in (teacher, folder) if other]
    if output is not None:
        check_results(output, FITTED, [ARRAYS], paths)
    if model is None and (folder or isinstance(start, Weights)):
        model = (start if isinstance(start, Weights) else Weights.load(str(folder))).model
    probe = _probe(model, precision, overrides, runner)
    weights = fit_probe(
        probe,
        _read(given, gold, runner, lang, lines, words),
        gold=gold,
        teacher=_teacher(teacher, runner, precision) if teacher else None,
        start=start,
        layers=layers,
        hidden_layer=hidden_layer,
        max_words=max_words,
        seed=seed,
    ).weights
    if output is not None:
        write_results(output, FITTED, weights.files(), paths)
    return weights


def fit_by_layer(
    inputs: Input | Sequence[Input],
    layers: Sequence[int] | None = None,
    *,
    model: Model = None,
    lang: str | None = None,
    gold: bool = False,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    lines: str = "auto",
    words: str = "auto",
    precision: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    runner: Runner | None = None,
    controls: bool = True,
) -> dict[int, FittedProbe]:
    """A probe for each layer, each from nothing. They share one pass and one teacher."""
    runner = runner or Runner()
    probe = _probe(model, precision, overrides, runner)
    treebanks = _read(_each(inputs), gold, runner, lang, lines, words)
    return fit_each_layer(probe, Sample.of(treebanks, max_words, seed, gold), layers, controls)


def _runner(runner: Runner | None, where: Mapping[str, Any]) -> Runner:
    own = [name for name in fit.__annotations__ if name not in ("where", "return")]
    require_known(where, "fit", [*own, *_RUNNER_OPTIONS])
    if runner and where.keys() - {"verbose"}:
        raise ProbeError(f"A runner has its own {' and '.join(where)}. Give one or the other.")
    return runner or Runner(**where)


def _probe(
    model: Model, precision: str | None, overrides: Mapping[str, Any] | None, runner: Runner
) -> Probe:
    for key in overrides or ():
        if not key.removeprefix("probe.").startswith(("model.", "token_budget")):
            raise ProbeError(f"A fit can set the model's settings and token_budget, not {key}.")
    return Probe.of(
        "xx", runner, protocol=SELF_TRAINED, model=model, precision=precision, overrides=overrides
    )


def _each(inputs: Input | Sequence[Input]) -> list[Input]:
    return [inputs] if isinstance(inputs, str | os.PathLike | Treebank) else list(inputs)


def _read(inputs: Sequence[Input], gold: bool, runner: Runner, *reading: Any) -> list[Treebank]:
    """A treebank for each file. `reading` is the language, and the modes of lines and words."""
    treebanks = []
    for source in inputs:
        if isinstance(source, Treebank):
            treebanks.append(source)
        else:
            treebanks += read_each(source, *reading, gold=gold)
    return _finished_trees(treebanks, runner) if gold else treebanks


def _finished_trees(treebanks: list[Treebank], runner: Runner) -> list[Treebank]:
    """A probe learns nothing from its own output, and much of that would drown the corrections."""
    sentences = [sentence for treebank in treebanks for sentence in treebank.sentences]
    uncorrected = sum(map(is_uncorrected, sentences))
    remedy = "One that was parsed right counts once you delete its `spacy_probe_unchecked` line."
    if uncorrected and not any(map(is_finished, sentences)):
        raise ProbeError(f"These trees are not gold, but our own uncorrected output. {remedy}")
    if uncorrected:
        runner.say(
            f"Left out {counted(uncorrected, 'sentence')} of our own uncorrected output. {remedy}"
        )
    if bare := sum(sentence.heads is None for sentence in sentences):
        runner.say(f"Left out {counted(bare, 'sentence')} in which not every word has a head.")
    return [replace(one, sentences=[*filter(is_finished, one.sentences)]) for one in treebanks]


def _teacher(name: StrPath, runner: Runner, precision: str | None) -> Probe:
    if Path(name, RECORD).exists():
        return Probe.of("xx", runner, fitted=name, precision=precision)
    return Probe.of("xx", runner, protocol=SELF_TRAINED, model=name, precision=precision)
