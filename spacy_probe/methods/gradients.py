"""Methods that mask a piece or word and differentiate the model's prediction for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..common.words import Words
from ..errors import require_choice, require_positive
from ..models import Encoder, Pieces, Stack
from ..registry import methods
from .base import Measured, Method, Passes, require_index, require_lm_head
from .masks import Batch, Masks

MASKS = ("piece", "word")
TRUE_TARGETS = ("logit", "log_probability")
TARGETS = (*TRUE_TARGETS, "top_logit")

Attribute = Callable[[Batch, Tensor], None]


@dataclass(frozen=True)
class _Attributions(Passes):
    mask: str
    target: str

    def cost(self, pieces: Pieces) -> int:
        return 2 * len(pieces.ids) * len(pieces.words if self.mask == "word" else pieces.ids)

    def predict(self, encoder: Encoder, batch: Batch, top: Tensor) -> Tensor:
        """(rows,): the target, summed over each row's masked pieces."""
        if self.target == "logit":
            values = encoder.network.piece_logits(top, batch.truth)
        elif self.target == "top_logit":
            values = encoder.network.logits(top).amax(-1)
        else:
            log_probabilities = encoder.network.logits(top).log_softmax(-1)
            values = log_probabilities.gather(1, batch.truth[:, None])[:, 0]
        return encoder.zeros(len(batch.ids)).index_add(0, encoder.tensor(batch.row), values)

    def collect(
        self, encoder: Encoder, stack: Stack, shape: tuple[int, ...], attribute: Attribute
    ) -> list[np.ndarray]:
        """Have `attribute` fill (*shape, rows, length) for each batch; pool that over words."""
        masks = Masks.single(stack, self.mask)
        values = encoder.zeros(*shape, len(masks), stack.length)
        encoder.in_batches(
            len(masks),
            2 * stack.length,  # the backward pass counts against the budget too
            lambda rows: attribute(masks.batch(encoder, rows), values[..., rows, :]),
        )
        by_pass = values.cpu().numpy()
        matrices = []
        for index, pieces in enumerate(stack.inputs):
            own, pooling = masks.inputs == index, pieces.pooling()
            by_word = by_pass[..., own, :] @ pooling.T
            if self.mask == "piece":
                by_word = pooling[:, masks.units[own, 0]] @ by_word
            matrices.append(by_word)
        return matrices


@dataclass(frozen=True)
class Gradients(_Attributions):
    """Yields (2, layers, words, words): the gradient's norm, and its product with the input."""

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        from captum.attr import Saliency as Explainer

        def record(out: Tensor, states: Tensor, gradient: Tensor) -> None:
            out[0] = torch.linalg.vector_norm(gradient, dim=-1)
            out[1] = torch.linalg.vecdot(gradient, states).abs()

        def attribute(batch: Batch, out: Tensor) -> None:
            def forward(embeddings: Tensor) -> Tensor:
                below, top = encoder.network.trace(embeddings, batch.read)
                # The way back to the embeddings passes every layer, so each is recorded en route.
                for layer, states in enumerate(below[1:], start=1):
                    states.register_hook(partial(record, out[:, layer], states.detach()))
                return self.predict(encoder, batch, top)

            embeddings = encoder.network.embed(batch.ids).requires_grad_()
            gradient = Explainer(forward).attribute(embeddings, abs=False)
            record(out[:, 0], embeddings.detach(), gradient)

        return self.collect(encoder, stack, (2, encoder.layers), attribute)


@dataclass(frozen=True)
class PathGradients(_Attributions):
    """Yields (words, words): Integrated Gradients from all-zero word embeddings."""

    steps: int

    def cost(self, pieces: Pieces) -> int:
        return self.steps * super().cost(pieces)

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        from captum.attr import IntegratedGradients as Explainer

        def attribute(batch: Batch, out: Tensor) -> None:
            def forward(embeddings: Tensor) -> Tensor:
                top = encoder.network.trace(embeddings.float(), batch.read).top
                return self.predict(encoder, batch, top)

            attributions = Explainer(forward).attribute(
                encoder.network.embed(batch.ids),
                n_steps=self.steps,
                internal_batch_size=len(batch.ids),
            )
            out[:] = torch.linalg.vector_norm(attributions, dim=-1)

        return self.collect(encoder, stack, (), attribute)


@methods.register("saliency")
@dataclass(frozen=True)
class Saliency(Method):
    """The norm of the gradient by word j's states at `layer`; layer 0 is the word embeddings."""

    layer: int = 0
    mask: str = "piece"
    target: str = "logit"
    _variant: ClassVar[int] = 0

    def __post_init__(self) -> None:
        require_choice("mask", self.mask, MASKS)
        require_choice("target", self.target, TARGETS)

    def check(self, encoder: Encoder) -> None:
        require_lm_head(encoder, "a gradient method")
        require_index("layer", self.layer, 0, encoder.layers - 1, encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (Gradients(self.mask, self.target),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self.passes()[0]][self._variant, self.layer]


@methods.register("gradient_x_input")
@dataclass(frozen=True)
class GradientXInput(Saliency):
    """The size of the dot product of that gradient with the states themselves."""

    _variant: ClassVar[int] = 1


@methods.register("integrated_gradients")
@dataclass(frozen=True)
class IntegratedGradients(Method):
    """The norm of the Integrated Gradients attribution to word j's embeddings."""

    steps: int = 16
    mask: str = "piece"
    target: str = "logit"

    def __post_init__(self) -> None:
        require_positive("steps", self.steps)
        require_choice("mask", self.mask, MASKS)
        require_choice("target", self.target, TRUE_TARGETS)

    def check(self, encoder: Encoder) -> None:
        require_lm_head(encoder, "a gradient method")

    def passes(self) -> tuple[Passes, ...]:
        return (PathGradients(self.mask, self.target, self.steps),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self.passes()[0]]
