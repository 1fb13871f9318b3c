"""A frozen linear layer at the hardware's speed."""

import math
import os
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.backends.cpu import get_cpu_capability

from .int8 import Int8Product
from .rows import Repeats

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "int8": torch.int8}
_TYPICAL_ROWS = 1024  # oneDNN picks a weight layout for this many rows; any number works


def _gelu(x: Tensor) -> Tensor:
    return F.gelu(x) if x.requires_grad else torch.ops.aten.gelu_(x)


def _tanh_gelu(x: Tensor) -> Tensor:
    """On a CPU, torch's tanh takes several times as long as the sigmoid that it equals."""
    if not x.is_cpu or x.dtype != torch.float32 or x.requires_grad:
        return F.gelu(x, approximate="tanh")
    slope = 2 * math.sqrt(2 / math.pi)
    return (
        torch.addcmul(x.new_tensor(slope), x, x, value=0.044715 * slope).mul_(x).sigmoid_().mul_(x)
    )


# By their names in transformers: the function, which may overwrite its input, and oneDNN's
# operation and variant for it.
ACTIVATIONS: dict[str | None, tuple[Any, str, str]] = {
    None: (lambda x: x, "none", ""),
    "gelu": (_gelu, "gelu", "none"),
    "gelu_new": (_tanh_gelu, "gelu", "tanh"),
    "silu": (F.silu, "swish", ""),
}

# torch and oneDNN each keep the last 1,024 kernels, at a megabyte apiece, and every batch size has
# its own. A batch needs about twenty. They read these limits when they build their first.
for _variable in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")


def prefers_onednn(device: torch.device) -> bool:
    """oneDNN is the faster on a CPU, except that MKL beats it where AVX2 is all there is."""
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    return not (torch.backends.mkl.is_available() and get_cpu_capability() == "AVX2")


class _Product:
    """`x @ weight.T + bias`. With `pack`, a CPU uses a copy of the weight laid out for oneDNN."""

    def __init__(self, weight: Tensor, bias: Tensor | None, pack: bool, int8: bool = False) -> None:
        self.packed = pack and not int8 and prefers_onednn(weight.device)
        self.weight, self.bias = weight, bias
        self.in_int8 = Int8Product(weight, bias) if int8 else None
        if self.packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(
                weight.contiguous(), _TYPICAL_ROWS
            )

    def __call__(self, x: Tensor, activation: str | None = None) -> Tensor:
        function, operation, variant = ACTIVATIONS[activation]
        if self.packed:
            return torch.ops.mkldnn._linear_pointwise(
                x, self.weight, self.bias, operation, [], variant
            )
        return function(self.in_int8(x) if self.in_int8 else F.linear(x, self.weight, self.bias))

    def added_to(self, residual: Tensor, x: Tensor) -> Tensor:
        if x.dtype != residual.dtype:
            return residual + self(x)
        if self.packed:
            fused = torch.ops.mkldnn._linear_pointwise.binary
            return fused(x, residual, self.weight, self.bias, "add")
        return self(x).add_(residual)


class FrozenLinear(torch.nn.Module):
    """Stands in for `torch.nn.Linear`. It multiplies in `precision`, with no weight gradient."""

    def __init__(self, weight: Tensor, bias: Tensor | None, precision: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias, self.precision = weight, bias, precision
        self.out_features, self.in_features = weight.shape
        # Only a large model is loaded in bfloat16, and that is done to hold it just once.
        self.pack = weight.dtype == torch.float32

    @property
    def dtype(self) -> torch.dtype:
        """That of its inputs and results."""
        return torch.float32 if self.precision == torch.int8 else self.precision

    @cached_property
    def product(self) -> _Product:
        bias = None if self.bias is None else self.bias.detach().to(self.dtype)
        return _Product(
            self.weight.detach().to(self.dtype), bias, self.pack, self.precision == torch.int8
        )

    @cached_property
    def transposed(self) -> _Product:
        weight = self.weight.detach().to(self.dtype) if self.product.packed else self.product.weight
        return _Product(weight.T, None, self.pack)

    def multiply(
        self, x: Tensor, activation: str | None = None, repeats: Repeats | None = None
    ) -> Tensor:
        """The result in `dtype`, for a caller that goes on in it."""
        x = x.to(self.dtype)
        if x.requires_grad:
            return ACTIVATIONS[activation][0](_InputGradientOnly.apply(x, self, repeats))
        if repeats is None:
            return self.product(x, activation)
        distinct = self.product(x.index_select(0, repeats.distinct), activation)
        return distinct.index_select(0, repeats.kind)

    def added_to(self, residual: Tensor, x: Tensor, repeats: Repeats | None = None) -> Tensor:
        """`residual + self(x)`, in the residual's type."""
        if x.requires_grad or repeats is not None:
            return residual + self.multiply(x, repeats=repeats)
        return self.product.added_to(residual, x.to(self.dtype))

    def forward(self, x: Tensor) -> Tensor:
        flat = self.multiply(x.reshape(-1, self.in_features))
        return flat.to(x.dtype).reshape(*x.shape[:-1], self.out_features)


class _InputGradientOnly(torch.autograd.Function):
    """Repeated tokens share the forward product, but each keeps a gradient of its own."""

    @staticmethod
    def forward(context: Any, x: Tensor, layer: FrozenLinear, repeats: Repeats | None) -> Tensor:
        context.layer = layer
        return layer.multiply(x.detach(), repeats=repeats)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.layer.transposed(gradients[0].contiguous()), None, None
