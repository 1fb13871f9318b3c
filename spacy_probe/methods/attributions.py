"""Passes that have the model predict a piece or word, and differentiate that prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ..errors import ProbeError
from ..models import Encoder, Pieces, Stack
from ..models.objectives import Question
from .masks import Masks
from .passes import Arrays, Passes

Attribute = Callable[[Question], Tensor]


@dataclass(frozen=True)
class _Attributions(Passes):
    mask: str
    target: str

    def cost(self, pieces: Pieces) -> int:
        return 2 * len(pieces.ids) * len(pieces.words if self.mask == "word" else pieces.ids)

    def predict(self, encoder: Encoder, question: Question, top: Tensor) -> Tensor:
        """(rows,): the target, summed over the pieces that each row predicts."""
        if self.target == "logit":
            values = encoder.network.piece_logits(top, question.truth)
        elif self.target == "top_logit":
            values = encoder.network.logits(top).amax(-1)
        else:
            log_probabilities = encoder.network.logits(top).log_softmax(-1)
            values = log_probabilities.gather(1, question.truth[:, None])[:, 0]
        return encoder.zeros(question.rows.count).index_add(0, encoder.tensor(question.row), values)

    def collect(
        self, encoder: Encoder, stack: Stack, shape: tuple[int, ...], attribute: Attribute
    ) -> list[np.ndarray]:
        """`attribute` gives (tokens, *shape) a batch. Each input gets (*shape, words, words)."""
        masks = Masks.single(stack, self.mask)
        values = encoder.zeros(len(masks), stack.width, *shape)

        def work(part: slice) -> None:
            question = masks.ask(encoder, part)
            values[part, : question.rows.width] = question.rows.pad_with_zeros(attribute(question))

        encoder.in_batches(masks.asked_lengths(encoder), work, backward=True)
        by_pass = np.moveaxis(values.cpu().numpy(), (0, 1), (-2, -1))
        matrices = []
        for index, pieces in enumerate(stack.inputs):
            own, pooling = masks.inputs == index, pieces.pooling()
            by_word = by_pass[..., own, : len(pieces.ids)] @ pooling.T
            if self.mask == "piece":
                by_word = pooling[:, masks.units[own, 0]] @ by_word
            matrices.append(encoder.objective.complete(by_word))
        return matrices


@dataclass(frozen=True)
class Gradients(_Attributions):
    """Yields the gradient's "norm", and "times_input", each (layers, words, words)."""

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        matrices = self.collect(encoder, stack, (2, encoder.layers), partial(self._of, encoder))
        return [{"norm": norm, "times_input": product} for norm, product in matrices]

    def _of(self, encoder: Encoder, question: Question) -> Tensor:
        """(tokens, 2, layers)"""
        from captum.attr import Saliency as Explainer

        rows, by_layer = question.rows, {}

        def record(layer: int, states: Tensor, gradient: Tensor) -> None:
            states, gradient = rows.flat(states).float(), rows.flat(gradient).float()
            norm = torch.linalg.vector_norm(gradient, dim=-1)
            by_layer[layer] = torch.stack([norm, torch.linalg.vecdot(gradient, states).abs()], 1)

        def forward(embeddings: Tensor) -> Tensor:
            below, top = encoder.network.trace(embeddings, rows, question.read)
            # The way back to the embeddings passes every layer, so each is recorded en route.
            for layer, states in enumerate(below[1:], start=1):
                if states.requires_grad:
                    states.register_hook(partial(record, layer, states.detach()))
            return self.predict(encoder, question, top)

        embeddings = encoder.embed(rows).requires_grad_()
        record(0, embeddings.detach(), Explainer(forward).attribute(embeddings, abs=False))
        if missed := sorted(set(range(encoder.layers)) - set(by_layer)):
            raise ProbeError(
                f"No gradient reaches layer {missed[0]} of {encoder.checkpoint.name}, whose code"
                " reports copies of its states. Choose another method, such as occlusion."
            )
        return torch.stack([by_layer[layer] for layer in range(encoder.layers)], dim=-1)


@dataclass(frozen=True)
class PathGradients(_Attributions):
    """Yields "values", (words, words): Integrated Gradients from all-zero word embeddings."""

    steps: int

    def cost(self, pieces: Pieces) -> int:
        return self.steps * super().cost(pieces)

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        matrices = self.collect(encoder, stack, (), partial(self._of, encoder))
        return [{"values": matrix} for matrix in matrices]

    def _of(self, encoder: Encoder, question: Question) -> Tensor:
        """(tokens,). Captum takes the whole batch for one example, and one step at a time."""
        from captum.attr import IntegratedGradients as Explainer

        def forward(scaled: Tensor) -> Tensor:
            top = encoder.network.trace(scaled[0].float(), question.rows, question.read).top
            return self.predict(encoder, question, top).sum()[None]

        attributions = Explainer(forward).attribute(
            encoder.embed(question.rows)[None], n_steps=self.steps, internal_batch_size=1
        )
        return torch.linalg.vector_norm(attributions[0], dim=-1)
