"""What a fitted probe reads of a model. The pass stops at the highest layer that it reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...models import Encoder, Stack
from ..passes import Arrays, Passes

Layers = tuple[int, ...]
INPUTS: Layers = (0,)

_BAND = (4, 8)  # the layers above the 4th and up to the 8th of twelve


def middle_layers(depth: int) -> Layers:
    """The layers that a probe reads by default. Other depths than 12 take the same fractions."""
    below, last = (round(bound * depth / 12) for bound in _BAND)
    return tuple(range(below + 1, max(last, below + 1) + 1))


def normed(states: Tensor) -> Tensor:
    return F.layer_norm(states, states.shape[-1:])


@dataclass(frozen=True)
class Evidence(Passes):
    """Yields "states", (words, mixes, hidden): each mix is the mean of its layers, layer-normed.

    With `linked` layers it also yields "links", (words, words): their squared attention, averaged
    over heads that count less the more they just look at a neighbour. A model without attention
    has links of zero. One pass is too cheap to be worth a place in the cache.
    """

    mixes: tuple[Layers, ...]
    linked: Layers = ()
    per_word: ClassVar[tuple[str, ...]] = ("states",)
    cached: ClassVar[bool] = False
    dtype: ClassVar[torch.dtype] = torch.float32

    @classmethod
    def covering(cls, wanted: Iterable["Evidence"]) -> Self:
        """One pass for all of these, which must not ask for different links."""
        wanted = list(wanted)
        mixes = sorted({mix for each in wanted for mix in each.mixes})
        return cls(tuple(mixes), max(each.linked for each in wanted))

    def narrowed(self, arrays: Arrays, covered: "Evidence") -> Arrays:
        """What a pass of one mix would have yielded, from this one's arrays."""
        return arrays | {"states": arrays["states"][:, self.mixes.index(covered.mixes[0]), None]}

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
        attention: list[Tensor] = []

        def keep_links(by_piece: Tensor) -> None:
            attention.append(_links(means[:, None] @ by_piece.float() @ owns.mT[:, None]))

        read = {layer for mix in self.mixes for layer in mix}
        below, top = encoder.trace(
            rows,
            depth=max(1, *read, *self.linked),
            on_attention=keep_links if self.linked and encoder.network.gives_attention else None,
        )
        by_piece = {layer: rows.pad(rows.flat([*below, top][layer])).float() for layer in read}
        by_word = {layer: normed(means @ pieces) for layer, pieces in by_piece.items()}
        mixes = [torch.stack([by_word[layer] for layer in mix]).mean(dim=0) for mix in self.mixes]
        states = torch.stack(mixes, dim=2).to(self.dtype).cpu().numpy()
        results = [{"states": states[row, :size]} for row, size in enumerate(sizes)]
        if self.linked:
            links = np.zeros((len(sizes), len(words), len(words)), np.float32)
            for layer in self.linked if attention else ():
                links += encoder.objective.complete(attention[layer - 1].cpu().numpy())
            for arrays, own, size in zip(results, links / len(self.linked), sizes, strict=True):
                arrays["links"] = own[:size, :size]
        return results


@dataclass(frozen=True)
class KeptEvidence(Evidence):
    """The same for a fit: cached, so that an interrupted fit resumes, and half the size."""

    cached: ClassVar[bool] = True
    dtype: ClassVar[torch.dtype] = torch.float16


def _links(attention: Tensor) -> Tensor:
    """(rows, heads, words, words) to (rows, words, words)."""
    attention = attention * (1 - torch.eye(attention.shape[-1], device=attention.device))
    before, after = (attention.diagonal(side, -2, -1).sum(-1) for side in (-1, 1))
    local = torch.maximum(before, after) / attention.sum((-2, -1)).clamp(min=1e-9)
    return ((1 - local)[..., None, None] * attention.square()).mean(dim=1)
