"""A frozen linear layer at the hardware's speed, and the choice of precision."""

import warnings
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import require_choice

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}
_TYPICAL_ROWS = 1024  # oneDNN picks a weight layout for this many rows; any number works


def usable_precision(precision: str, device: torch.device) -> str:
    """The precision asked for, or float32 with a warning where bfloat16 would be emulated."""
    require_choice("precision", precision, PRECISIONS)
    if precision == "bfloat16" and not has_bfloat16(device):
        warnings.warn(
            f"This {device.type.upper()} has no bfloat16 instructions, so bfloat16 would be"
            " slower than float32. Running in float32.",
            stacklevel=2,
        )
        return "float32"
    return precision


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        # Without a GPU of its own this is a Ray driver, and each worker checks for itself.
        return not torch.cuda.is_available() or torch.cuda.is_bf16_supported(False)
    features = torch.cpu.get_capabilities()
    native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return native and _has_onednn(device) and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def _has_onednn(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.mkldnn.is_available()


class _Product:
    """`x @ weight.T + bias`, then GELU if asked; on a CPU, from weights packed for oneDNN."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        self.packed = _has_onednn(weight.device)
        self.weight = weight.detach().to(dtype).contiguous()
        self.bias = None if bias is None else bias.detach().to(dtype)
        if self.packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _TYPICAL_ROWS)

    def __call__(self, x: Tensor, gelu: bool = False) -> Tensor:
        if self.packed:
            then, variant = ("gelu", "none") if gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, then, [], variant)
        y = F.linear(x, self.weight, self.bias)
        return F.gelu(y) if gelu else y


class FrozenLinear(torch.nn.Module):
    """Stands in for `torch.nn.Linear`. It multiplies in `dtype`, and has no weight gradient."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias, self.dtype = weight, bias, dtype

    @cached_property
    def product(self) -> _Product:
        return _Product(self.weight, self.bias, self.dtype)

    @cached_property
    def transposed(self) -> _Product:
        return _Product(self.weight.T, None, self.dtype)

    def multiply(self, x: Tensor, gelu: bool = False) -> Tensor:
        """The result in `dtype`, for a caller that goes on in it."""
        x = x.to(self.dtype)
        if not x.requires_grad:
            return self.product(x, gelu)
        y = _InputGradientOnly.apply(x, self)
        return F.gelu(y) if gelu else y

    def forward(self, x: Tensor) -> Tensor:
        return self.multiply(x).to(x.dtype)


class _InputGradientOnly(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: FrozenLinear) -> Tensor:
        context.layer = layer
        return layer.product(x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0].contiguous()), None
