"""Finding the teacher's cues in raw text.

A statistic of one word in one sentence is noisy. Ridge regression on the states replaces it by
what is usual for words in a like role, in this language and in those that the model aligns with it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..common.matrices import closeness, off_diagonal, offsets, row_shares
from ..methods.fitted.teacher import Cues, Signals, Teacher, Term, cosines, weighted, word_classes
from .corpus import Corpus, Inputs
from .counts import Counts

_SMOOTHING = 0.5  # the ridge penalty, beside a mean variance of 1
_EXACT = 0.01  # that for a language's own cues, which are not noisy
_DIMENSIONS = 256  # the principal components of the states that the cues are read from
_NEAR = 3  # how many words away a word's side is looked for
_WORDS_AT_ONCE = 8192


class _Regression:
    """Fits cues to the reduced states, and keeps each one's linear map under its name."""

    def __init__(self, states: np.ndarray) -> None:
        self.parts = np.array_split(states, -(-len(states) // _WORDS_AT_ONCE))
        self.maps: dict[str, np.ndarray] = {}

    def smooth(
        self, name: str, target: np.ndarray, among: np.ndarray, penalty: float = _SMOOTHING
    ) -> np.ndarray:
        """Fit to the words `among`, and predict for all."""
        size = self.parts[0].shape[1] + 1
        gram, moment = np.zeros((size, size)), np.zeros(size)
        targets, chosen = (np.array_split(each, len(self.parts)) for each in (target, among))
        for states, wanted, rows in zip(self.parts, targets, chosen, strict=True):
            design = _with_ones(states[rows])
            gram += design.T @ design
            moment += wanted[rows].astype(np.float32) @ design
        ridge = np.diag([penalty * among.sum() + 1] * (size - 1) + [1e-6])  # the bias goes free
        self.maps[name] = np.linalg.solve(gram + ridge, moment).astype(np.float32)
        return np.concatenate([_with_ones(states) @ self.maps[name] for states in self.parts])

    def standardise(self, name: str, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Rescale a fitted cue and its map. One that hardly varies stays near zero."""
        mean, deviation = values[among].mean(), max(values[among].std(), 0.01)
        self.maps[name][-1] -= mean
        self.maps[name] /= deviation
        return (values - mean) / deviation


def teacher_signals(teacher: Teacher, corpus: Corpus, states: np.ndarray) -> Iterator[Signals]:
    for span, links, text in zip(corpus.spans, corpus.links, corpus.texts, strict=True):
        yield teacher.read(states[span], links, text)


def teacher_scores(teacher: Teacher, corpus: Corpus, states: np.ndarray) -> list[np.ndarray]:
    return [weighted(teacher.terms, each) for each in teacher_signals(teacher, corpus, states)]


def fit_teacher(corpus: Corpus, states: np.ndarray, terms: Sequence[Term]) -> Teacher:
    """`states` is (words, hidden), from the layers whose attention gave the corpus's links."""
    reduced = Inputs.reduced(states, _DIMENSIONS)
    fit, counts, is_word = _Regression(reduced.values), Counts.of(corpus), ~corpus.punctuation
    log_count = fit.smooth("log_count", counts.log_count, is_word)
    fit.standardise("common", fit.smooth("common", counts.log_count, is_word), is_word)
    function, content = word_classes(log_count, corpus.punctuation)
    fit.smooth("opens", counts.opens, function > 0.5)

    by_sentence = [
        _statistics(links, reduced.values[span], content[span], corpus.punctuation[span])
        for links, span in zip(corpus.links, corpus.spans, strict=True)
    ]
    raw = {name: np.concatenate([each[name] for each in by_sentence]) for name in by_sentence[0]}
    inner = is_word & (corpus.positions > 0)  # a first word draws attention for its place alone
    side, cues = raw.pop("side"), {}
    for name, values in raw.items():
        centred = values - corpus.language_mean(values, inner)
        cues[name] = fit.standardise(name, fit.smooth(name, centred, inner), is_word)
    fit.smooth("leans", side, inner & (content > 0.5))

    minor = inner * content * (1 - np.tanh(cues["receives"]))
    root_like = cues["punctuated"] + cues["far"] + cues["receives"]
    of_language = {
        "prepositions": counts.prepositions(corpus, function),
        "premodifiers": corpus.language_mean(side, minor),
        "verb_final": np.tanh(10 * _lateness(corpus, root_like, content * inner)),
    }
    for name, values in of_language.items():
        fit.smooth(name, values, np.ones_like(is_word), _EXACT)
    readout = np.stack([fit.maps[name] for name in Cues._fields], axis=1)
    return Teacher(terms, reduced.on_states(readout), reduced.scaling)


def _statistics(
    links: np.ndarray, states: np.ndarray, content: np.ndarray, punctuation: np.ndarray
) -> dict[str, np.ndarray]:
    """One sentence's raw cues, (words,) each; see `Cues`."""
    steps, shares = offsets(len(links)), row_shares(links)
    mutual = np.sqrt(shares * shares.T) + 1e-12
    log_distance = np.log(np.maximum(np.abs(steps), 1))
    usual_reach = np.average(log_distance, axis=1, weights=closeness(len(links)))
    cues = {
        "receives": np.log(links.sum(axis=0) + 1e-5),
        "gives": np.log(links.sum(axis=1) + 1e-5),
        "aloof": -np.log(shares @ content + 1e-5),
        "far": np.average(log_distance, axis=1, weights=mutual) - usual_reach,
        "punctuated": np.log(mutual @ punctuation + 1e-5),
        "unlike": -off_diagonal(cosines(states.astype(np.float32))) @ content,
    }
    values = np.array(list(cues.values()))
    of_words = values if punctuation.all() else values[:, ~punctuation]
    scores = (values.T - of_words.mean(axis=1)) / (of_words.std(axis=1) + 1e-3)
    pull = (shares + shares.T) * (np.abs(steps) <= _NEAR) * content
    side = (pull * np.sign(steps)).sum(axis=1) / (pull.sum(axis=1) + 1e-6)
    return dict(zip(cues, scores.T, strict=True)) | {"side": side}


def _lateness(corpus: Corpus, root_like: np.ndarray, content: np.ndarray) -> np.ndarray:
    """By language: how far the likeliest roots follow other content words, in sentence lengths."""
    place = corpus.positions / np.repeat(corpus.sizes - 1, corpus.sizes)
    odds = np.exp(4 / 3 * root_like) * content + 1e-9
    chance = np.concatenate([odds[span] / odds[span].sum() for span in corpus.spans])
    return corpus.language_mean(place, chance) - corpus.language_mean(place, content)


def _with_ones(states: np.ndarray) -> np.ndarray:
    return np.hstack([states, np.ones((len(states), 1), np.float32)])
