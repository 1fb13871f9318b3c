"""A probe that `fit` made: trees, relations and word classes from one pass of its model."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from ..common.impact import Impact
from ..common.parse import Parse
from ..common.words import Text, Words, visible
from ..compute.measuring import prepare
from ..decoders import decode_many
from ..errors import ProbeError
from ..methods.fitted import Fitted, Weights
from ..methods.fitted.labels import word_labels
from ..methods.fitted.passes import Evidence
from ..methods.fitted.readout import mapped
from ..methods.fitted.weights import TEACHER
from ..methods.passes import Arrays
from .base import Parsed, Probe

_SENTENCES_AT_ONCE = 256  # whose states are held, scored and decoded together
_LEAST_LOG = -69.0  # of a probability; float32 holds nothing much smaller


class _Read(NamedTuple):
    """A sentence after the model's pass."""

    text: Text  # its visible words
    arrays: Arrays
    gold_root: int | None


class FittedProbe(Probe):
    """It owns its model, its weights, its decoder, its controls and their provenance."""

    @property
    def weights(self) -> Weights:
        return cast(Fitted, self.method).found

    @property
    def part(self) -> str:
        """Whether this is the probe itself, or which of its controls."""
        return cast(Fitted, self.settings.method).part

    @property
    def labelled(self) -> bool:
        return self.part != TEACHER and self.weights.readouts[self.part].offsets is not None

    @property
    def group(self) -> Hashable:
        return self.weights.evidence(TEACHER).linked

    def measure(self, texts: Sequence[Words], names: Sequence[str] | None = None) -> list[Impact]:
        return [cast(Impact, one.impact) for one in self.but(decoder="argmax").parse(texts, names)]

    @classmethod
    @torch.no_grad()
    def parse_group(
        cls,
        probes: Sequence[Any],
        texts: Sequence[Text],
        names: Sequence[str] | None,
        gold_roots: Sequence[int | None] | None,
    ) -> list[Parsed]:
        """One pass serves all these probes, and no more than a few sentences' states are held."""
        encoder, runner = probes[0].encoder, probes[0].runner
        prepared = prepare(encoder, [probe.method for probe in probes], texts, names)
        wanted = [probe.weights.evidence(probe.part) for probe in probes]
        shared = Evidence.covering(wanted)
        results = runner.gather(encoder, [shared], prepared)
        stream = (
            (place, shown, measured)
            for shown, measured, _ in results
            for place in prepared.places[shown]
        )
        found: list[dict[int, Parse]] = [{} for _ in probes]
        while chunk := list(islice(stream, _SENTENCES_AT_ONCE)):
            for probe, own, parses in zip(probes, wanted, found, strict=True):
                reads = {
                    place: _Read(
                        shown,
                        shared.narrowed(measured[shared], own),
                        gold_roots[place] if gold_roots else None,
                    )
                    for place, shown, measured in chunk
                    if shown
                }
                parses.update(probe._parses(reads, texts))
        return [
            Parsed([parses.get(at) or probe._of_blanks(text) for at, text in enumerate(texts)], 0)
            for probe, parses in zip(probes, found, strict=True)
        ]

    def _parses(
        self, reads: dict[int, _Read], texts: Sequence[Text]
    ) -> Iterator[tuple[int, Parse]]:
        """By their places among the `texts`, which may hold blank words too."""
        if not reads:
            return iter(())
        sentences, whole = list(reads.values()), [texts[place] for place in reads]
        features, scores = self._scores(sentences)
        impacts = [*map(_impact, scores, whole)]
        roots = [read.gold_root for read in sentences]
        trees = decode_many(self.settings.decoder, impacts, whole, roots)
        labels = word_labels(self.weights, self.part, features, trees, whole)
        parses = (
            Parse(heads, impact._replace(logs=None), *own)
            for heads, impact, own in zip(trees, impacts, labels, strict=True)
        )
        return zip(reads, parses, strict=True)

    def _scores(self, sentences: Sequence[_Read]) -> tuple[Tensor | None, list[np.ndarray]]:
        """All words' (words, inputs) features, and each sentence's log probabilities of heads."""
        if self.part == TEACHER:
            taught = (self.weights.scores(TEACHER, read.arrays, read.text) for read in sentences)
            return None, [scores.numpy() for scores in taught]
        readout = self.weights.readouts[self.part]
        states = np.concatenate([read.arrays["states"][:, 0] for read in sentences])
        features = readout.features(readout.standardised(torch.from_numpy(states)))
        values = mapped(features, readout.arcs).split([len(read.text) for read in sentences])
        by_length = defaultdict(list)
        for number, own in enumerate(values):
            by_length[len(own)].append(number)
        scores: dict[int, np.ndarray] = {}
        for numbers in by_length.values():
            alike = torch.stack([values[number] for number in numbers])
            scores.update(zip(numbers, self.weights.head_scores(alike).numpy(), strict=True))
        return features, [scores[number] for number in range(len(sentences))]

    def _of_blanks(self, text: Text) -> Parse:
        """A sentence with no visible word."""
        impact = Impact(np.zeros((len(text), len(text)), np.float32))
        trees = decode_many(self.settings.decoder, [impact], [text], [0])
        return Parse(
            trees[0], impact, *word_labels(self.weights, self.part, None, trees, [text])[0]
        )


def _impact(scores: np.ndarray, text: Text) -> Impact:
    """The visible words' scores, spread over all words. A blank word has no probability."""
    if not np.isfinite(scores).all():
        raise ProbeError(f"The model's states are not finite for {' '.join(text)[:60]!r}.")
    scores = np.maximum(scores, _LEAST_LOG)
    if len(scores) < len(text):
        shown, spread = visible(text), np.full((len(text), len(text)), -np.inf, np.float32)
        spread[np.ix_(shown, shown)] = scores
        scores = spread
    return Impact.of_logs(scores)
