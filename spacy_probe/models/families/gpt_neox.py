"""GPT-NeoX and Pythia, whose attention and feed-forward layers work side by side."""

from typing import Any

import torch
from torch import Tensor

from ...registry import families
from ..linear import ACTIVATIONS
from ..rows import Repeats, Rows
from .attention import Rotary
from .base import Family
from .feed_forward import FeedForward


@families.register("gpt_neox")
class GptNeoX(Family):
    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.turn = Rotary(self.base.rotary_emb)
        # Pythia's queries and keys are small differences between huge values, which bfloat16 loses.
        for block in self.base.layers:
            block.attention.query_key_value.precision = torch.float32

    @classmethod
    def fits(cls, config: Any) -> bool:
        return config.use_parallel_residual and config.hidden_act in ACTIVATIONS

    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        return embeddings

    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        block = self.base.layers[layer]
        normed = block.input_layernorm(states)
        projected = block.attention.query_key_value.multiply(normed, repeats=repeats)
        query, key, value = projected.unflatten(-1, (self.heads, 3, -1)).unbind(2)
        return self.turn(query, rows), self.turn(key, rows), value

    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        block = self.base.layers[layer]
        normed = block.post_attention_layernorm(states)
        mlp = FeedForward(block.mlp.dense_h_to_4h, self.config.hidden_act, block.mlp.dense_4h_to_h)
        return mlp.added_to(
            block.attention.dense.added_to(states, context, repeats), normed, repeats
        )

    def leave(self, states: Tensor) -> Tensor:
        return self.base.final_layer_norm(states)
