"""Training a student on trees: gold ones, or those that it decodes together with its teacher."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..methods.fitted.readout import Readout, arc_scores, mapped
from .corpus import Corpus, Inputs
from .recipe import Schedule
from .targets import Targets

_MASKED = -1e4
_WARM_UP = 0.02  # the share of a round's steps in which the learning rate rises


class _Batch(NamedTuple):
    """Sentences of like length."""

    sentences: np.ndarray  # (rows,) numbers
    words: Tensor  # (rows, longest): places among the corpus's words
    present: Tensor  # (rows, longest): false for padding


class Student:
    """A `Readout` in training. Its maps read the `inputs`, so it has no scaling of its own."""

    def __init__(
        self,
        corpus: Corpus,
        inputs: Inputs,
        start: Readout,
        schedule: Schedule,
        random: torch.Generator,
    ) -> None:
        self.corpus, self.inputs, self.schedule, self.random = corpus, inputs, schedule, random
        self.values = torch.from_numpy(inputs.values)
        self.batches = list(_batches(corpus, schedule.batch_words))
        maps = start._replace(scaling=None).maps()
        self.readout = Readout(
            **{name: each.clone().requires_grad_() for name, each in maps.items()}
        )

    def train(self, targets: Targets) -> None:
        """One round, in which the learning rate falls to zero."""
        schedule = self.schedule
        optimiser = torch.optim.AdamW(
            self.readout.maps().values(), weight_decay=schedule.weight_decay, fused=True
        )
        epochs = max(schedule.epochs, -(-schedule.least_steps // len(self.batches)))
        order = torch.cat(
            [torch.randperm(len(self.batches), generator=self.random) for _ in range(epochs)]
        )
        for step, number in enumerate(order.tolist()):
            share = min(1 - step / len(order), (step + 1) / len(order) / _WARM_UP)
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * share
            optimiser.zero_grad()
            self._loss(self.batches[number], targets).backward()
            optimiser.step()

    @torch.no_grad()
    def scores(self) -> list[np.ndarray]:
        """Each sentence's (words, words) log probabilities, with the root's on the diagonal."""
        found = {}
        for batch in self.batches:
            features = self.readout.features(self.values[batch.words].float())
            padded = self._arc_scores(batch, features).log_softmax(-1).numpy()
            for sentence, scores in zip(batch.sentences, padded, strict=True):
                size = self.corpus.sizes[sentence]
                found[sentence] = scores[:size, :size]
        return [found[sentence] for sentence in range(len(found))]

    def finished(self) -> Readout:
        """The readout of the model's own states."""
        maps = {name: each.detach().clone() for name, each in self.readout.maps().items()}
        maps["arcs"] = torch.from_numpy(self.inputs.on_standardised(maps["arcs"].numpy()))
        return Readout(**maps, scaling=torch.from_numpy(self.inputs.scaling))

    def _arc_scores(self, batch: _Batch, features: Tensor) -> Tensor:
        scores = arc_scores(mapped(features, self.readout.arcs))
        return scores.masked_fill(~batch.present[:, None], _MASKED)

    def _dropped(self, values: Tensor) -> Tensor:
        dropout = self.schedule.dropout
        shape = (len(values), 1, values.shape[-1]) if self.schedule.shared_dropout else values.shape
        return values * ((torch.rand(shape, generator=self.random) >= dropout) / (1 - dropout))

    def _loss(self, batch: _Batch, targets: Targets) -> Tensor:
        """The cross-entropy of each word's head and labels, and of each sentence's root."""
        features = self.readout.features(self.values[batch.words].float(), self._dropped)
        scores, heads = self._arc_scores(batch, features), targets.heads[batch.words]
        loss = F.cross_entropy(scores[batch.present], heads[batch.present], reduction="sum")
        is_root = batch.present & (heads == torch.arange(heads.shape[1]))
        loss = loss - scores.diagonal(0, 1, 2).log_softmax(-1)[is_root].sum()
        words = batch.words[batch.present]
        if targets.upos is not None and self.readout.upos is not None:
            upos = mapped(features, self.readout.upos)[batch.present]
            loss = loss + F.cross_entropy(upos, targets.upos[words], reduction="sum")
        if targets.relations is not None:
            row_starts = heads.shape[1] * torch.arange(len(heads))[:, None]
            places = (row_starts + heads * batch.present).flatten()
            relations = self.readout.relation_scores(features.flatten(0, 1), places)
            present = relations[batch.present.flatten()]
            loss = loss + F.cross_entropy(present, targets.relations[words], reduction="sum")
        return loss / self.schedule.batch_words


def _batches(corpus: Corpus, words: int) -> Iterator[_Batch]:
    order = np.argsort(-corpus.sizes, kind="stable")
    while len(order):
        longest = corpus.sizes[order[0]]
        sentences, order = np.split(order, [max(1, words // longest)])
        present = np.arange(longest) < corpus.sizes[sentences, None]
        starts = np.array([corpus.spans[sentence].start for sentence in sentences])
        places = (starts[:, None] + np.arange(longest)) * present
        yield _Batch(sentences, torch.from_numpy(places), torch.from_numpy(present))


def random_map(inputs: int, outputs: int, random: torch.Generator, size: float = 0.15) -> Tensor:
    """(inputs + 1, outputs), with no bias. Inputs of unit variance give outputs of `size`."""
    matrix = size * torch.randn(inputs, outputs, generator=random) / inputs**0.5
    return torch.vstack([matrix, torch.zeros(outputs)])
