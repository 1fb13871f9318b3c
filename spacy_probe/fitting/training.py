"""Training a student on trees: gold ones, or those that it decodes together with its teacher."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..decoders.chart import best_projective
from ..methods.fitted.student import arc_scores, width
from .corpus import Corpus, Reduced
from .recipe import Schedule

_MASKED = -1e4


class _Batch(NamedTuple):
    """Sentences of like length."""

    sentences: np.ndarray  # (rows,) numbers
    words: Tensor  # (rows, longest): places among the corpus's words
    present: Tensor  # (rows, longest): false for padding


class Student:
    """A linear map of the reduced states, which `arc_scores` reads."""

    def __init__(self, corpus: Corpus, reduced: Reduced, schedule: Schedule, seed: int) -> None:
        self.corpus, self.reduced, self.schedule = corpus, reduced, schedule
        self.states = torch.from_numpy(reduced.values)
        self.batches = list(_batches(corpus, schedule.batch_words))
        self.random = torch.Generator().manual_seed(seed)
        dimensions = self.states.shape[1]
        start = torch.randn(dimensions, width(schedule.rank), generator=self.random)
        self.matrix = (0.15 * start / dimensions**0.5).requires_grad_()
        self.bias = torch.zeros(width(schedule.rank), requires_grad=True)

    def train(self, trees: Sequence[np.ndarray]) -> None:
        """One round. Heads count from 1, with 0 for the root. The learning rate falls to zero."""
        schedule, heads = self.schedule, np.concatenate(trees)
        targets = torch.from_numpy(np.where(heads == 0, self.corpus.positions, heads - 1))
        optimiser = torch.optim.AdamW(
            [self.matrix, self.bias], weight_decay=schedule.weight_decay, fused=True
        )
        epochs = max(schedule.epochs, -(-schedule.least_steps // len(self.batches)))
        order = torch.cat(
            [torch.randperm(len(self.batches), generator=self.random) for _ in range(epochs)]
        )
        for step, number in enumerate(order.tolist()):
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * (1 - step / len(order))
            optimiser.zero_grad()
            self._loss(self.batches[number], targets).backward()
            optimiser.step()

    @torch.no_grad()
    def scores(self) -> list[np.ndarray]:
        """Each sentence's (words, words) log probabilities, with the root's on the diagonal."""
        found = {}
        for batch in self.batches:
            padded = self._scores(batch, self.states[batch.words].float()).log_softmax(-1).numpy()
            for sentence, scores in zip(batch.sentences, padded, strict=True):
                size = self.corpus.sizes[sentence]
                found[sentence] = scores[:size, :size]
        return [found[sentence] for sentence in range(len(found))]

    def on_states(self) -> np.ndarray:
        """(hidden + 1, width), as the probe's folder stores it."""
        linear = torch.vstack([self.matrix, self.bias]).detach().numpy()
        return self.reduced.on_states(linear).astype(np.float16)

    def _scores(self, batch: _Batch, states: Tensor) -> Tensor:
        scores = arc_scores(states @ self.matrix + self.bias)
        return scores.masked_fill(~batch.present[:, None], _MASKED)

    def _loss(self, batch: _Batch, targets: Tensor) -> Tensor:
        """The cross-entropy of each word's head, and of each sentence's root among its words."""
        states, dropout = self.states[batch.words].float(), self.schedule.dropout
        kept = torch.rand(states.shape, generator=self.random) >= dropout
        scores, heads = self._scores(batch, states * kept / (1 - dropout)), targets[batch.words]
        of_heads = F.cross_entropy(scores[batch.present], heads[batch.present], reduction="sum")
        is_root = batch.present & (heads == torch.arange(heads.shape[1]))
        of_roots = -scores.diagonal(0, 1, 2).log_softmax(-1)[is_root].sum()
        return (of_heads + of_roots) / self.schedule.batch_words


def self_train(
    student: Student, teacher: Sequence[np.ndarray], after_round: Callable[[], object]
) -> None:
    """The teacher keeps its say in every round, since a student alone drifts."""
    for done in range(student.schedule.rounds):
        scores = [*map(np.add, teacher, student.scores())] if done else teacher
        student.train(_trees(student.corpus, scores))
        after_round()


def _trees(corpus: Corpus, scores: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The best projective trees. A closing mark that heads nothing hangs on the root."""
    trees = best_projective(scores)
    for heads, span in zip(trees, corpus.spans, strict=True):
        if corpus.punctuation[span][-1] and len(heads) not in heads:
            heads[-1] = heads.argmin() + 1
    return trees


def _batches(corpus: Corpus, words: int) -> Iterator[_Batch]:
    order = np.argsort(-corpus.sizes, kind="stable")
    while len(order):
        longest = corpus.sizes[order[0]]
        sentences, order = np.split(order, [max(1, words // longest)])
        present = np.arange(longest) < corpus.sizes[sentences, None]
        starts = np.array([corpus.spans[sentence].start for sentence in sentences])
        places = (starts[:, None] + np.arange(longest)) * present
        yield _Batch(sentences, torch.from_numpy(places), torch.from_numpy(present))
