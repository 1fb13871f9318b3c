"""Llama, and the models that share its code, such as SmolLM2."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...registry import families
from ..linear import ACTIVATIONS
from ..rows import Repeats, Rows
from .attention import Rotary
from .base import Family
from .feed_forward import FeedForward


@families.register("llama")
class Llama(Family):
    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        self.turn = Rotary(self.base.rotary_emb)

    @classmethod
    def fits(cls, config: Any) -> bool:
        return config.hidden_act in ACTIVATIONS

    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        return embeddings

    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        block = self.base.layers[layer]
        attention = block.self_attn
        normed = _rms_norm(block.input_layernorm, states).to(attention.q_proj.dtype)
        query, key, value = (
            linear.multiply(normed, repeats=repeats).unflatten(-1, (-1, attention.head_dim))
            for linear in (attention.q_proj, attention.k_proj, attention.v_proj)
        )
        return self.turn(query, rows), self.turn(key, rows), value

    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        block = self.base.layers[layer]
        states = block.self_attn.o_proj.added_to(states, context, repeats)
        parts = block.mlp
        mlp = FeedForward(parts.gate_proj, self.config.hidden_act, parts.down_proj, parts.up_proj)
        return mlp.added_to(states, _rms_norm(block.post_attention_layernorm, states), repeats)

    def leave(self, states: Tensor) -> Tensor:
        return _rms_norm(self.base.norm, states)


def _rms_norm(module: Any, states: Tensor) -> Tensor:
    if states.is_cpu:
        return _RmsNorm.apply(states, module.weight, module.variance_epsilon)
    return F.rms_norm(states, states.shape[-1:], module.weight, module.variance_epsilon)


class _RmsNorm(torch.autograd.Function):
    """On a CPU, torch's own is a chain of small steps that goes over the states twice as often."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
        scale = (x.norm(dim=-1, keepdim=True).square() / x.shape[-1] + epsilon).rsqrt()
        context.save_for_backward(x, weight, scale)
        return (x * scale).mul_(weight)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        x, weight, scale = context.saved_tensors
        direct = (gradients[0] * weight).mul_(scale)
        through_scale = torch.linalg.vecdot(direct, x)[..., None] * scale.square() / x.shape[-1]
        return direct.addcmul_(x, through_scale, value=-1), None, None
