"""What the model gave for the sample. The full states stay on disk, and only reduced ones load."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from ..common.words import Text, visible
from ..compute.measuring import run_passes
from ..compute.runner import Runner
from ..errors import ProbeError
from ..methods.fitted.passes import Evidence
from ..methods.fitted.teacher import punctuation_of
from ..models import Encoder
from .sample import Sample

_WORDS_AT_ONCE = 4096


@dataclass(frozen=True)
class Spool:
    """(words, hidden) states in a file, as float16."""

    file: IO[bytes]
    words: int
    hidden: int

    def write(self, first: int, states: np.ndarray) -> None:
        self.file.seek(2 * self.hidden * first)
        self.file.write(states.astype(np.float16).tobytes())

    def read(self, span: slice) -> np.ndarray:
        self.file.seek(2 * self.hidden * span.start)
        content = self.file.read(2 * self.hidden * (span.stop - span.start))
        return np.frombuffer(content, np.float16).reshape(-1, self.hidden).astype(np.float32)

    def chunks(self) -> Iterator[np.ndarray]:
        for first in range(0, self.words, _WORDS_AT_ONCE):
            yield self.read(slice(first, first + _WORDS_AT_ONCE))


@dataclass(frozen=True)
class Reduced:
    """The leading principal components of the standardised states, with unit mean variance."""

    values: np.ndarray  # (words, dimensions), float16
    scaling: np.ndarray  # (2, hidden): each dimension's mean and standard deviation
    basis: np.ndarray  # (hidden, dimensions)

    @classmethod
    def of(cls, states: Spool, dimensions: int) -> "Reduced":
        mean = sum(chunk.sum(0, np.float64) for chunk in states.chunks()) / np.array(states.words)
        covariance = np.zeros((states.hidden, states.hidden))
        for chunk in states.chunks():
            chunk -= mean
            covariance += chunk.T @ chunk / states.words
        deviation = np.sqrt(covariance.diagonal()) + 1e-3
        variances, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
        basis = axes[:, -dimensions:] / np.sqrt(variances[-dimensions:].mean() + 1e-9)
        basis = (basis / deviation[:, None]).astype(np.float32)
        scaling = np.array([mean, deviation], np.float32)
        values = [((chunk - scaling[0]) @ basis).astype(np.float16) for chunk in states.chunks()]
        return cls(np.concatenate(values), scaling, basis)

    def on_states(self, linear: np.ndarray) -> np.ndarray:
        """A map of the components, (dimensions + 1, k), as one of the states, (hidden + 1, k)."""
        matrix = self.basis @ linear[:-1]
        return np.vstack([matrix, linear[-1] - self.scaling[0] @ matrix]).astype(np.float32)


@dataclass(frozen=True)
class Corpus:
    """Sentences without their blank words. Arrays over words run through all of them in turn."""

    texts: list[Text]
    languages: np.ndarray  # (sentences,) numbers
    links: list[np.ndarray]  # (words, words) for each sentence
    states: Spool
    inputs: Spool  # layer 0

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
    def _language_of_word(self) -> np.ndarray:
        return np.repeat(self.languages, self.sizes)

    def language_sum(self, values: np.ndarray) -> np.ndarray:
        """For each word, the sum of `values` over all the words of its language."""
        return np.bincount(self._language_of_word, values)[self._language_of_word]

    def language_mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.language_sum(values * weights) / (self.language_sum(weights) + 1e-9)


@contextmanager
def measured_corpus(
    encoder: Encoder, runner: Runner, sample: Sample, evidence: Evidence
) -> Iterator[Corpus]:
    """Run the model as any run does: cached, and on the runner's device or cluster."""
    texts = sample.texts
    starts = np.cumsum([0, *(len(visible(text)) for text in texts)])
    links = [np.empty(0)] * len(texts)
    with TemporaryFile() as first, TemporaryFile() as second:
        states, inputs = (Spool(file, starts[-1], encoder.hidden) for file in (first, second))
        for places, shown, measured in run_passes(
            encoder,
            [evidence],
            list(texts),
            cache=runner.open_cache(),
            progress=runner.verbose,
            executor=runner.executor,
        ):
            arrays = measured[evidence]
            if not all(np.isfinite(values).all() for values in arrays.values()):
                raise ProbeError(f"The model's states are not finite for {' '.join(shown)!r}.")
            for place in places:
                texts[place], links[place] = shown, arrays["links"].copy()
                states.write(starts[place], arrays["states"])
                inputs.write(starts[place], arrays["inputs"])
        yield Corpus(texts, sample.language_numbers, links, states, inputs)
