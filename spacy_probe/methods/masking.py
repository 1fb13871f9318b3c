"""Methods that mask word j and measure what that changes at word i."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..common.words import Words
from ..errors import ProbeError, require_choice, require_positive
from ..models import Encoder, Pieces, Stack
from ..registry import methods
from .base import Measured, Method, Passes, from_one, require_index, require_lm_head
from .masks import NOTHING, Masks

DISTANCES = ("euclidean", "cosine")


def _states(encoder: Encoder, ids: Tensor, read: Tensor) -> Tensor:
    """(layers, read, hidden): the output of every layer at the positions read."""
    below, top = encoder.network.trace(encoder.network.embed(ids), read)
    return torch.stack([*(states.flatten(0, 1)[read] for states in below[1:]), top])


def _distances(before: Tensor, after: Tensor) -> Tensor:
    """(2, ...): Euclidean and cosine distance along the last axis."""
    chord = F.normalize(before, dim=-1) - F.normalize(after, dim=-1)
    # Half the squared chord is one minus the cosine, without the cancellation near zero.
    return torch.stack([(before - after).norm(dim=-1), chord.square().sum(-1) / 2])


@dataclass(frozen=True)
class PairMasks(Passes):
    """Yields (2, 2, layers, words, words): [words, start token] x [Euclidean, cosine].

    All rows of a start-token matrix are alike. With `probability` it is (2, 1, 1, words, words).
    """

    probability: bool

    def cost(self, pieces: Pieces) -> int:
        return len(pieces.ids) * (1 + len(pieces.words) * (len(pieces.words) + 1) // 2)

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        singles, pairs = Masks.single(stack).with_unmasked(), Masks.pairs(stack)
        variants, layers = (1, 1) if self.probability else (2, encoder.layers)
        width = 1 if self.probability else encoder.checkpoint.model.config.hidden_size
        # A slot is a piece of the stack. The start token's reading is that of the unmasked pass.
        alone = encoder.zeros(layers, stack.ids.size, width)
        impact = encoder.zeros(variants, layers, stack.ids.size, stack.owners.max() + 1)

        def observe(ids: Tensor, read: Tensor, slot: np.ndarray) -> Tensor:
            if not self.probability:
                return _states(encoder, ids, read)
            top = encoder.network.trace(encoder.network.embed(ids), read).top
            truth = encoder.tensor(stack.ids.ravel()[slot])
            return encoder.network.logits(top).softmax(-1).gather(1, truth[:, None])[None]

        def compare(slot: np.ndarray, word: np.ndarray, after: Tensor) -> None:
            slots = encoder.tensor(slot)
            before = alone[:, slots]
            change = (before - after)[None, ..., 0] if self.probability else None
            impact[:, :, slots, encoder.tensor(word)] = (
                _distances(before, after) if change is None else change
            )

        def mask_one(rows: slice) -> None:
            batch, word = singles.batch(encoder, rows), singles.units[rows, 0]
            start = singles.inputs[rows] * stack.length
            slot = np.r_[start, start[batch.row] + batch.position]
            read = torch.cat([encoder.tensor(np.arange(len(start)) * stack.length), batch.read])
            seen = observe(batch.ids, read, slot)
            masked = np.flatnonzero(word != NOTHING)
            kept = np.delete(np.arange(len(slot)), masked)
            alone[:, encoder.tensor(slot[kept])] = seen[:, encoder.tensor(kept)]
            compare(start[masked], word[masked], seen[:, encoder.tensor(masked)])

        def mask_two(rows: slice) -> None:
            batch = pairs.batch(encoder, rows)
            slot = pairs.inputs[rows][batch.row] * stack.length + batch.position
            partner = pairs.units[rows][batch.row].sum(axis=1) - stack.owners.ravel()[slot]
            compare(slot, partner, observe(batch.ids, batch.read, slot))

        encoder.in_batches(len(singles), stack.length, mask_one)
        encoder.in_batches(len(pairs), stack.length, mask_two)
        by_input = np.split(impact.cpu().numpy(), len(stack.inputs), axis=2)
        matrices = []
        for pieces, by_piece in zip(stack.inputs, by_input, strict=True):
            by_piece = by_piece[..., : len(pieces.words)]
            by_word = pieces.pooling() @ by_piece
            matrices.append(np.stack(np.broadcast_arrays(by_word, by_piece[..., :1, :])))
        return matrices


@dataclass(frozen=True)
class SingleMasks(Passes):
    """Yields (2, layers, words, words): Euclidean and cosine distance from the unmasked pass."""

    def cost(self, pieces: Pieces) -> int:
        return len(pieces.ids) * (1 + len(pieces.words))

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        masks = Masks.single(stack).with_unmasked()
        count, hidden = len(stack.inputs), encoder.checkpoint.model.config.hidden_size
        unmasked = encoder.zeros(encoder.layers, count, stack.length, hidden)
        impact = encoder.zeros(2, encoder.layers, len(masks), stack.length)

        def work(rows: slice) -> None:
            ids = masks.batch(encoder, rows).ids
            everywhere = torch.arange(ids.numel(), device=encoder.device)
            seen = _states(encoder, ids, everywhere).unflatten(1, tuple(ids.shape))
            unmasked[:, rows] = seen[:, : max(0, count - rows.start)]
            inputs = encoder.tensor(masks.inputs[rows])
            for layer, after in enumerate(seen):
                impact[:, layer, rows] = _distances(unmasked[layer, inputs], after)

        encoder.in_batches(len(masks), stack.length, work)
        by_pass = impact[:, :, count:].cpu().numpy()
        return [
            pieces.pooling() @ by_pass[:, :, masks.inputs[count:] == index].swapaxes(-1, -2)
            for index, pieces in enumerate(stack.inputs)
        ]


@methods.register("perturbed_masking")
@dataclass(frozen=True)
class PerturbedMasking(Method):
    """With word i masked, how far masking word j too moves i's state (Wu et al. 2020)."""

    layer: int = -1
    metric: str = "euclidean"
    max_words: int = 600

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, (*DISTANCES, "probability"))
        require_positive("max_words", self.max_words)

    def check(self, encoder: Encoder) -> None:
        require_index("layer", self.layer, 1, encoder.layers, encoder)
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
        return (PairMasks(self.metric == "probability"),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return self._select(measured)[0]

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        return None if self.metric == "probability" else self._select(measured)[1].diagonal()

    def _select(self, measured: Measured) -> np.ndarray:
        values = measured[self.passes()[0]]
        if self.metric == "probability":
            return values[:, 0, 0]
        return values[:, DISTANCES.index(self.metric), from_one(self.layer)]


@methods.register("occlusion")
@dataclass(frozen=True)
class Occlusion(Method):
    """How far masking word j alone moves the state of word i, which stays visible."""

    layer: int = -1
    metric: str = "euclidean"

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, DISTANCES)

    def check(self, encoder: Encoder) -> None:
        require_index("layer", self.layer, 1, encoder.layers, encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (SingleMasks(),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[SingleMasks()][DISTANCES.index(self.metric), from_one(self.layer)]
