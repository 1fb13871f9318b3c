"""Any other architecture, through its own transformers code.

We enter that code at the embeddings and at the head, which not every architecture allows. So a
few tokens are first run both our way and its own, and what differs is refused.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import ProbeError
from .lending import drop_recorders, is_lent
from .network import Change, Network, OnAttention, Trace
from .rows import Rows

_SAMPLE_LENGTH = 8


class StockNetwork(Network):
    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.mixes_lengths = causal  # padding at the end is unseen there, and may be seen elsewhere
        self._lent = is_lent(model)  # then its hooks may do anything, so no values are checked
        self._tolerance = 0.1 if dtype == torch.bfloat16 else 1e-3
        self._skips_layer_0 = False
        with self._refusing("be run from its word embeddings"), torch.no_grad():
            self._config = model.config.get_text_config()
            self._layers = self._config.num_hidden_layers
            middle = len(self.frozen.get_input_embeddings().weight) // 2
            ids = middle + np.arange(_SAMPLE_LENGTH)[None] % middle
            self._sample = Rows(ids, np.array([_SAMPLE_LENGTH]), model.device)
            self._output = self.frozen.base_model(input_ids=self._sample.ids[None])
            embeddings = self.embed(self._sample.ids)
            top = self._as_output(self.trace(embeddings, self._sample).top)
            self._require_close(top, self._output[0][0])
        with self._refusing("let the right words see each other"), torch.no_grad():
            self._check_sight(embeddings)

    def trace(
        self,
        embeddings: Tensor,
        rows: Rows,
        read: Tensor | None = None,
        depth: int | None = None,
        on_attention: OnAttention | None = None,
        change: Change | None = None,
    ) -> Trace:
        depth = self._layers if depth is None else depth
        if on_attention is not None and not self.gives_attention:
            raise self._refusal("give attention weights between all pieces", "not in every layer")
        inputs = rows.pad(embeddings).to(self.states_dtype, copy=True)
        with self._refusing(f"give its states for {rows.width} pieces"):
            with self._changing(rows, change if change and change.layer < depth else None):
                output = self._run(inputs, rows, on_attention is not None)
            layers = self._by_layer(inputs, output, rows)
        if on_attention is not None:
            for weights in self._attention(output, rows)[:depth]:
                on_attention(weights.float())
        top = rows.flat(layers[depth]).float()
        if change and change.layer == depth:
            top = top + change.by
        return Trace(layers[:depth], top if read is None else top[read])

    def logits(self, top: Tensor) -> Tensor:
        self.require_current()
        head = self._head() if self._lent else self._checked_head
        return (
            head(inputs_embeds=self._as_output(top)[None].to(self.states_dtype)).logits[0].float()
        )

    @cached_property
    def gives_attention(self) -> bool:  # type: ignore[override]
        inputs = self._sample.pad(self.embed(self._sample.ids)).to(self.states_dtype)
        with suppress(ProbeError), self._refusing("give attention weights"), torch.no_grad():
            weights = self._attention(self._run(inputs, self._sample, True), self._sample)
            return bool(weights[0].min() >= 0)  # some report scores
        return False

    def _run(self, inputs: Tensor, rows: Rows, attention: bool) -> Any:
        options: dict[str, Any] = {"use_cache": False} if self.causal else {}
        if self._lent:
            drop_recorders(self.frozen)
            if self.frozen._forward_pre_hooks:
                raise ProbeError(
                    "A pre-hook on the whole model cannot take effect, since its parts are called"
                    " one by one. Put the hook on a part, such as `model.base_model`."
                )
        if not (self.causal or rows.is_even):  # a batch that was made before the model was lent
            options["attention_mask"] = rows.present.long()
        return self.frozen.base_model(
            inputs_embeds=inputs, output_hidden_states=True, output_attentions=attention, **options
        )

    def _by_layer(self, inputs: Tensor, output: Any, rows: Rows) -> list[Tensor]:
        """Layer 0 to the last, each (rows, width, hidden).

        Zeros fill up a last layer that is narrower, as OPT-350m's is. They change no distance.
        """
        inner, top = list(output.hidden_states[:-1]), output[0]
        if self._skips_layer_0:
            inner = [inputs, *inner[:-1]]
        if (lacking := self._config.hidden_size - top.shape[-1]) > 0:
            top = F.pad(top, (0, lacking))
        shapes = {tuple(states[:, : rows.width].shape) for states in (*inner, top)}
        if len(inner) != self._layers or shapes != {(rows.count, rows.width, top.shape[-1])}:
            raise ValueError("it has no state of one size for each piece in each layer")
        return [*inner, top]

    def _as_output(self, top: Tensor) -> Tensor:
        """The last layer without the zeros that filled it up."""
        return top[:, : self._output[0].shape[-1]]

    @contextmanager
    def _changing(self, rows: Rows, change: Change | None) -> Iterator[None]:
        """Add the change to the input of the block that reads that layer."""
        if change is None:
            yield
            return
        by = rows.pad_with_zeros(change.by)

        def add(block: Any, given: tuple[Any, ...]) -> tuple[Any, ...]:
            if not given or given[0].shape != by.shape:
                raise self._refusal("have a layer's states changed", "its blocks take other input")
            return given[0] + by.to(given[0].dtype), *given[1:]

        lists = [m for m in self.frozen.base_model.modules() if isinstance(m, torch.nn.ModuleList)]
        blocks = next((each for each in lists if len(each) == self._layers), None)
        if blocks is None:
            raise self._refusal("have a layer's states changed", "it has no block for each layer")
        with blocks[change.layer].register_forward_pre_hook(add):
            yield

    def _check_sight(self, embeddings: Tensor) -> None:
        """A changed token must move later ones, and earlier ones unless the model is causal."""
        middle = _SAMPLE_LENGTH // 2
        before, repeated = (self.trace(embeddings, self._sample) for _ in range(2))
        embeddings[middle] = embeddings[0]
        after = self.trace(embeddings, self._sample)
        earlier, later = slice(middle), slice(middle + 1, None)
        if self.causal:
            self._require_close(after.top[earlier], before.top[earlier], "a word sees later ones")
            # Mamba and RWKV report each block's output, so their first state has seen context.
            first, again, moved = (trace.below[0][0, later] for trace in (before, repeated, after))
            self._skips_layer_0 = torch.equal(first, again) and not torch.equal(first, moved)
        for side in [later] if self.causal else [earlier, later]:
            if torch.equal(after.top[side], before.top[side]) and not self._lent:
                raise ValueError("a word does not affect the others")

    def _attention(self, output: Any, rows: Rows) -> list[Tensor]:
        with self._refusing("give attention weights between all pieces"):
            expected = (rows.count, self._config.num_attention_heads, rows.width, rows.width)
            if [tuple(each.shape) for each in output.attentions or ()] != [expected] * self._layers:
                raise ValueError("its attention has another form")
        return list(output.attentions)

    def _head(self) -> Any:
        """Heads have no common name, so this is the whole model with its encoder cut out."""
        head = copy.copy(self.frozen)
        stand_in = _NoEncoder(self.frozen.base_model, type(self._output))
        head._modules = self.frozen._modules | {self.frozen.base_model_prefix: stand_in}
        return head

    @cached_property
    def _checked_head(self) -> Any:
        with self._refusing("run its language-model head alone"), torch.no_grad():
            head, expected = self._head(), self.frozen(input_ids=self._sample.ids[None]).logits
            self._require_close(head(inputs_embeds=self._output[0]).logits, expected)
        return head

    def _require_close(
        self, ours: Tensor, its_own: Tensor, fault: str = "the values differ from its own"
    ) -> None:
        close = (ours - its_own).abs().max() <= self._tolerance * its_own.abs().max()
        if not (close or self._lent):
            raise ValueError(fault)

    @contextmanager
    def _refusing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (ProbeError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # another project's code, which may raise anything
            raise self._refusal(what, str(error).strip().partition("\n")[0]) from error

    def _refusal(self, what: str, cause: str) -> ProbeError:
        return ProbeError(
            f"The {self.frozen.config.model_type} architecture cannot {what}, as this method needs."
            f" Choose another method or model. Cause: {cause}"
        )


class _NoEncoder(torch.nn.Module):
    """Hands on what it is given as its last layer's states."""

    def __init__(self, encoder: Any, output_type: Any) -> None:
        super().__init__()
        self.output_type = output_type
        self.embeddings = getattr(encoder, "embeddings", None)  # DeBERTa's head reads them

    def forward(self, *unused: Any, inputs_embeds: Any, **unused_options: Any) -> Any:
        return self.output_type(last_hidden_state=inputs_embeds)

    decoder = forward  # what OPT calls
