"""Fitting a probe to raw text: it is trained on the trees that it decodes with its teacher."""

from collections.abc import Sequence

import numpy as np
import torch

from ..decoders.chart import best_projective
from ..methods.fitted.readout import Readout, arc_scores, mapped, width
from .corpus import Corpus, Inputs
from .recipe import Schedule
from .targets import Targets
from .training import Student, random_map


def self_train(
    corpus: Corpus,
    states: np.ndarray,
    teacher: Sequence[np.ndarray],
    schedule: Schedule,
    seed: int,
    start: Readout | None = None,
) -> Readout:
    """`states` is (words, hidden), and `teacher` holds each sentence's (words, words) log scores.

    The teacher keeps its say in every round, since a student alone drifts.
    """
    random = torch.Generator().manual_seed(seed)
    if start is None:
        inputs = Inputs.reduced(states, schedule.dimensions)
        first = Readout(random_map(inputs.values.shape[1], width(schedule.rank), random))
    else:
        inputs, first = Inputs.standardised(states, start), start
    student = Student(corpus, inputs, first, schedule, random)
    for done in range(schedule.rounds):
        scores = joint_scores(teacher, student.scores()) if done or start else teacher
        student.train(Targets.of_trees(lesson_trees(corpus, scores)))
    return student.finished()


def student_scores(student: Readout, corpus: Corpus, states: np.ndarray) -> list[np.ndarray]:
    """Each sentence's (words, words) log probabilities of heads, from a finished student."""
    scores = []
    for span in corpus.spans:
        features = student.features(student.standardised(torch.tensor(states[span]).float()))
        scores.append(arc_scores(mapped(features, student.arcs)).log_softmax(-1).numpy())
    return scores


def joint_scores(teacher: Sequence[np.ndarray], student: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [*map(np.add, teacher, student)]


def lesson_trees(corpus: Corpus, scores: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The best projective trees, with their punctuation placed by rule."""
    trees = zip(best_projective(scores), corpus.spans, strict=True)
    return [with_marks_placed(heads, corpus.punctuation[span]) for heads, span in trees]


def with_marks_placed(heads: np.ndarray, is_mark: np.ndarray) -> np.ndarray:
    """Attention says little about punctuation, but UD places it by the rest of the tree.

    A mark hangs on the head of the phrase that it sets off, and at either end on the root.
    """
    if is_mark[heads[heads > 0] - 1].any() or is_mark[heads == 0].any():
        return heads  # a mark heads something, so there are hardly any words
    placed, words, root = heads.copy(), np.flatnonzero(~is_mark), heads.argmin()
    for mark in np.flatnonzero(is_mark):
        after = np.searchsorted(words, mark)
        is_inside = 0 < after < len(words)
        placed[mark] = 1 + (_set_off(heads, words[after - 1], words[after]) if is_inside else root)
    return placed


def _set_off(heads: np.ndarray, before: int, after: int) -> int:
    """Of the two largest phrases that meet between these words, the one further from their head."""
    above_before, above_after = _path_to_root(heads, before), _path_to_root(heads, after)
    shared = next(word for word in above_before if word in above_after)
    farther = above_before if shared >= after else above_after
    return farther[farther.index(shared) - 1]


def _path_to_root(heads: np.ndarray, word: int) -> list[int]:
    path = [word]
    while heads[path[-1]]:
        path.append(heads[path[-1]] - 1)
    return path
