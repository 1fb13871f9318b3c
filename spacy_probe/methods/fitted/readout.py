"""The probe itself: from each word's state to arc scores, relations and word classes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

_SCALARS = 8  # the values that `arc_scores` reads one at a time
FARTHEST = 4  # a relation's score tells the distances to the head apart up to this


class Readout(NamedTuple):
    """A probe's maps. Each is (inputs + 1, outputs), with its bias in the last row.

    Without `hidden` the probe is linear. A probe that was fitted to raw text has only `arcs`.
    """

    arcs: Tensor  # to the values that `arc_scores` reads
    scaling: Tensor | None = None  # (2, hidden): the mean and deviation that standardise a state
    hidden: Tensor | None = None  # to a hidden layer, which the other maps then read
    upos: Tensor | None = None  # to a score for each word class
    as_dependent: Tensor | None = None  # to a word's score for each relation to its head
    as_head: Tensor | None = None  # and for each relation of its dependents
    offsets: Tensor | None = None  # (2 * FARTHEST + 1, relations): a bias for where the head is

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], part: str) -> "Readout":
        names = {field: _array_name(part, field) for field in cls._fields}
        maps = {field: arrays[name] for field, name in names.items() if name in arrays}
        return cls(**{field: torch.tensor(values).float() for field, values in maps.items()})

    def arrays(self, part: str) -> dict[str, np.ndarray]:
        """As a probe's folder stores them. The maps lose nothing that matters in float16."""
        return {
            _array_name(part, field): (values if field == "scaling" else values.half()).numpy()
            for field, values in self.maps().items()
        }

    def maps(self) -> dict[str, Tensor]:
        return {field: values for field, values in self._asdict().items() if values is not None}

    def standardised(self, states: Tensor) -> Tensor:
        return states if self.scaling is None else (states - self.scaling[0]) / self.scaling[1]

    def features(
        self, standardised: Tensor, dropout: Callable[[Tensor], Tensor] = lambda values: values
    ) -> Tensor:
        """(..., hidden) to (..., inputs), which the other maps read."""
        states = dropout(standardised)
        if self.hidden is None:
            return states
        return dropout(F.gelu(mapped(states, self.hidden)))

    def relation_scores(self, features: Tensor, heads: Tensor) -> Tensor:
        """(words, relations), from (words, inputs) and the place of each word's head among them."""
        assert not (self.as_dependent is None or self.as_head is None or self.offsets is None)
        steps = (heads - torch.arange(len(heads))).clamp(-FARTHEST, FARTHEST)
        of_words = mapped(features, self.as_dependent) + mapped(features, self.as_head)[heads]
        return of_words + self.offsets[steps + FARTHEST]


def _array_name(part: str, field: str) -> str:
    return part if field == "arcs" else f"{part}_{field}"


def mapped(inputs: Tensor, matrix: Tensor) -> Tensor:
    return F.linear(inputs, matrix[:-1].T, matrix[-1])


def width(rank: int) -> int:
    """How many values each word is mapped to."""
    return 4 * rank + _SCALARS


def arc_scores(values: Tensor) -> Tensor:
    """(..., words, width) to (..., words, words). [i, j]: j heads i; [i, i]: i is the root.

    Words that belong together lie close in one subspace, and a dependent matches its head in
    another. Each word also says how good a head or root it is, and on which side and how far off
    it expects its head and its dependents, so that one map can serve every word order.
    """
    rank = (values.shape[-1] - _SCALARS) // 4
    place, seeks, offers, scalars = values.split([2 * rank, rank, rank, _SCALARS], dim=-1)
    as_dependent, as_head = scalars[..., :, None, :5], scalars[..., None, :, 5:]
    root, head_side, head_reach, head_is_next, head_is_previous = as_dependent.unbind(-1)
    headness, dependent_side, dependent_reach = as_head.unbind(-1)

    norms = place.square().sum(-1)
    squared_distance = norms[..., :, None] + norms[..., None, :] - 2 * place @ place.mT
    positions = torch.arange(values.shape[-2], device=values.device)
    steps = positions - positions[:, None]
    scores = (
        seeks @ offers.mT
        - squared_distance
        + headness
        + (head_side + dependent_side) * steps.sign()
        + (head_reach + dependent_reach) * steps.abs().clamp(min=1).log()
        + head_is_next * (steps == 1)
        + head_is_previous * (steps == -1)
    )
    return torch.where(steps == 0, root, scores)
