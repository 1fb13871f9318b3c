"""What the text alone says about function words and word order. No model is involved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..methods.fitted.teacher import Cues, Signals, Term, weighted, word_classes
from .corpus import Corpus

_STANDARD_SAMPLE = 6000  # words; counts are scaled to it, so that the amount of text is no cue


class Counts(NamedTuple):
    """Each is (words,). A boundary is a punctuation mark, or either end of the sentence."""

    log_count: np.ndarray  # of the word's form in its language
    opens: np.ndarray  # from -1 to 1: that form follows a boundary more than it precedes one
    after_boundary: np.ndarray
    before_boundary: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus) -> "Counts":
        numbers: dict[tuple[int, str], int] = {}
        form = np.array([
            numbers.setdefault((language, word.casefold()), len(numbers))
            for language, text in zip(corpus.languages, corpus.texts, strict=True)
            for word in text
        ])  # fmt: skip
        others = np.bincount(form)[form] - 1
        log_count = np.log1p(others * _STANDARD_SAMPLE / corpus.language_sum(np.ones(len(form))))
        is_first = corpus.positions == 0
        after = (is_first | np.roll(corpus.punctuation, 1)).astype(float)
        before = np.roll(is_first | corpus.punctuation, -1).astype(float)
        opens = np.bincount(form, after - before) / (np.bincount(form, after + before) + 1)
        return cls(log_count, opens[form], after, before)

    def prepositions(self, corpus: Corpus, function: np.ndarray) -> np.ndarray:
        """Near 1 in a language whose function words open phrases, near -1 where they close them."""
        after, before = self.after_boundary * function, self.before_boundary * function
        return corpus.language_sum(after - before) / (corpus.language_sum(after + before) + 1)


def no_model_scores(corpus: Corpus, terms: Sequence[Term]) -> list[np.ndarray]:
    """The scores of the control's teacher."""
    return [weighted(terms, signals) for signals in no_model_signals(corpus)]


def no_model_signals(corpus: Corpus) -> Iterator[Signals]:
    """What the teacher reads of each sentence, with all that comes from the model left out."""
    counts, punctuation = Counts.of(corpus), corpus.punctuation
    function, _ = word_classes(counts.log_count, punctuation)
    prepositions = counts.prepositions(corpus, function)
    cues = Cues(*np.zeros((len(Cues._fields), len(function))))._replace(
        common=(counts.log_count - counts.log_count.mean()) / (counts.log_count.std() + 1e-9),
        log_count=counts.log_count,
        opens=counts.opens,
        prepositions=prepositions,
        verb_final=-prepositions,
    )
    for span, text in zip(corpus.spans, corpus.texts, strict=True):
        nothing = np.zeros((len(text), len(text)))
        yield Signals(Cues(*(cue[span] for cue in cues)), nothing, nothing, text)
