"""What a fitted probe reads of a model. Either pass stops at the highest layer that it reads."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...models import Encoder, Stack
from ..passes import Arrays, Passes
from ..states import word_states

_BAND = (4, 8)  # the layers above the 4th and up to the 8th of twelve


def middle_layers(depth: int) -> tuple[int, ...]:
    """The layers that a probe reads by default. Other depths than 12 take the same fractions."""
    below, last = (round(bound * depth / 12) for bound in _BAND)
    return tuple(range(below + 1, max(last, below + 1) + 1))


def mixed(states: Tensor) -> Tensor:
    """(..., layers, hidden) to (..., hidden): the mean of the layers, each layer-normed."""
    return F.layer_norm(states, states.shape[-1:]).mean(dim=-2)


@dataclass(frozen=True, eq=False)
class Projection(Passes):
    """Yields (words, width) for each linear map, under the map's name.

    A map is (hidden + 1, width), with its bias in the last row. Those named in `of_inputs` read
    layer 0, and the others the mix of `layers`.
    """

    layers: tuple[int, ...]
    maps: dict[str, np.ndarray]
    of_inputs: tuple[str, ...]
    digest: str  # of all the above

    @property
    def per_word(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.maps)

    def identity(self) -> object:
        return [type(self).__qualname__, self.version, self.digest]

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        maps = {name: encoder.tensor(matrix) for name, matrix in self.maps.items()}

        def project(states: Tensor) -> Tensor:
            inputs, middle = mixed(states[:, :1]), mixed(states[:, 1:])
            values = [
                torch.addmm(matrix[-1], inputs if name in self.of_inputs else middle, matrix[:-1])
                for name, matrix in maps.items()
            ]
            return torch.stack(values, dim=1)

        sentences = word_states(encoder, stack, (0, *self.layers), project)
        return [dict(zip(maps, values.swapaxes(0, 1), strict=True)) for values in sentences]


@dataclass(frozen=True)
class Evidence(Passes):
    """All that fitting needs, from one pass.

    Yields "states" and "inputs", (words, hidden) in float16: the mix of `layers`, and layer 0.
    And "links", (words, words): the squared attention of those layers, averaged over heads that
    count less the more they just look at a neighbour. It is zero for a model without attention.
    """

    layers: tuple[int, ...]
    per_word: ClassVar[tuple[str, ...]] = ("states", "inputs")

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        results: list[Arrays] = []
        encoder.in_batches(
            stack.lengths, lambda part: results.extend(self._of(encoder, stack, part))
        )
        return results

    def _of(self, encoder: Encoder, stack: Stack, part: slice) -> list[Arrays]:
        rows, sizes = encoder.rows(stack, part), stack.sizes[part]
        words = np.arange(sizes.max())[:, None]
        owns = encoder.tensor(stack.owners[part, None, : rows.width] == words).float()
        means = owns / owns.sum(-1, keepdim=True).clamp(min=1)  # (rows, words, pieces)
        by_layer: list[Tensor] = []

        def keep_links(by_piece: Tensor) -> None:
            by_layer.append(_links(means[:, None] @ by_piece.float() @ owns.mT[:, None]))

        below, top = encoder.trace(
            rows, depth=max(self.layers), on_attention=keep_links if encoder.heads else None
        )
        read = [rows.pad(rows.flat([*below, top][layer])) for layer in (0, *self.layers)]
        states = torch.stack([means @ pieces.float() for pieces in read], dim=2)
        inputs, middle = (mixed(each).half().cpu().numpy() for each in states.tensor_split([1], 2))
        links = np.zeros((len(sizes), len(words), len(words)), np.float32)
        for layer in self.layers if by_layer else ():
            links += encoder.objective.complete(by_layer[layer - 1].cpu().numpy())
        links /= len(self.layers)
        return [
            {"states": middle[row, :n], "inputs": inputs[row, :n], "links": links[row, :n, :n]}
            for row, n in enumerate(sizes)
        ]


def _links(attention: Tensor) -> Tensor:
    """(rows, heads, words, words) to (rows, words, words)."""
    attention = attention * (1 - torch.eye(attention.shape[-1], device=attention.device))
    before, after = (attention.diagonal(side, -2, -1).sum(-1) for side in (-1, 1))
    local = torch.maximum(before, after) / attention.sum((-2, -1)).clamp(min=1e-9)
    return ((1 - local)[..., None, None] * attention.square()).mean(dim=1)
