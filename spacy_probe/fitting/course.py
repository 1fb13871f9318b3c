"""All that one student learns from: sentences, and a teacher's scores for each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.words import Text
from ..methods.fitted.passes import Layers
from ..methods.fitted.readout import Readout
from .corpus import Corpus
from .cropping import crops
from .recipe import Schedule
from .self_training import joint_scores, lesson_trees, self_train, student_scores

Measure = Callable[[Sequence[Text], np.ndarray], Corpus]  # from sentences and their languages

_DRAFT_ROUNDS = 3  # of the student whose trees are cropped


class Course(NamedTuple):
    corpora: Sequence[Corpus]
    scores: Sequence[np.ndarray]  # (words, words) for each sentence, through all corpora in turn

    def student(
        self, mix: Layers, schedule: Schedule, seed: int, start: Readout | None = None
    ) -> Readout:
        texts = [text for corpus in self.corpora for text in corpus.texts]
        languages = np.concatenate([corpus.languages for corpus in self.corpora])
        states = np.concatenate([corpus.states[mix] for corpus in self.corpora])
        return self_train(
            Corpus(texts, languages, [], {}), states, self.scores, schedule, seed, start
        )

    def with_short_sentences(
        self, measure: Measure, mix: Layers, schedule: Schedule, seed: int
    ) -> "Course":
        """The same course, followed by crops of the trees that a first, quick student gives."""
        (corpus,) = self.corpora
        draft = self.student(
            mix, replace(schedule, rounds=min(schedule.rounds, _DRAFT_ROUNDS)), seed
        )
        scores = joint_scores(self.scores, student_scores(draft, corpus, corpus.states[mix]))
        short = list(crops(corpus.texts, lesson_trees(corpus, scores), seed))
        if not short:
            return self
        languages = corpus.languages[[crop.source for crop in short]]
        added = measure([crop.text for crop in short], languages)
        return Course([corpus, added], [*self.scores, *(crop.scores() for crop in short)])
