"""Any masked LM, through its own transformers code, with only its linear layers exchanged."""

import copy
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .linear import FrozenLinear


class Trace(NamedTuple):
    """What one forward pass leaves."""

    below: list[Tensor]  # hidden states 0 to layers - 1, each (rows, length, hidden)
    top: Tensor  # the last layer at the positions read: (read, hidden)


class StockNetwork:
    """Positions are given as `read`: indices into the flattened (rows, length)."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        shared = {id(tensor): tensor for tensor in chain(model.parameters(), model.buffers())}
        self.model = copy.deepcopy(model, shared).eval()
        self.model.set_attn_implementation("eager")  # the others return no attention weights
        for parent in list(self.model.modules()):
            for name, child in parent.named_children():
                if type(child) is torch.nn.Linear:
                    setattr(parent, name, FrozenLinear(child.weight, child.bias, dtype))

    def embed(self, ids: Tensor) -> Tensor:
        return self.model.get_input_embeddings()(ids)

    def trace(self, embeddings: Tensor, read: Tensor) -> Trace:
        output = self.model.base_model(inputs_embeds=embeddings, output_hidden_states=True)
        return Trace(list(output.hidden_states[:-1]), output.last_hidden_state.flatten(0, 1)[read])

    def attention(self, ids: Tensor) -> Tensor:
        """(rows, layers, heads, length, length)"""
        return torch.stack(self.model.base_model(ids, output_attentions=True).attentions, dim=1)

    def logits(self, top: Tensor) -> Tensor:
        """(read, vocabulary)"""
        return self._head(inputs_embeds=top[None]).logits[0]

    @cached_property
    def _head(self) -> Any:
        """Heads have no common name, so this is the whole model with its encoder cut out."""
        head = copy.copy(self.model)
        head._modules = self.model._modules | {self.model.base_model_prefix: _NoEncoder()}
        return head

    def piece_logits(self, top: Tensor, pieces: Tensor) -> Tensor:
        """(read,): the logit of one given piece at each position."""
        return self.logits(top).gather(1, pieces[:, None])[:, 0]


class _NoEncoder(torch.nn.Module):
    def forward(self, *unused: Any, inputs_embeds: Any, **unused_options: Any) -> Any:
        from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

        return BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)
