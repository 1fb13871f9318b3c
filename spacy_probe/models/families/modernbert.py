"""ModernBERT: rotary positions, gated feed-forward layers, and local attention in most layers."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...registry import families
from ..rows import Repeats, Rows
from .attention import Rotary
from .base import Family


@families.register("modernbert")
class ModernBert(Family):
    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.kinds = self.config.layer_types
        self.turn = {kind: Rotary(self.base.rotary_emb, layer_type=kind) for kind in self.kinds}

    @classmethod
    def fits(cls, config: Any) -> bool:
        usual = config.hidden_activation == config.classifier_activation == "gelu"
        return usual and hasattr(config, "layer_types")

    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        return self.base.embeddings.norm(embeddings)

    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        block, turn = self.base.layers[layer], self.turn[self.kinds[layer]]
        normed = block.attn_norm(states)
        projected = block.attn.Wqkv.multiply(normed, repeats=repeats)
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).unbind(1)
        return turn(query, rows), turn(key, rows), value

    def reach(self, layer: int) -> int | None:
        return self.config.sliding_window if self.kinds[layer] == "sliding_attention" else None

    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        block = self.base.layers[layer]
        states = block.attn.Wo.added_to(states, context)
        inner, gate = block.mlp.Wi.multiply(block.mlp_norm(states)).chunk(2, dim=-1)
        return block.mlp.Wo.added_to(states, F.gelu(inner) * gate)

    def leave(self, states: Tensor) -> Tensor:
        return self.base.final_norm(states)

    def before_vocabulary(self, top: Tensor) -> Tensor:
        return self.frozen.head.norm(F.gelu(self.frozen.head.dense(top)))
