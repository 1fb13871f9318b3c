"""What passes may ask of a model, whatever its architecture."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..errors import ProbeError
from .lending import is_lent, lend
from .linear import FrozenLinear
from .rows import Rows

OnAttention = Callable[[Tensor], None]


class Trace(NamedTuple):
    """What one forward pass leaves. Layers are numbered as transformers' `hidden_states`."""

    below: list[Tensor]  # layers 0 to depth - 1, flat or padded: read them through `Rows.flat`
    top: Tensor  # (read, hidden): layer `depth` at the tokens read


class Change(NamedTuple):
    """What is added to one layer's states before the model runs on from them."""

    layer: int  # numbered as in `Trace`, from 0 to the last
    by: Tensor  # (tokens, hidden), in float32


class Network(ABC):
    """`frozen` is what runs: a copy of the transformers model with our linear layers in place of
    its own, or the model itself once that is lent.
    """

    mixes_lengths = True  # whether rows of different lengths may share a batch
    gives_attention = True  # whether every layer has weights for `on_attention`

    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        self.causal = causal
        # Stacked experts are too large to widen, so with them the states keep the weights' type.
        stacked = any(weight.ndim > 2 for weight in model.parameters())
        self.states_dtype = model.dtype if stacked else torch.float32
        self._model = model
        self.frozen = model if is_lent(model) else _frozen_copy(model, dtype, self.states_dtype)

    @property
    def model(self) -> Any:
        """The transformers model, for a user to run, hook or edit. This lends it."""
        return lend(self._model)

    @property
    def is_stale(self) -> bool:
        return self.frozen is not self._model and is_lent(self._model)

    def require_current(self) -> None:
        if self.is_stale:
            raise ProbeError(
                "This network was built before its model was taken, and would miss your changes to"
                " it. Ask for `encoder.network` again."
            )

    def embed(self, ids: Tensor) -> Tensor:
        """(..., hidden): the word embeddings, in float32."""
        self.require_current()
        return self.frozen.get_input_embeddings()(ids).float()

    @abstractmethod
    def trace(
        self,
        embeddings: Tensor,
        rows: Rows,
        read: Tensor | None = None,
        depth: int | None = None,
        on_attention: OnAttention | None = None,
        change: Change | None = None,
    ) -> Trace:
        """Run (tokens, hidden) word embeddings through the first `depth` layers, by default all.

        `read` indexes the tokens whose top states are wanted, by default all. `on_attention` is
        called with each layer's weights in turn, as (rows, heads, width, width). After a `change`,
        only `top` is sure to show it.
        """

    @abstractmethod
    def logits(self, top: Tensor) -> Tensor:
        """(read, vocabulary), from the last layer's states."""

    def piece_logits(self, top: Tensor, pieces: Tensor) -> Tensor:
        """(read,): the logit of one given piece at each token."""
        return self.logits(top).gather(1, pieces[:, None])[:, 0]


def _frozen_copy(model: Any, dtype: torch.dtype, states_dtype: torch.dtype) -> Any:
    """It shares the large weights with `model`. Small ones are widened to the states' type."""
    from transformers.pytorch_utils import Conv1D

    linear_types = (torch.nn.Linear, Conv1D)
    large = [module for module in model.modules() if type(module) in linear_types]
    kept = {id(module.weight) for module in [*large, model.get_input_embeddings()]}
    tensors = {id(tensor): tensor for tensor in chain(model.parameters(), model.buffers())}
    for key, tensor in tensors.items():
        if key not in kept and tensor.dtype == torch.bfloat16:
            tensors[key] = torch.nn.Parameter(tensor.to(states_dtype), requires_grad=False)
    frozen = copy.deepcopy(model, tensors).eval()
    frozen.config.use_cache = False
    frozen.set_attn_implementation("eager")  # the others return no attention weights
    for parent in list(frozen.modules()):
        if isinstance(parent, torch.nn.Embedding):
            parent.register_forward_hook(lambda _, __, vectors: vectors.to(states_dtype))
        for name, child in parent.named_children():
            if type(child) in linear_types:
                weight = child.weight.T if type(child) is Conv1D else child.weight
                setattr(parent, name, FrozenLinear(weight, child.bias, dtype))
    return frozen
