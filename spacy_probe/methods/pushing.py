"""The change to a layer's states that makes its probe read another head, and two controls."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

KINDS = ("steered", "opposite", "random")
SIZE = 0.2  # of a push, as a share of the norm of the standardised states that it moves
_STEPS = 10  # that make up one size
_LONGEST = 5  # sizes, after which a probe that will not change its reading is given up on


class LayerProbe(Protocol):
    """A probe that was fitted to one layer."""

    @property
    def scaling(self) -> Tensor:
        """(2, hidden): the mean and the deviation of the layer-normed states."""

    def log_probabilities(self, states: Tensor) -> Tensor:
        """(..., words, hidden) to (..., words, words): j heads i at [i, j], the root at [i, i]."""


class Arc(NamedTuple):
    """Positions from 0. The target's own stands for the root."""

    target: int
    expected: int | None  # None if the model does not see that word
    distractor: int


class Pushed(NamedTuple):
    """One sentence's pushes. Each array has no push first, and then one of each of `KINDS`."""

    changes: np.ndarray  # (1 + kinds, words, hidden), to be added to the states
    heads: np.ndarray  # (1 + kinds, words): the log probability of each head of the target
    size: float  # as `SIZE` is measured


def push(
    probe: LayerProbe,
    sentences: Sequence[np.ndarray],
    arcs: Sequence[Arc],
    size: float,
    seeds: Sequence[Sequence[int]],
) -> list[Pushed]:
    """For each sentence's (words, hidden) states. Each kind moves each word of the arc as far.

    Distances are between standardised states, where no dimension outweighs the others.
    """
    states = pad_sequence([torch.tensor(own) for own in sentences], batch_first=True)
    moved, padding = torch.zeros(*states.shape[:2], 1), torch.zeros(states.shape[:2])
    noise = torch.zeros_like(states)
    for row, (own, arc, seed) in enumerate(zip(sentences, arcs, seeds, strict=True)):
        moved[row, [word for word in arc if word is not None]] = 1
        padding[row, len(own) :] = -torch.inf
        noise[row, : len(own)] = torch.tensor(np.random.default_rng(seed).normal(size=own.shape))
    mean, deviation = probe.scaling
    norms = ((F.layer_norm(states, states.shape[-1:]) - mean) / deviation * moved).norm(dim=(1, 2))
    unit = deviation * states.std(dim=-1, correction=0, keepdim=True) * moved
    targets = torch.arange(len(arcs)), torch.tensor([arc.target for arc in arcs])

    def heads_after(change: Tensor) -> Tensor:
        """(sentences, words), from a change to the standardised states."""
        return (probe.log_probabilities(states + change * unit)[targets] + padding).log_softmax(-1)

    steered = _climb(heads_after, arcs, states.shape, size * norms / _STEPS)
    random = F.normalize(noise, dim=-1) * steered.norm(dim=-1, keepdim=True)
    kinds = torch.stack([torch.zeros_like(steered), steered, -steered, random])
    changes, heads = (kinds * unit).numpy(), torch.stack([*map(heads_after, kinds)]).numpy()
    sizes = (steered.norm(dim=(1, 2)) / norms).tolist()
    return [
        Pushed(changes[:, row, : len(own)], heads[:, row, : len(own)], sizes[row])
        for row, own in enumerate(sentences)
    ]


def _climb(
    heads_after: Callable[[Tensor], Tensor], arcs: Sequence[Arc], shape: torch.Size, strides: Tensor
) -> Tensor:
    """Steps up the log odds of the distractor over a rival, until it is the likeliest head.

    The rival is the expected head for the first `_STEPS`, and then whichever head is in the way.
    """
    rows, distractors = torch.arange(len(arcs)), torch.tensor([arc.distractor for arc in arcs])
    expected = torch.tensor([-1 if arc.expected is None else arc.expected for arc in arcs])
    change = torch.zeros(shape)
    for step in range(_STEPS * _LONGEST):
        with torch.enable_grad():
            heads = heads_after(change.requires_grad_())
            goes_on = (heads.argmax(dim=1) != distractors) | (step < _STEPS)
            if not (goes_on * strides).any():
                break
            rivals = heads.scatter(1, distractors[:, None], -torch.inf).argmax(dim=1)
            rivals = expected.where((expected >= 0) & (step < _STEPS), rivals)
            odds = heads[rows, distractors] - heads[rows, rivals]
            (slopes,) = torch.autograd.grad(odds.sum(), change)
        steps = F.normalize(slopes.flatten(1)) * (strides * goes_on)[:, None]
        change = change.detach() + steps.view(shape)
    return change.detach()
