"""From a measured corpus to the arrays of a probe and its controls."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..methods.fitted.weights import FROM_PRIORS, ON_INPUTS, SCALING, STUDENT, TEACHER
from .corpus import Corpus, Reduced
from .counts import no_model_scores
from .cues import fit_teacher
from .recipe import SELF_TRAINING, SUPERVISED
from .training import Student, self_train

SELF_TRAINED_ROUNDS, SUPERVISED_ROUNDS = 3 * SELF_TRAINING.rounds, 2


def self_trained(
    corpus: Corpus,
    weights: Mapping[str, float],
    borrowed: Sequence[np.ndarray] | None,
    seed: int,
    after_round: Callable[[], object],
) -> dict[str, np.ndarray]:
    """The teacher is made of the model's own signals, unless its scores are `borrowed`."""

    def taught(states: Reduced, scores: Sequence[np.ndarray]) -> np.ndarray:
        student = Student(corpus, states, SELF_TRAINING, seed)
        self_train(student, scores, after_round)
        return student.on_states()

    reduced = Reduced.of(corpus.states, SELF_TRAINING.dimensions)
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
    arrays[ON_INPUTS] = taught(Reduced.of(corpus.inputs, SELF_TRAINING.dimensions), scores)
    return arrays


def supervised(
    corpus: Corpus, trees: Sequence[np.ndarray], seed: int, after_round: Callable[[], object]
) -> dict[str, np.ndarray]:
    arrays = {}
    for name, states in {STUDENT: corpus.states, ON_INPUTS: corpus.inputs}.items():
        student = Student(corpus, Reduced.of(states, SUPERVISED.dimensions), SUPERVISED, seed)
        student.train(trees)
        arrays[name] = student.on_states()
        after_round()
    return arrays
