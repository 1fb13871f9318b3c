"""`fit`: from files of text to a probe's folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from ..common.files import StrPath
from ..common.matrices import floored_log
from ..common.results import check_results, write_results
from ..common.words import visible
from ..compute.runner import Runner
from ..errors import ProbeError, require_positive
from ..methods.base import require_index
from ..methods.fitted import Fitted, Weights
from ..methods.fitted.passes import Evidence, middle_layers
from ..methods.fitted.weights import ARRAYS, FITTED, RECORD, SEEN, sentence_digest
from ..models import Encoder
from ..probe import Probe
from ..treebank import Treebank, read_treebank
from ..treebank.text import read_conllu_or_text
from . import probes, recipe
from .corpus import measured_corpus
from .sample import Sample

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
    max_words: int = 100_000,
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
    _check_options(gold, teacher, max_words, seed)
    for key in overrides or ():
        if not key.removeprefix("probe.").startswith(("model.", "token_budget")):
            raise ProbeError(
                f"A fit can set only the model's settings and token_budget, not {key}."
            )
    if output is not None:
        check_results(output, FITTED, [ARRAYS], paths)
    sample = Sample.of([_read(each, lang, lines, gold) for each in given], max_words, seed)
    runner = runner or Runner(**where)
    options: dict[str, Any] = {"model": model, "precision": precision, "overrides": overrides}
    probe = Probe.of("xx", runner, protocol="self-trained", **options)
    borrowed = _borrowed_scores(_teaching_probe(teacher, probe), sample) if teacher else None

    encoder = probe.encoder
    evidence = Evidence(_layers(layers, encoder))
    terms = recipe.CAUSAL if encoder.causal else recipe.MASKED
    rounds = probes.SUPERVISED_ROUNDS if gold else probes.SELF_TRAINED_ROUNDS
    with (
        measured_corpus(probe, sample, evidence) as corpus,
        tqdm(total=rounds, desc="Fitting", unit="round", disable=not runner.verbose) as bar,
    ):
        if gold:
            trees = [np.asarray(sentence.heads) for sentence in sample.sentences]
            arrays = probes.supervised(corpus, trees, seed, bar.update)
            arrays[SEEN] = np.sort([sentence_digest(text) for text in corpus.texts])
        else:
            arrays = probes.self_trained(corpus, terms, borrowed and borrowed[1], seed, bar.update)

    settings = asdict(recipe.SUPERVISED if gold else recipe.SELF_TRAINING)
    settings |= {"layers": list(evidence.layers), "max_words": max_words, "seed": seed}
    settings |= {"precision": encoder.precision}
    record = {
        "model": _findable(probe.settings.model),
        "model_sketch": encoder.checkpoint.sketch,
        "fitted_to_gold": gold,
        "teacher": borrowed and borrowed[0],
        "inputs": [Path(path).name for path in paths],
        "data": sample.describe(),
        "settings": settings | ({} if gold or teacher else {"teacher_weights": terms}),
    }
    weights = Weights.of(record, arrays)
    if output is not None:
        write_results(output, FITTED, weights.files(), paths)
    return weights


def _check_options(gold: bool, teacher: StrPath | None, max_words: int, seed: int) -> None:
    require_positive("max_words", max_words)
    if type(seed) is not int or not 0 <= seed < 2**63:
        raise ProbeError(f"seed must be a whole number from 0 up, not {seed!r}.")
    if gold and teacher:
        raise ProbeError("A probe that is fitted to gold trees has no teacher. Choose one of them.")


def _read(source: Input, lang: str | None, lines: str, gold: bool) -> Treebank:
    if not gold:
        return source if isinstance(source, Treebank) else read_conllu_or_text(source, lang, lines)
    treebank = source if isinstance(source, Treebank) else read_treebank(source, lang=lang)
    # The model is shown no blank word, so a tree that has one cannot be learnt.
    sentences = treebank.require_heads().sentences
    shown = [each for each in sentences if len(visible(each.words)) == len(each.words)]
    return replace(treebank, sentences=shown)


def _layers(layers: Sequence[int] | None, encoder: Encoder) -> tuple[int, ...]:
    if not layers:
        return middle_layers(encoder.layers)
    for layer in layers:
        require_index("layer", layer, 1, encoder.layers, encoder)
    return tuple(sorted({layer % (encoder.layers + 1) for layer in layers}))


def _findable(model: Mapping[str, Any]) -> dict[str, Any]:
    """A model in a folder is recorded by its full path, so that the probe works from anywhere."""
    folders = {key: Path(model[key]) for key in ("name", "lm_head") if key in model}
    return dict(model) | {k: str(path.resolve()) for k, path in folders.items() if path.is_dir()}


def _teaching_probe(teacher: StrPath, student: Probe) -> Probe:
    if not Path(teacher, RECORD).exists():
        model, method = {"name": os.fspath(teacher)}, Fitted()
    else:
        method = Fitted(teacher)
        model = method.weights.model
        if method.weights.gold:
            raise ProbeError(f"{teacher} was fitted to gold trees, so it cannot be a teacher.")
    return Probe(replace(student.settings, model=model, method=method), student.runner)


def _borrowed_scores(teacher: Probe, sample: Sample) -> tuple[str, list[np.ndarray]]:
    """The name of the teacher's model, and its log scores of each sentence's visible words."""
    scores = []
    for text, impact in zip(sample.texts, teacher.measure(sample.texts), strict=True):
        arcs, shown = impact.matrix + np.diag(np.asarray(impact.start)), visible(text)
        scores.append(floored_log(arcs[np.ix_(shown, shown)]))
    return teacher.settings.model["name"], scores
