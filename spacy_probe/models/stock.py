"""Any other architecture, through its own transformers code.

We enter that code at the embeddings and at the head, which not every architecture allows. So a
few tokens are first run both our way and its own, and what differs is refused.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import ProbeError
from .network import Network, OnAttention, Trace
from .rows import Rows

_SAMPLE_LENGTH = 8


class StockNetwork(Network):
    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.mixes_lengths = causal  # padding at the end is unseen there, and may be seen elsewhere
        self._tolerance = 1e-3 if dtype == torch.float32 else 0.1
        with self._refusing("be run from its word embeddings"), torch.no_grad():
            self._layers = model.config.get_text_config().num_hidden_layers
            middle = len(self.model.get_input_embeddings().weight) // 2
            ids = middle + np.arange(_SAMPLE_LENGTH)[None] % middle
            self._sample = Rows(ids, np.array([_SAMPLE_LENGTH]), model.device)
            self._output = self.model.base_model(input_ids=self._sample.ids[None])
            embeddings = self.embed(self._sample.ids)
            self._require_close(self.trace(embeddings, self._sample).top, self._output[0][0])
        with self._refusing("let the right words see each other"), torch.no_grad():
            self._check_sight(embeddings)

    def trace(
        self,
        embeddings: Tensor,
        rows: Rows,
        read: Tensor | None = None,
        depth: int | None = None,
        on_attention: OnAttention | None = None,
    ) -> Trace:
        depth = self._layers if depth is None else depth
        with self._refusing(f"give its states for {rows.width} pieces"):
            output = self.model.base_model(
                inputs_embeds=rows.pad(embeddings).to(self.states_dtype, copy=True),
                output_hidden_states=True,
                output_attentions=on_attention is not None,
            )
            layers = [*output.hidden_states[:-1], output[0]]
            shapes = {tuple(states[:, : rows.width].shape[:-1]) for states in layers}
            if len(layers) != self._layers + 1 or shapes != {(rows.count, rows.width)}:
                raise ValueError("it has no state for each piece in each layer")
        if on_attention is not None:
            for weights in self._attention(output, rows)[:depth]:
                on_attention(weights.float())
        top = rows.flat(layers[depth]).float()
        return Trace(layers[:depth], top if read is None else top[read])

    def logits(self, top: Tensor) -> Tensor:
        return self._head(inputs_embeds=top[None].to(self.states_dtype)).logits[0].float()

    def _check_sight(self, embeddings: Tensor) -> None:
        """A changed token must move later ones, and in a causal model no earlier one."""
        middle, before = _SAMPLE_LENGTH // 2, self.trace(embeddings, self._sample).top
        embeddings[middle] = embeddings[0]
        after = self.trace(embeddings, self._sample).top
        if torch.equal(after[middle + 1 :], before[middle + 1 :]):
            raise ValueError("no word affects another")
        if self.causal:
            self._require_close(after[:middle], before[:middle], "a word affects earlier ones")

    def _attention(self, output: Any, rows: Rows) -> list[Tensor]:
        with self._refusing("give attention weights between all pieces"):
            heads = self.model.config.get_text_config().num_attention_heads
            shapes = [tuple(weights.shape) for weights in output.attentions or ()]
            if shapes != [(rows.count, heads, rows.width, rows.width)] * self._layers:
                raise ValueError("its attention has another form")
            if output.attentions[0].min() < 0:
                raise ValueError("it reports scores, not weights")
        return list(output.attentions)

    @cached_property
    def _head(self) -> Any:
        """Heads have no common name, so this is the whole model with its encoder cut out."""
        with self._refusing("run its language-model head alone"), torch.no_grad():
            head = copy.copy(self.model)
            stand_in = _NoEncoder(self.model.base_model, type(self._output))
            head._modules = self.model._modules | {self.model.base_model_prefix: stand_in}
            expected = self.model(input_ids=self._sample.ids[None]).logits
            self._require_close(head(inputs_embeds=self._output[0]).logits, expected)
        return head

    def _require_close(
        self, ours: Tensor, its_own: Tensor, fault: str = "the values differ from its own"
    ) -> None:
        if not (ours - its_own).abs().max() <= self._tolerance * its_own.abs().max():
            raise ValueError(fault)

    @contextmanager
    def _refusing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (ProbeError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # another project's code, which may raise anything
            cause = str(error).strip().partition("\n")[0]
            raise ProbeError(
                f"The {self.model.config.model_type} architecture cannot {what}, as this"
                f" method needs. Choose another method or model. Cause: {cause}"
            ) from error


class _NoEncoder(torch.nn.Module):
    """Hands on what it is given as its last layer's states."""

    def __init__(self, encoder: Any, output_type: Any) -> None:
        super().__init__()
        self.output_type = output_type
        self.embeddings = getattr(encoder, "embeddings", None)  # DeBERTa's head reads them

    def forward(self, *unused: Any, inputs_embeds: Any, **unused_options: Any) -> Any:
        return self.output_type(last_hidden_state=inputs_embeds)

    decoder = forward  # what OPT calls
