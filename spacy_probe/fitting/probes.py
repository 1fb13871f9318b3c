"""From a sample and a model to the weights of a probe and its controls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from ..common.impact import Impact
from ..common.matrices import floored_log
from ..common.words import Text, sentence_digests, visible
from ..compute.runner import Runner
from ..methods.base import require_index
from ..methods.fitted import Weights
from ..methods.fitted.passes import Evidence, middle_layers
from ..methods.fitted.weights import (
    FROM_PRIORS,
    ON_INPUTS,
    SCALING,
    SEEN,
    STUDENT,
    TEACHER,
)
from ..models import Encoder
from .corpus import Corpus, Reduced, measured_corpus
from .counts import no_model_scores
from .cues import fit_teacher
from .recipe import CAUSAL, MASKED, SELF_TRAINING, SUPERVISED, Schedule
from .sample import Sample
from .training import Student, self_train


class Lessons(NamedTuple):
    """Another probe's matrices for the sample's sentences, in place of the model's own teacher."""

    model: str
    impacts: Sequence[Impact]

    def scores(self, texts: Sequence[Text]) -> list[np.ndarray]:
        """Log scores over the visible words, with the root's on the diagonal."""
        scores = []
        for shown, impact in zip(map(visible, texts), self.impacts, strict=True):
            roots = np.ones(len(impact.matrix)) if impact.start is None else impact.start
            arcs = (impact.matrix + np.diag(roots))[np.ix_(shown, shown)]
            scores.append(floored_log(arcs).astype(np.float32))
        return scores


@torch.inference_mode(False)  # which also turns gradients on, whatever the caller has set
def fit_weights(
    encoder: Encoder,
    runner: Runner,
    model: Mapping[str, Any],
    sample: Sample,
    layers: Sequence[int] | None = None,
    lessons: Lessons | None = None,
) -> Weights:
    """`model` holds the settings that the encoder was opened with, for the record."""
    evidence = Evidence(_layers(layers, encoder))
    schedule = SUPERVISED if sample.gold else SELF_TRAINING.for_words(sum(map(len, sample.texts)))
    settings = asdict(schedule)
    settings |= {"layers": list(evidence.layers), "seed": sample.seed}
    settings |= {"max_words": sample.max_words, "precision": encoder.precision}
    rounds = 2 if sample.gold else 3 * schedule.rounds
    with (
        measured_corpus(encoder, runner, sample, evidence) as corpus,
        tqdm(total=rounds, desc="Fitting", unit="round", disable=not runner.verbose) as bar,
    ):
        if sample.gold:
            trees = [np.asarray(sentence.heads) for sentence in sample.sentences]
            arrays = _supervised(corpus, trees, sample.seed, bar.update)
            arrays[SEEN] = np.sort(sentence_digests(corpus.texts))
        else:
            terms = CAUSAL if encoder.causal else MASKED
            settings |= {} if lessons else {"teacher_weights": terms}
            borrowed = lessons.scores(sample.texts) if lessons else None
            arrays = _self_trained(corpus, schedule, terms, borrowed, sample.seed, bar.update)
    record = {
        "model": _findable(model),
        "model_sketch": encoder.checkpoint.sketch,
        "fitted_to_gold": sample.gold,
        "teacher": lessons.model if lessons else None,
        "data": sample.describe(),
        "settings": settings,
    }
    return Weights.of(record, arrays)


def _self_trained(
    corpus: Corpus,
    schedule: Schedule,
    weights: Mapping[str, float],
    borrowed: Sequence[np.ndarray] | None,
    seed: int,
    after_round: Callable[[], object],
) -> dict[str, np.ndarray]:
    """The teacher is made of the model's own signals, unless its scores are `borrowed`."""

    def taught(states: Reduced, scores: Sequence[np.ndarray]) -> np.ndarray:
        student = Student(corpus, states, schedule, seed)
        self_train(student, scores, after_round)
        return student.on_states()

    reduced = Reduced.of(corpus.states, schedule.dimensions)
    arrays, scores = {}, borrowed
    if scores is None:
        teacher = fit_teacher(corpus, reduced, weights)
        arrays = {TEACHER: teacher.readout, SCALING: teacher.scaling}
        scores = [
            teacher.scores(corpus.states.read(span), links, text)
            for span, links, text in zip(corpus.spans, corpus.links, corpus.texts, strict=True)
        ]
    arrays[STUDENT] = taught(reduced, scores)
    arrays[FROM_PRIORS] = taught(reduced, no_model_scores(corpus))
    del reduced
    arrays[ON_INPUTS] = taught(Reduced.of(corpus.inputs, schedule.dimensions), scores)
    return arrays


def _supervised(
    corpus: Corpus, trees: Sequence[np.ndarray], seed: int, after_round: Callable[[], object]
) -> dict[str, np.ndarray]:
    arrays = {}
    for name, states in {STUDENT: corpus.states, ON_INPUTS: corpus.inputs}.items():
        student = Student(corpus, Reduced.of(states, SUPERVISED.dimensions), SUPERVISED, seed)
        student.train(trees)
        arrays[name] = student.on_states()
        after_round()
    return arrays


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
