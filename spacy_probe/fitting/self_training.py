"""Fitting a probe to raw text: it is trained on the trees that it decodes with its teacher."""

from collections.abc import Sequence

import numpy as np
import torch

from ..decoders.chart import best_projective
from ..methods.fitted.readout import Readout, width
from .corpus import Corpus, Inputs
from .recipe import Schedule
from .targets import Targets
from .training import Student, random_map


def self_train(
    corpus: Corpus, states: np.ndarray, teacher: Sequence[np.ndarray], schedule: Schedule, seed: int
) -> Readout:
    """`states` is (words, hidden), and `teacher` holds each sentence's (words, words) log scores.

    The teacher keeps its say in every round, since a student alone drifts.
    """
    random = torch.Generator().manual_seed(seed)
    inputs = Inputs.reduced(states, schedule.dimensions)
    start = Readout(random_map(inputs.values.shape[1], width(schedule.rank), random))
    student = Student(corpus, inputs, start, schedule, random)
    for done in range(schedule.rounds):
        scores = [*map(np.add, teacher, student.scores())] if done else teacher
        student.train(Targets.of_trees(best_trees(corpus, scores)))
    return student.finished()


def best_trees(corpus: Corpus, scores: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The best projective trees. A closing mark that heads nothing hangs on the root."""
    trees = best_projective(scores)
    for heads, span in zip(trees, corpus.spans, strict=True):
        if corpus.punctuation[span][-1] and len(heads) not in heads:
            heads[-1] = heads.argmin() + 1
    return trees
