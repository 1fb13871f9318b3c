"""A feed-forward layer that runs once for tokens with equal states."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..linear import ACTIVATIONS, FrozenLinear
from ..rows import Repeats


@dataclass(frozen=True)
class FeedForward:
    """`contract(activation(expand(x)))`, with the inner values times `gate(x)` if there is one."""

    expand: FrozenLinear
    activation: str
    contract: FrozenLinear
    gate: FrozenLinear | None = None

    def added_to(self, residual: Tensor, x: Tensor, repeats: Repeats | None) -> Tensor:
        x = x.to(self.expand.dtype)
        if repeats is None:
            return self.contract.added_to(residual, self._inner(x))
        if x.requires_grad:
            return residual + _SharedForward.apply(x, self, repeats)
        distinct = self.contract.multiply(self._inner(x.index_select(0, repeats.distinct)))
        return residual + distinct.index_select(0, repeats.kind)

    def _inner(self, x: Tensor) -> Tensor:
        inner = self.expand.multiply(x, self.activation)
        return inner if self.gate is None else inner * self.gate.multiply(x)


class _SharedForward(torch.autograd.Function):
    """Repeated tokens share the values and the activation's slopes, but not their gradients."""

    @staticmethod
    def forward(context: Any, x: Tensor, layer: FeedForward, repeats: Repeats) -> Tensor:
        distinct = x.index_select(0, repeats.distinct)
        linears = [layer.expand] if layer.gate is None else [layer.expand, layer.gate]
        parts = [linear.product(distinct).requires_grad_() for linear in linears]
        with torch.enable_grad():
            inner = ACTIVATIONS[layer.activation][0](parts[0])
            inner = inner if layer.gate is None else inner * parts[1]
        slopes = torch.autograd.grad(inner, parts, torch.ones_like(inner))
        context.way_back = layer.contract, linears, slopes, repeats.kind
        return layer.contract.product(inner.detach()).index_select(0, repeats.kind)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Any, None, None]:
        contract, linears, slopes, kind = context.way_back
        at_inner = contract.transposed(gradients[0].contiguous())
        at_input = [
            linear.transposed(slope.index_select(0, kind).mul_(at_inner))
            for linear, slope in zip(linears, slopes, strict=True)
        ]
        return sum(at_input[1:], at_input[0]), None, None
