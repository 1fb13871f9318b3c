"""From a sample and a model to the weights of probes and their controls."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from ..common.impact import Impact
from ..common.words import Text, sentence_digests, visible
from ..compute.runner import Runner
from ..methods.fitted import Weights
from ..methods.fitted.passes import INPUTS, KeptEvidence, Layers, middle_layers
from ..methods.fitted.weights import (
    FROM_PRIORS,
    ON_INPUTS,
    SEEN,
    SIGNATURE,
    STUDENT,
    TEACHER,
    TEACHER_SCALING,
)
from ..models import Encoder
from . import recipe
from .corpus import Corpus, measured_corpus
from .counts import no_model_scores
from .course import Course
from .cropping import Measure, measured_crops
from .cues import fit_teacher, teacher_scores
from .sample import Sample
from .supervised import fit_to_gold
from .targets import LabelSet, gold_targets

Record = dict[str, Any]


class Lessons(NamedTuple):
    """Another probe's matrices for the sample's sentences, in place of the model's own teacher."""

    record: Record  # that probe's
    impacts: Sequence[Impact]

    def scores(self, texts: Sequence[Text]) -> list[np.ndarray]:
        """Log scores over the visible words, with the root's on the diagonal."""
        pairs = zip(self.impacts, texts, strict=True)
        return [one.among(visible(text)).log_scores().astype(np.float32) for one, text in pairs]


class Fit(NamedTuple):
    """What to fit: one probe for each mix of layers."""

    sample: Sample
    mixes: Sequence[Layers]
    lessons: Lessons | None = None
    start: Weights | None = None
    hidden_layer: int = 0  # its width; only for gold trees, and with no start
    controls: bool = True
    tuned: recipe.Tuned | None = None  # in place of the teacher that ships for this kind of model


class _Outcome(NamedTuple):
    """One probe with its controls, and what its record says of them."""

    arrays: dict[str, np.ndarray]
    settings: Record
    record: Record


@torch.inference_mode(False)  # which also turns gradients on, whatever the caller has set
def fit_weights(
    encoder: Encoder, runner: Runner, model: Mapping[str, Any], fit: Fit
) -> list[Weights]:
    """`model` holds the settings that the encoder was opened with, for the record.

    All probes come from one pass, and share one teacher, whichever layers they read.
    """
    sample, taught_at = fit.sample, middle_layers(encoder.layers)
    has_teacher = not (sample.gold or fit.lessons)
    mixes = sorted({INPUTS, *fit.mixes, *([] if sample.gold else [taught_at])})
    evidence = KeptEvidence(tuple(mixes), taught_at if has_teacher else ())
    record = {
        "model": _findable(model),
        "model_sketch": encoder.checkpoint.sketch,
        "model_commit": encoder.checkpoint.revision,
        "fitted_to_gold": sample.gold,
        "teacher": fit.lessons.record["model"]["name"] if fit.lessons else None,
        "start": fit.start.record if fit.start else None,
        "data": sample.describe(),
    }
    settings = {"seed": sample.seed, "max_words": sample.max_words, "precision": encoder.precision}
    settings |= {"teacher_layers": list(taught_at)}
    with ExitStack() as open_files:

        def measure(texts: Sequence[Text], languages: np.ndarray) -> Corpus:
            measured = measured_corpus(encoder, runner, texts, languages, evidence)
            return open_files.enter_context(measured)

        corpus = measure(sample.texts, sample.language_numbers)
        if sample.gold:
            outcomes = _supervised(corpus, fit, measure)
        else:
            outcomes = _self_trained(corpus, fit, encoder, measure)
        shown = tqdm(outcomes, "Fitting", len(fit.mixes), unit="probe", disable=not runner.verbose)
        return [
            Weights.of(
                record | own.record | {"settings": settings | own.settings | {"layers": [*mix]}},
                own.arrays | {SIGNATURE: encoder.checkpoint.signature},
            )
            for own, mix in zip(shown, fit.mixes, strict=True)
        ]


def _supervised(corpus: Corpus, fit: Fit, measure: Measure) -> Iterator[_Outcome]:
    start, sample = fit.start, fit.sample
    known = LabelSet(*(start.record.get(key, ()) for key in LabelSet._fields if start))
    # Treebanks do not agree on subtypes, so they are learnt from one language only.
    targets, labels = gold_targets(sample.sentences, known, subtypes=len(sample.languages) == 1)
    fresh = replace(recipe.SUPERVISED, hidden_layer=fit.hidden_layer)
    schedule = recipe.CONTINUED.for_trees(len(corpus.texts)) if start and start.gold else fresh
    settings = asdict(schedule) | {"temperature": recipe.GOLD_TEMPERATURE}
    corpora = [corpus]
    if fit.hidden_layer:  # a parser, which may learn from more than the treebank's own sentences
        trees = [np.asarray(sentence.heads) for sentence in sample.sentences]
        corpora, short = measured_crops(corpus, trees, measure, sample.seed)
        words = [corpus.spans[crop.source].start + at for crop in short for at in crop.kept]
        targets = targets.with_copies(words, [crop.heads for crop in short]) if short else targets

    def trained(part: str, mix: Layers) -> dict[str, np.ndarray]:
        first = start.readouts.get(part) if start else None
        whole = Corpus.joined(corpora, mix)
        found = fit_to_gold(whole, whole.states[mix], targets, labels, schedule, sample.seed, first)
        return found.arrays(part)

    seen = sentence_digests(corpus.texts)
    seen = np.union1d(seen, start.arrays.get(SEEN, seen) if start else seen)
    shared = (trained(ON_INPUTS, INPUTS) if fit.controls else {}) | {SEEN: seen}
    record = labels._asdict() | {"decoder": recipe.GOLD_DECODER, "tuning": recipe.gold_tuning()}
    for mix in fit.mixes:
        yield _Outcome(trained(STUDENT, mix) | shared, settings, record)


def _self_trained(
    corpus: Corpus, fit: Fit, encoder: Encoder, measure: Measure
) -> Iterator[_Outcome]:
    """A fit that starts from a probe keeps that probe's teacher, whose cues saw far more text."""
    start, seed, middle = fit.start, fit.sample.seed, middle_layers(encoder.layers)
    tuned = fit.tuned or recipe.teacher_for(encoder.causal, fit.sample.languages)
    schedule = recipe.ADAPTING if start else recipe.SELF_TRAINING.for_words(int(corpus.sizes.sum()))
    settings = asdict(schedule) | {"temperature": (start or tuned).temperature}
    tuning, shared = start.record["tuning"] if start else tuned.tuning, {}
    if fit.lessons:
        scores, tuning = fit.lessons.scores(fit.sample.texts), fit.lessons.record["tuning"]
    else:
        states = corpus.states[middle]
        teacher = start.teacher if start else fit_teacher(corpus, states, tuned.terms)
        scores = teacher_scores(teacher, corpus, states)
        shared = {TEACHER: teacher.readout, TEACHER_SCALING: teacher.scaling}
        settings["teacher_terms"] = [term._asdict() for term in teacher.terms]
    course = Course([corpus], scores)
    if not start:
        course = course.with_short_sentences(measure, middle, schedule, seed)

    def trained(part: str, mix: Layers, course: Course) -> dict[str, np.ndarray]:
        first = start.readouts.get(part) if start else None
        return course.student(mix, schedule, seed, first).arrays(part)

    courses = {STUDENT: course}
    if fit.controls:
        shared |= trained(ON_INPUTS, INPUTS, course)
        priors = no_model_scores(corpus, recipe.tuned(recipe.NO_MODEL).terms)
        courses[FROM_PRIORS] = Course([corpus], priors)
    for mix in fit.mixes:
        arrays = dict(shared)
        for part, own in courses.items():
            arrays |= trained(part, mix, own)
        yield _Outcome(arrays, settings, {"decoder": recipe.DECODER, "tuning": tuning})


def _findable(model: Mapping[str, Any]) -> dict[str, Any]:
    """A model in a folder is recorded by its full path, so that the probe works from anywhere."""
    folders = {key: Path(model[key]) for key in ("name", "lm_head") if key in model}
    return dict(model) | {k: str(path.resolve()) for k, path in folders.items() if path.is_dir()}
