"""Perturbed masking: with word i masked, mask word j too and measure what that changes at i."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..common.words import Words
from ..errors import ProbeError, require_choice, require_positive
from ..models import Encoder, Pieces, Stack
from ..models.pieces import NO_WORD
from ..registry import methods
from .base import require_both_directions, require_lm_head
from .distances import DISTANCES, distances, layer_states
from .layers import AtLayer
from .masks import Hidden, Masks
from .passes import Arrays, LayeredPasses, Measured, Passes


@dataclass(frozen=True)
class PairMasks(LayeredPasses):
    """Yields "euclidean" and "cosine", each (layers, words, words), or else "probability".

    "start_euclidean" and "start_cosine" are (words, layers): how far masking a word moves the
    start token, or in a model without one the first special token.
    """

    probability: bool
    per_word: ClassVar[tuple[str, ...]] = tuple(f"start_{name}" for name in DISTANCES)

    def cost(self, pieces: Pieces) -> int:
        return len(pieces.ids) * (1 + len(pieces.words) * (len(pieces.words) + 1) // 2)

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        alone, on_start = self._mask_each_word(encoder, stack)
        on_pieces = self._mask_each_pair(encoder, stack, alone).cpu().numpy()
        starts = np.split(on_start.cpu().numpy(), np.cumsum(stack.sizes)[:-1], axis=-1)
        results = []
        for index, pieces in enumerate(stack.inputs):
            own = on_pieces[:, :, index, : len(pieces.ids), : len(pieces.words)]
            results.append(self._name(pieces.pooling() @ own, starts[index]))
        return results

    def suffices(self, stored: Arrays, encoder: Encoder) -> bool:
        return self.probability or len(stored["euclidean"]) >= self.layers(encoder)

    def _mask_each_word(self, encoder: Encoder, stack: Stack) -> tuple[Tensor, Tensor]:
        """Each piece's reading with its own word masked: (layers, inputs, width, size).

        And each word's impact on the start token: (metrics, layers, all inputs' words).
        """
        masks, count = Masks.single(stack).with_unmasked(), len(stack.inputs)
        layers, size = (1, 1) if self.probability else (self.layers(encoder), encoder.hidden)
        alone = encoder.zeros(layers, count, stack.width, size)
        at_start = encoder.zeros(layers, len(masks), size)
        start_position = np.argmax(stack.owners == NO_WORD, axis=1) % stack.lengths

        def work(part: slice) -> None:
            hidden, inputs = masks.hide(encoder, part), masks.inputs[part]
            both = hidden._replace(  # each row's start token, then the hidden pieces
                row=np.r_[np.arange(len(inputs)), hidden.row],
                position=np.r_[start_position[inputs], hidden.position],
                input=np.r_[inputs, hidden.input],
            )
            seen = self._read(encoder, stack, both)
            at_start[:, part] = seen[:, : len(inputs)]
            input, position = map(encoder.tensor, (hidden.input, hidden.position))
            alone[:, input, position] = seen[:, len(inputs) :]

        encoder.in_batches(masks.lengths, work)
        unmasked = at_start[:, encoder.tensor(masks.inputs[count:])]
        return alone, self._change(unmasked, at_start[:, count:])

    def _mask_each_pair(self, encoder: Encoder, stack: Stack, alone: Tensor) -> Tensor:
        """Each word's impact on each piece: (metrics, layers, inputs, width, words).

        One pass serves both directions, since each of its two words is read.
        """
        masks = Masks.pairs(stack)
        metrics = 1 if self.probability else len(DISTANCES)
        impact = encoder.zeros(metrics, *alone.shape[:-1], stack.sizes.max())

        def work(part: slice) -> None:
            hidden = masks.hide(encoder, part)
            first, second = masks.units[part][hidden.row].T
            own_word = stack.owners[hidden.input, hidden.position]
            other_word = encoder.tensor(np.where(own_word == first, second, first))
            input, position = map(encoder.tensor, (hidden.input, hidden.position))
            change = self._change(alone[:, input, position], self._read(encoder, stack, hidden))
            impact[:, :, input, position, other_word] = change

        encoder.in_batches(masks.lengths, work)
        return impact

    def _read(self, encoder: Encoder, stack: Stack, at: Hidden) -> Tensor:
        """(layers, read, size): every layer's state, or the true piece's probability."""
        read = at.rows.index(at.row, at.position)
        if not self.probability:
            return torch.stack(layer_states(encoder, at.rows, self.layers(encoder), read))
        truth = encoder.tensor(stack.ids[at.input, at.position])
        logits = encoder.network.logits(encoder.trace(at.rows, read).top)
        return logits.softmax(-1).gather(1, truth[:, None])[None]

    def _change(self, before: Tensor, after: Tensor) -> Tensor:
        """(metrics, layers, read)"""
        return (before - after)[None, ..., 0] if self.probability else distances(before, after)

    def _name(self, on_words: np.ndarray, on_start: np.ndarray) -> Arrays:
        """From (metrics, layers, words, words) and (metrics, layers, words)."""
        if self.probability:
            return {"probability": on_words[0, 0]}
        names, arrays = (*DISTANCES, *self.per_word), (*on_words, *on_start.swapaxes(1, 2))
        return dict(zip(names, arrays, strict=True))


@methods.register("perturbed_masking")
@dataclass(frozen=True)
class PerturbedMasking(AtLayer):
    """With word i masked, how far masking word j too moves i's state (Wu et al. 2020)."""

    layer: int = -1
    metric: str = "euclidean"
    max_words: int = 600

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, (*DISTANCES, "probability"))
        require_positive("max_words", self.max_words)

    def check(self, encoder: Encoder) -> None:
        reason = "it reads a masked word's state, and such a model never learned to fill one in"
        require_both_directions(encoder, "Perturbed masking", reason)
        if encoder.mask_id is None:
            name = encoder.checkpoint.name
            raise ProbeError(f"{name} has no mask token for perturbed masking. Choose occlusion.")
        super().check(encoder)
        if self.metric == "probability":
            require_lm_head(encoder, "the probability metric")
            if self.layer not in (-1, encoder.layers):
                raise ProbeError("Only the last layer gives probabilities: leave layer at -1.")

    def check_length(self, words: int) -> None:
        if words > self.max_words:
            raise ProbeError(
                f"it has {words} words and perturbed masking, whose cost is cubic, takes"
                f" {self.max_words} at most. Split it, or raise the method's max_words."
            )

    def passes(self) -> tuple[Passes, ...]:
        return (PairMasks(self.metric == "probability", depth=self.depth),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        values = measured[self.passes()[0]][self.metric]
        return values if self.metric == "probability" else values[self.index]

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        if self.metric == "probability":
            return None
        return measured[self.passes()[0]][f"start_{self.metric}"][:, self.index]
