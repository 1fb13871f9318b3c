"""The forward pass that tuned architectures share. Each supplies the steps around attention."""

from abc import abstractmethod
from typing import Any

import torch
from torch import Tensor

from ..network import Change, Network, OnAttention, Trace
from ..rows import Repeats, Rows
from .attention import attend, attend_to_earlier, visibility


class Family(Network):
    """States are flat, (tokens, hidden), and in float32. Products run in the chosen precision.

    `self.base` is the model without its head. Its linear layers are `FrozenLinear`s.
    """

    scale: float | None = None  # of the attention scores; by default one over the root head size

    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.base, self.config = self.frozen.base_model, self.frozen.config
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
        change: Change | None = None,
    ) -> Trace:
        """The last layer that runs is finished only at the tokens read."""
        depth = self.config.num_hidden_layers if depth is None else depth
        visible = {
            reach: visibility(rows, self.causal, reach)
            for reach in set(map(self.reach, range(depth)))
        }
        below: list[Tensor] = []
        states = self.enter(embeddings, rows)
        repeats, input_repeats = rows.repeats, rows.input_repeats
        for layer in range(depth):
            if change and change.layer == layer:
                states, repeats, input_repeats = states + change.by, None, None
            below.append(states)
            parts = self.project(layer, states, rows, repeats if layer else input_repeats)
            reach, is_plain = self.reach(layer), parts[0].is_cpu and parts[0].dtype == torch.float32
            if self.causal and is_plain and reach is None and on_attention is None:
                context = attend_to_earlier(parts, rows, self.scale)
            else:
                context = attend(parts, rows, visible[reach], self.scale, on_attention)
            if layer == depth - 1 and read is not None:
                states, context, repeats = states[read], context[read], None
            states = self.finish(layer, states, context, repeats)
        if depth == 0 and read is not None:
            states = states[read]
        if depth == self.config.num_hidden_layers:
            states = self.leave(states)
        if change and change.layer == depth:
            states = states + (change.by if read is None else change.by[read])
        return Trace(below, states)

    def logits(self, top: Tensor) -> Tensor:
        self.require_current()
        return self.frozen.get_output_embeddings()(self.before_vocabulary(top))

    def piece_logits(self, top: Tensor, pieces: Tensor) -> Tensor:
        self.require_current()
        vocabulary = self.frozen.get_output_embeddings()
        logits = (self.before_vocabulary(top) * vocabulary.weight[pieces]).sum(-1)
        return logits if vocabulary.bias is None else logits + vocabulary.bias[pieces]
