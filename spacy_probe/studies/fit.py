"""`fit`: from files of text to a probe's folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.files import StrPath
from ..common.results import check_results, write_results
from ..compute.runner import Runner
from ..config.settings import SELF_TRAINED
from ..errors import ProbeError
from ..fitting import MAX_WORDS
from ..methods.fitted import Weights
from ..methods.fitted.weights import ARRAYS, FITTED, RECORD
from ..probe import Probe
from ..treebank import Treebank, read_treebank
from ..treebank.text import read_conllu_or_text

Input = StrPath | Treebank


def fit(
    inputs: Input | Sequence[Input],
    output: StrPath | None = None,
    *,
    model: StrPath | Mapping[str, Any] | None = None,
    lang: str | None = None,
    gold: bool = False,
    teacher: StrPath | None = None,
    layers: Sequence[int] | None = None,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    lines: str = "auto",
    precision: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    runner: Runner | None = None,
    **where: Any,
) -> Weights:
    """Fit a probe and its controls to CoNLL-U or plain text, and write them to `output`.

    Only the words are read, unless `gold` asks for the supervised ceiling. `teacher` is another
    model with shipped weights, or a fitted probe's folder. `where` are a `Runner`'s options, such
    as `cache` and `gpu_id`.
    """
    given = [inputs] if isinstance(inputs, str | os.PathLike | Treebank) else list(inputs)
    paths = [each.path if isinstance(each, Treebank) else each for each in given]
    for key in overrides or ():
        if not key.removeprefix("probe.").startswith(("model.", "token_budget")):
            raise ProbeError(f"A fit can set the model's settings and token_budget, not {key}.")
    if output is not None:
        check_results(output, FITTED, [ARRAYS], paths)
    runner = runner or Runner(**where)
    probe = Probe.of(
        "xx", runner, protocol=SELF_TRAINED, model=model, precision=precision, overrides=overrides
    )
    (weights,) = probe.fit(
        [_read(each, lang, lines, gold) for each in given],
        gold=gold,
        teacher=_teacher(teacher, runner, precision) if teacher else None,
        layers=layers,
        max_words=max_words,
        seed=seed,
    ).fitted
    if output is not None:
        write_results(output, FITTED, weights.files(), paths)
    return weights


def _read(source: Input, lang: str | None, lines: str, gold: bool) -> Treebank:
    if isinstance(source, Treebank):
        return source
    return read_treebank(source, lang=lang) if gold else read_conllu_or_text(source, lang, lines)


def _teacher(name: StrPath, runner: Runner, precision: str | None) -> Probe:
    if Path(name, RECORD).exists():
        return Probe.of("xx", runner, fitted=name, precision=precision)
    return Probe.of("xx", runner, protocol=SELF_TRAINED, model=name, precision=precision)
