"""Occlusion: hide word j, and measure what that changes at word i."""

from dataclasses import dataclass

import numpy as np

from ..common.words import Words
from ..errors import require_choice
from ..models import Encoder, Pieces, Stack
from ..registry import methods
from .distances import DISTANCES, distances, layer_states
from .layers import AtLayer
from .masks import Masks
from .passes import Arrays, LayeredPasses, Measured, Passes


@dataclass(frozen=True)
class SingleMasks(LayeredPasses):
    """Yields "euclidean" and "cosine", each (layers, words, words): from the unmasked pass."""

    def cost(self, pieces: Pieces) -> int:
        return len(pieces.ids) * (1 + len(pieces.words))

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        masks, count = Masks.single(stack).with_unmasked(), len(stack.inputs)
        layers = self.layers(encoder)
        unmasked = encoder.zeros(layers, count, stack.width, encoder.hidden)
        impact = encoder.zeros(len(DISTANCES), layers, len(masks), stack.width)

        def work(part: slice) -> None:
            rows, inputs = masks.hide(encoder, part).rows, encoder.tensor(masks.inputs[part])
            unmasked_rows = max(0, count - part.start)  # they come first
            for layer, states in enumerate(layer_states(encoder, rows, layers, None)):
                after, before = rows.pad(states), unmasked[layer, :, : rows.width]
                before[part] = after[:unmasked_rows]
                impact[:, layer, part, : rows.width] = distances(before[inputs], after)

        encoder.in_batches(masks.lengths, work)
        by_word = np.split(impact[:, :, count:].cpu().numpy(), np.cumsum(stack.sizes)[:-1], axis=2)
        results = []
        for pieces, on_pieces in zip(stack.inputs, by_word, strict=True):
            on_words = pieces.pooling() @ on_pieces[..., : len(pieces.ids)].swapaxes(-1, -2)
            results.append(dict(zip(DISTANCES, encoder.objective.complete(on_words), strict=True)))
        return results

    def suffices(self, stored: Arrays, encoder: Encoder) -> bool:
        return len(stored["euclidean"]) >= self.layers(encoder)


@methods.register("occlusion")
@dataclass(frozen=True)
class Occlusion(AtLayer):
    """How far hiding word j alone moves the state of word i, which stays visible."""

    layer: int = -1
    metric: str = "euclidean"

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, DISTANCES)

    def passes(self) -> tuple[Passes, ...]:
        return (SingleMasks(depth=self.depth),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[SingleMasks()][self.metric][self.index]
