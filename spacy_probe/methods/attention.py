"""Methods that read attention weights from one unmasked pass."""

from dataclasses import dataclass

import numpy as np
import torch

from ..common.words import Words
from ..models import Encoder, Stack
from ..registry import methods
from .base import Measured, Method, Passes, from_one, require_index


@dataclass(frozen=True)
class AttentionWeights(Passes):
    """Yields (layers, heads + 1, words, words). The extra head is the rollout up to that layer.

    Attention to a word is the sum over its pieces; attention from it is their mean.
    """

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        count, length = stack.ids.shape
        weights = encoder.zeros(count, encoder.layers, encoder.heads + 1, length, length)

        def work(rows: slice) -> None:
            weights[rows, :, :-1] = encoder.network.attention(encoder.tensor(stack.ids[rows]))

        encoder.in_batches(count, length, work)
        flow = identity = torch.eye(length, device=encoder.device)
        for layer in weights.unbind(1):
            layer[:, -1] = flow = (layer[:, :-1].mean(1) + identity) / 2 @ flow
        return [
            pieces.pooling() @ by_piece @ np.sign(pieces.pooling().T)
            for pieces, by_piece in zip(stack.inputs, weights.cpu().numpy(), strict=True)
        ]


@methods.register("attention")
@dataclass(frozen=True)
class Attention(Method):
    """Word i's attention to word j, in one head or averaged over the layer's. Both count from 1."""

    layer: int = -1
    head: int | None = None

    def check(self, encoder: Encoder) -> None:
        require_index("layer", self.layer, 1, encoder.layers, encoder)
        if self.head is not None:
            require_index("head", self.head, 1, encoder.heads, encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (AttentionWeights(),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        heads = measured[AttentionWeights()][from_one(self.layer), :-1]
        return heads.mean(axis=0) if self.head is None else heads[from_one(self.head)]


@methods.register("attention_rollout")
@dataclass(frozen=True)
class AttentionRollout(Method):
    """The product of the layers' mean attention, each mixed half and half with the identity."""

    layer: int = -1

    def check(self, encoder: Encoder) -> None:
        require_index("layer", self.layer, 1, encoder.layers, encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (AttentionWeights(),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[AttentionWeights()][from_one(self.layer), -1]
