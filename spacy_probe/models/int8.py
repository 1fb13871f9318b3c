"""A linear layer's product in 8-bit integers, by oneDNN.

Rounded plainly, a transformer's states lose too much: a few of their dimensions are a hundred
times the size of the rest. So each layer first watches a sample of its inputs. It then centres
them, keeps the outlying dimensions in float32, and gives every token a scale of its own, which
also makes a sentence's result independent of its batch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

_OUTLYING = 16  # dimensions
_LEAST_SAMPLE, _LEAST_INPUTS = 64, 64  # a layer with fewer tokens or dimensions stays in float32
# AVX2 adds pairs of products in 16 bits. With weights of seven bits, those sums cannot overflow.
_INPUT_STEPS, _WEIGHT_STEPS = 255, 63
_WATCHING: ContextVar[bool] = ContextVar("watching", default=False)


@contextmanager
def watching() -> Iterator[None]:
    """Layers that run in this block take their input as their sample, and are in int8 after it."""
    token = _WATCHING.set(True)
    try:
        yield
    finally:
        _WATCHING.reset(token)


class _Rounded(NamedTuple):
    """A layer for inputs that are `x * factor + shift`, which is zero where they are outlying."""

    factor: Tensor  # (inputs,)
    shift: Tensor  # (inputs,)
    packed: Tensor  # the whole-number weights, in oneDNN's layout,
    steps: Tensor  # and (outputs,): what a step of them is worth
    outlying: Tensor  # (outlying,): those dimensions
    rest: Tensor  # (outlying + 2, outputs): the weights for them, a token's least value, and 1


class Int8Product:
    """`x @ weight.T + bias`, in float32 until it has seen a sample."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, bias
        self._sample: tuple[Tensor, Tensor] | None = None  # each input's deviation and mean

    def __call__(self, x: Tensor) -> Tensor:
        if _WATCHING.get() and len(x) >= _LEAST_SAMPLE and x.shape[1] >= _LEAST_INPUTS:
            self._sample = torch.std_mean(x, dim=0)
        if _WATCHING.get() or self._sample is None:
            return F.linear(x, self.weight, self.bias)
        layer = self._rounded
        even = torch.addcmul(layer.shift, x, layer.factor)
        least = even.amin(dim=1, keepdim=True)
        step = (even.amax(dim=1, keepdim=True) - least).clamp_(min=1e-12) / _INPUT_STEPS
        whole = even.sub_(least - step / 2).mul_(1 / step).to(torch.uint8)
        result = _whole_product(whole, layer.packed, layer.steps).mul_(step)
        outlying = x.gather(1, layer.outlying.expand(len(x), -1))
        left_out = torch.cat([outlying, least, torch.ones_like(least)], dim=1)
        return result.addmm_(left_out, layer.rest)

    @cached_property
    def _rounded(self) -> _Rounded:
        assert self._sample is not None
        (deviation, mean), weight = self._sample, self.weight
        # How far each dimension stands out among the inputs, and among the weights.
        among_inputs = _over_median(deviation)
        among_weights = _over_median(F.normalize(weight, dim=1).abs().amax(dim=0))
        outlying = (among_inputs * among_weights).topk(_OUTLYING).indices
        # What stands out less is evened out between the two. The powers were chosen on dev text.
        spread = among_inputs**0.25 / among_weights**0.5
        factor = (1 / spread).index_fill_(0, outlying, 0)
        mean = mean.index_fill(0, outlying, 0)
        even = weight * spread.index_fill_(0, outlying, 0)
        steps = even.abs().amax(dim=1).clamp_(min=1e-12) / _WEIGHT_STEPS
        whole = even.div_(steps[:, None]).round_()
        constant = F.linear(mean, weight, self.bias)
        rest = torch.vstack([weight[:, outlying].T, whole.sum(dim=1) * steps, constant])
        packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8).contiguous(), None)
        return _Rounded(factor, -mean * factor, packed, steps, outlying, rest)


def _over_median(values: Tensor) -> Tensor:
    return (values / values.median().clamp(min=1e-12)).clamp(min=1)


def _whole_product(inputs: Tensor, packed: Tensor, steps: Tensor) -> Tensor:
    """(tokens, outputs) in float32, from inputs in uint8. Neither side has an offset."""
    no_offsets = torch.zeros(len(steps), dtype=torch.long)
    return torch.ops.onednn.qlinear_pointwise(
        inputs, 1.0, 0, packed, steps, no_offsets, None, 1.0, 0, torch.float32, "none", [], ""
    )
