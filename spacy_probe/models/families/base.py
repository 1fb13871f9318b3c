"""The forward pass that tuned architectures share. Each supplies the steps around attention."""

from abc import abstractmethod
from typing import Any

import torch
from torch import Tensor

from ..network import Network, OnAttention, Trace
from ..rows import Repeats, Rows
from .attention import attend, visibility


class Family(Network):
    """States are flat, (tokens, hidden), and in float32. Products run in the chosen precision.

    `self.base` is the model without its head. Its linear layers are `FrozenLinear`s.
    """

    scale: float | None = None  # of the attention scores; by default one over the root head size

    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.base, self.config = self.model.base_model, self.model.config
        self.heads: int = self.config.num_attention_heads

    @classmethod
    def fits(cls, config: Any) -> bool:
        """Whether this code covers every option of the model. If not, its stock code runs."""
        return True

    @abstractmethod
    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        """Layer 0, from the word embeddings."""

    @abstractmethod
    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        """Queries, keys and values, each (tokens, heads, head size). Layers count from 0 here."""

    @abstractmethod
    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        """The layer's output, from its input and what each token drew from the others."""

    def leave(self, states: Tensor) -> Tensor:
        """What follows the last layer, such as a final norm."""
        return states

    def before_vocabulary(self, top: Tensor) -> Tensor:
        """The language-model head, less its last linear layer."""
        return top

    def reach(self, layer: int) -> int | None:
        """How many positions away the layer's attention sees, if that is limited."""
        return None

    def trace(
        self,
        embeddings: Tensor,
        rows: Rows,
        read: Tensor | None = None,
        depth: int | None = None,
        on_attention: OnAttention | None = None,
    ) -> Trace:
        """The last layer that runs is finished only at the tokens read."""
        depth = self.config.num_hidden_layers if depth is None else depth
        visible = {
            reach: visibility(rows, self.causal, reach)
            for reach in set(map(self.reach, range(depth)))
        }
        below: list[Tensor] = []
        states = self.enter(embeddings, rows)
        if depth == 0:
            return Trace(below, states if read is None else states[read])
        for layer in range(depth):
            below.append(states)
            repeats = rows.repeats
            parts = self.project(layer, states, rows, repeats if layer else rows.input_repeats)
            context = attend(parts, rows, visible[self.reach(layer)], self.scale, on_attention)
            if layer == depth - 1 and read is not None:
                states, context, repeats = states[read], context[read], None
            states = self.finish(layer, states, context, repeats)
        return Trace(
            below, self.leave(states) if depth == self.config.num_hidden_layers else states
        )

    def logits(self, top: Tensor) -> Tensor:
        return self.model.get_output_embeddings()(self.before_vocabulary(top))

    def piece_logits(self, top: Tensor, pieces: Tensor) -> Tensor:
        vocabulary = self.model.get_output_embeddings()
        logits = (self.before_vocabulary(top) * vocabulary.weight[pieces]).sum(-1)
        return logits if vocabulary.bias is None else logits + vocabulary.bias[pieces]
