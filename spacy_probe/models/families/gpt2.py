"""GPT-2 and DistilGPT-2."""

from typing import Any

from torch import Tensor

from ...registry import families
from ..linear import ACTIVATIONS
from ..rows import Repeats, Rows
from .base import Family
from .feed_forward import FeedForward


@families.register("gpt2")
class Gpt2(Family):
    @classmethod
    def fits(cls, config: Any) -> bool:
        usual_scale = config.scale_attn_weights and not config.scale_attn_by_inverse_layer_idx
        return usual_scale and config.activation_function in ACTIVATIONS

    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        return embeddings + self.base.wpe(rows.positions)

    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        block = self.base.h[layer]
        projected = block.attn.c_attn.multiply(block.ln_1(states), repeats=repeats)
        return projected.unflatten(-1, (3, self.heads, -1)).unbind(1)

    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        block = self.base.h[layer]
        states = block.attn.c_proj.added_to(states, context, repeats)
        mlp = FeedForward(block.mlp.c_fc, self.config.activation_function, block.mlp.c_proj)
        return mlp.added_to(states, block.ln_2(states), repeats)

    def leave(self, states: Tensor) -> Tensor:
        return self.base.ln_f(states)
