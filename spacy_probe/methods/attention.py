"""Methods that read attention weights from one unmasked pass."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..common.words import Words
from ..errors import ProbeError
from ..models import Encoder, Stack
from ..registry import methods
from .base import from_one, require_index
from .layers import AtLayer
from .passes import Arrays, LayeredPasses, Measured, Passes


@dataclass(frozen=True)
class AttentionWeights(LayeredPasses):
    """Yields "heads", (layers, heads, words, words), and "rollout", (layers, words, words).

    Attention to a word is the sum over its pieces; attention from it is their mean. What goes to
    special tokens, such as a causal model's sink, is left out.
    """

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        results: list[Arrays] = []
        encoder.in_batches(
            stack.lengths, lambda part: results.extend(self._of(encoder, stack, part))
        )
        return results

    def suffices(self, stored: Arrays, encoder: Encoder) -> bool:
        return len(stored["heads"]) >= self.layers(encoder)

    def _of(self, encoder: Encoder, stack: Stack, part: slice) -> list[Arrays]:
        """One batch. Each layer is pooled as it comes, so only one is held by piece."""
        rows, sizes = encoder.rows(stack, part), stack.sizes[part]
        member = stack.owners[part, None, : rows.width] == np.arange(sizes.max())[:, None]
        summing = encoder.tensor(member).float()  # (rows, words, width)
        averaging = summing / summing.sum(-1, keepdim=True).clamp(min=1)
        identity = torch.eye(rows.width, device=encoder.device)
        flow = summing.mT  # (rows, width, words): what each piece has drawn from each word so far
        layers, words = self.layers(encoder), sizes.max()
        heads = encoder.zeros(layers, rows.count, encoder.heads, words, words)
        rollout = encoder.zeros(layers, rows.count, words, words)
        unfilled = zip(heads, rollout, strict=True)

        def pool(weights: Tensor) -> None:
            nonlocal flow
            flow = (weights.mean(1) + identity) / 2 @ flow
            its_heads, its_rollout = next(unfilled)
            to_words = torch.einsum("rhpq,rjq->rhpj", weights, summing)
            its_heads[:] = torch.einsum("rip,rhpj->rhij", averaging, to_words)
            its_rollout[:] = averaging @ flow

        one_token = rows.index(np.zeros(1, int), 0)  # no state is wanted of the top layer
        encoder.trace(rows, one_token, layers, pool)
        arrays = {"heads": heads.cpu().numpy(), "rollout": rollout.cpu().numpy()}
        complete = encoder.objective.complete
        return [
            {name: complete(values[:, row, ..., :size, :size]) for name, values in arrays.items()}
            for row, size in enumerate(sizes)
        ]


def require_attention(encoder: Encoder) -> None:
    if not encoder.heads:
        raise ProbeError(f"{encoder.checkpoint.name} has no attention. Choose another method.")


@dataclass(frozen=True)
class _OfAttention(AtLayer):
    def check(self, encoder: Encoder) -> None:
        require_attention(encoder)
        super().check(encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (AttentionWeights(depth=self.depth),)


@methods.register("attention")
@dataclass(frozen=True)
class Attention(_OfAttention):
    """Word i's attention to word j, in one head or averaged over the layer's. Both count from 1."""

    head: int | None = None
    default_depth: ClassVar[float] = 1 / 4  # higher layers of many models look at one token

    def check(self, encoder: Encoder) -> None:
        super().check(encoder)
        if self.head is not None:
            require_index("head", self.head, 1, encoder.heads, encoder)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        heads = measured[AttentionWeights()]["heads"][self.index]
        return heads.mean(axis=0) if self.head is None else heads[from_one(self.head)]


@methods.register("attention_rollout")
@dataclass(frozen=True)
class AttentionRollout(_OfAttention):
    """The product of the layers' mean attention, each mixed half and half with the identity."""

    default_depth: ClassVar[float] = 1 / 8  # further up, every row tends to the same

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[AttentionWeights()]["rollout"][self.index]
