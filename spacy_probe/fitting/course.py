"""All that one student learns from: sentences, and a teacher's scores for each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..methods.fitted.passes import Layers
from ..methods.fitted.readout import Readout
from .corpus import Corpus
from .cropping import Measure, measured_crops
from .recipe import Schedule
from .self_training import joint_scores, lesson_trees, self_train, student_scores

_DRAFT_ROUNDS = 3  # of the student whose trees are cropped


class Course(NamedTuple):
    corpora: Sequence[Corpus]
    scores: Sequence[np.ndarray]  # (words, words) for each sentence, through all corpora in turn

    def student(
        self, mix: Layers, schedule: Schedule, seed: int, start: Readout | None = None
    ) -> Readout:
        corpus = Corpus.joined(self.corpora, mix)
        return self_train(corpus, corpus.states[mix], self.scores, schedule, seed, start)

    def with_short_sentences(
        self, measure: Measure, mix: Layers, schedule: Schedule, seed: int
    ) -> "Course":
        """The same course, followed by crops of the trees that a first, quick student gives."""
        (corpus,) = self.corpora
        draft = self.student(
            mix, replace(schedule, rounds=min(schedule.rounds, _DRAFT_ROUNDS)), seed
        )
        scores = joint_scores(self.scores, student_scores(draft, corpus, corpus.states[mix]))
        corpora, short = measured_crops(corpus, lesson_trees(corpus, scores), measure, seed)
        return Course(corpora, [*self.scores, *(crop.scores() for crop in short)])
