"""What the model gave for the sample. The states stay on disk, and only those in use are loaded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryFile

import numpy as np

from ..common.words import Text, visible
from ..compute.measuring import prepare
from ..compute.runner import Runner
from ..compute.unknown import Unknown
from ..errors import ProbeError
from ..methods.fitted.passes import Evidence, Layers
from ..methods.fitted.readout import Readout
from ..methods.fitted.teacher import punctuation_of
from ..models import Encoder

_WORDS_AT_ONCE = 4096


@dataclass(frozen=True)
class Inputs:
    """What a student is trained on: standardised states, or their leading principal components."""

    values: np.ndarray  # (words, dimensions), float16
    scaling: np.ndarray  # (2, hidden): the mean and standard deviation of each state's dimension
    basis: np.ndarray | None = None  # (hidden, dimensions): from standardised states to components

    @classmethod
    def standardised(cls, states: np.ndarray, like: Readout | None = None) -> "Inputs":
        """`states` is (words, hidden). They are scaled as `like` reads them, if given."""
        if like is None:
            scaling = _scaling(states)
        elif like.scaling is None:
            scaling = np.outer([0, 1], np.ones(states.shape[1])).astype(np.float32)
        else:
            scaling = like.scaling.numpy()
        values = [chunk.astype(np.float16) for chunk in _chunks(states, scaling)]
        return cls(np.concatenate(values), scaling)

    @classmethod
    def reduced(cls, states: np.ndarray, dimensions: int) -> "Inputs":
        """The components have a mean variance of 1."""
        scaling = _scaling(states)
        correlation = sum(chunk.T @ chunk / len(states) for chunk in _chunks(states, scaling))
        variances, axes = np.linalg.eigh(np.array(correlation, np.float64))
        basis = axes[:, -dimensions:] / np.sqrt(variances[-dimensions:].mean() + 1e-9)
        basis = basis.astype(np.float32)
        values = [(chunk @ basis).astype(np.float16) for chunk in _chunks(states, scaling)]
        return cls(np.concatenate(values), scaling, basis)

    def on_standardised(self, linear: np.ndarray) -> np.ndarray:
        """A map of these values, (dimensions + 1, k), as one of standardised states."""
        return linear if self.basis is None else np.vstack([self.basis @ linear[:-1], linear[-1]])

    def on_states(self, linear: np.ndarray) -> np.ndarray:
        """The same map as one of the states themselves, (hidden + 1, k)."""
        matrix = self.on_standardised(linear)[:-1] / self.scaling[1, :, None]
        return np.vstack([matrix, linear[-1] - self.scaling[0] @ matrix]).astype(np.float32)


def _chunks(states: np.ndarray, scaling: np.ndarray) -> Iterator[np.ndarray]:
    """The standardised states in float32, a few thousand words at a time."""
    for first in range(0, len(states), _WORDS_AT_ONCE):
        yield (states[first : first + _WORDS_AT_ONCE].astype(np.float32) - scaling[0]) / scaling[1]


def _scaling(states: np.ndarray) -> np.ndarray:
    """The deviations are drawn towards their mean, which matters only for a handful of words."""
    mean = states.mean(axis=0, dtype=np.float64)
    centring = np.array([mean, np.ones_like(mean)], np.float32)
    squares = np.sum([np.square(chunk).sum(axis=0) for chunk in _chunks(states, centring)], axis=0)
    variance = (squares + np.median(squares) / len(states) + 0.01) / len(states)
    return np.array([mean, np.sqrt(variance) + 1e-3], np.float32)


@dataclass(frozen=True)
class Corpus:
    """Sentences without their blank words. Arrays over words run through all of them in turn."""

    texts: list[Text]
    languages: np.ndarray  # (sentences,) numbers
    links: list[np.ndarray]  # (words, words) for each sentence, if the pass read any
    states: dict[Layers, np.ndarray]  # (words, hidden) in float16, for each mix of layers

    @classmethod
    def joined(cls, parts: Sequence["Corpus"], mix: Layers) -> "Corpus":
        """One after the other, with the states of one mix. A single part's are not copied."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate([part.languages for part in parts]),
            [links for part in parts for links in part.links],
            {mix: np.concatenate([part.states[mix] for part in parts])},
        )

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(text) for text in self.texts])

    @cached_property
    def spans(self) -> list[slice]:
        ends = np.cumsum(self.sizes)
        return [*map(slice, ends - self.sizes, ends)]

    @cached_property
    def punctuation(self) -> np.ndarray:
        return np.concatenate([punctuation_of(text) for text in self.texts])

    @cached_property
    def positions(self) -> np.ndarray:
        return np.concatenate([np.arange(size) for size in self.sizes])

    @cached_property
    def language_of_word(self) -> np.ndarray:
        return np.repeat(self.languages, self.sizes)

    def language_sum(self, values: np.ndarray) -> np.ndarray:
        """For each word, the sum of `values` over all the words of its language."""
        return np.bincount(self.language_of_word, values)[self.language_of_word]

    def language_mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.language_sum(values * weights) / (self.language_sum(weights) + 1e-9)

    def among(self, sentences: np.ndarray) -> "Corpus":
        """The sentences where this (sentences,) mask is true, with their states in memory."""
        numbers, words = np.flatnonzero(sentences), np.repeat(sentences, self.sizes)
        return Corpus(
            [self.texts[number] for number in numbers],
            self.languages[sentences],
            [self.links[number] for number in numbers],
            {mix: states[words] for mix, states in self.states.items()},
        )


@contextmanager
def measured_corpus(
    encoder: Encoder,
    runner: Runner,
    sentences: Sequence[Text],
    languages: np.ndarray,
    evidence: Evidence,
) -> Iterator[Corpus]:
    """Run the model as any run does: cached, and on the runner's device or cluster."""
    texts, prepared = list(sentences), prepare(encoder, [], sentences, None)
    for language in np.unique(languages):  # one unreadable language must not hide among many
        own = [text for text, at in prepared.places.items() if languages[at[0]] == language]
        part = prepared._replace(windows={text: prepared.windows[text] for text in own})
        Unknown.among(part, encoder.checkpoint).refuse_if_widespread()
    starts = np.cumsum([0, *(len(visible(text)) for text in texts)])
    links = [np.empty(0)] * len(texts)
    with TemporaryFile() as file:
        shape = (len(evidence.mixes), int(starts[-1]), encoder.hidden)
        states = np.memmap(file, np.float16, "w+", shape=shape)
        for shown, measured, _ in runner.gather(encoder, [evidence], prepared):
            arrays = measured[evidence]
            if not all(np.isfinite(values).all() for values in arrays.values()):
                raise ProbeError(f"The model's states are not finite for {' '.join(shown)!r}.")
            for place in prepared.places[shown]:
                texts[place], links[place] = shown, np.array(arrays.get("links", ()))
                states[:, starts[place] : starts[place + 1]] = arrays["states"].swapaxes(0, 1)
        by_mix = dict(zip(evidence.mixes, np.asarray(states), strict=True))
        yield Corpus(texts, languages, links, by_mix)
