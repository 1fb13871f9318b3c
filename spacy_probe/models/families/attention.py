"""Attention over a packed batch, and rotary positions."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..network import OnAttention
from ..rows import Rows

# Not cuDNN's, which plans anew for each shape: nearly every batch here has its own.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_SOFTMAX_WIDTH = 32  # torch's bfloat16 softmax is slow on the part of a row beyond a multiple


def visibility(rows: Rows, causal: bool, reach: int | None) -> Tensor | None:
    """Broadcasts to (rows, heads, width, width): whether i sees j. None if all see all."""
    positions = torch.arange(rows.width, device=rows.device)
    ahead = positions - positions[:, None]
    near = None if reach is None or reach >= rows.width else ahead.abs() <= reach
    if causal:  # padding comes last, so this hides it too
        return ahead <= 0 if near is None else (ahead <= 0) & near
    if rows.is_even:
        return near
    present = rows.present[:, None, None, :]
    # Padding that saw nothing at all would become NaN.
    return present if near is None else present & near | (ahead == 0)


def attend(
    parts: Sequence[Tensor],
    rows: Rows,
    visible: Tensor | None,
    scale: float | None,
    on_attention: OnAttention | None,
) -> Tensor:
    """Queries, keys and values, each (tokens, heads, size), to the context: (tokens, hidden)."""
    query, key, value = (rows.pad(part).transpose(1, 2) for part in parts)
    if (group := query.shape[1] // key.shape[1]) > 1:
        key, value = (part.repeat_interleave(group, dim=1) for part in (key, value))
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    if on_attention is not None:
        weights = _scores(query.float(), key.float(), visible, scale).softmax(-1)
        on_attention(weights)
        context = weights.to(value.dtype) @ value
    elif query.is_cpu and query.dtype != torch.float32:
        # On a CPU, torch's fused kernel takes several times as long as this in bfloat16.
        scores = _scores(query.contiguous(), key.contiguous(), visible, scale)
        scores = F.pad(scores, (0, -rows.width % _SOFTMAX_WIDTH), value=-torch.inf)
        context = scores.softmax(-1)[..., : rows.width].contiguous() @ value.contiguous()
    else:
        with sdpa_kernel(_KERNELS) if query.is_cuda else nullcontext():
            context = F.scaled_dot_product_attention(query, key, value, visible, scale=scale)
    return rows.unpad(context.transpose(1, 2)).flatten(1)


def attend_to_earlier(parts: Sequence[Tensor], rows: Rows, scale: float | None) -> Tensor:
    """`attend` for a causal model in float32 on a CPU, where padding costs as much as tokens do.

    Its rows are often a sentence's prefixes, of all lengths, so they are padded band by band.
    """
    shapes, token_of_slot, slot_of_token = rows.bands
    sizes = [count * width for count, width in shapes]
    padded = [_Pad.apply(part, token_of_slot, slot_of_token).split(sizes) for part in parts]
    contexts = []
    for shape, *own in zip(shapes, *padded, strict=True):
        query, key, value = (part.unflatten(0, shape).transpose(1, 2) for part in own)
        context = F.scaled_dot_product_attention(
            query, key, value, is_causal=True, scale=scale, enable_gqa=True
        )
        contexts.append(context.transpose(1, 2).flatten(0, 1))
    return torch.cat(contexts).index_select(0, slot_of_token).flatten(1)


class _Pad(torch.autograd.Function):
    """No gradient reaches the padding, so the way back need not sum over it."""

    @staticmethod
    def forward(context: Any, flat: Tensor, token_of_slot: Tensor, slot_of_token: Tensor) -> Tensor:
        context.slot_of_token = slot_of_token
        return flat.index_select(0, token_of_slot)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return gradients[0].index_select(0, context.slot_of_token), None, None


def _scores(query: Tensor, key: Tensor, visible: Tensor | None, scale: float) -> Tensor:
    scores = query @ key.mT
    if scale != 1:
        scores *= scale
    return scores if visible is None else scores.masked_fill_(~visible, -torch.inf)


class Rotary:
    """Turns queries and keys by the angles that a model's own rotary module gives."""

    def __init__(self, module: Any, **options: Any) -> None:
        self.module, self.options = module, options
        self._angles: WeakKeyDictionary[Rows, tuple[Tensor, Tensor]] = WeakKeyDictionary()

    def __call__(self, x: Tensor, rows: Rows) -> Tensor:
        """`x` is (tokens, heads, size). Dimensions beyond those with an angle stay as they are."""
        if rows not in self._angles:
            like = torch.empty(0, dtype=torch.float32, device=rows.device)
            cos, sin = (
                a[0, :, None] for a in self.module(like, rows.positions[None], **self.options)
            )
            sin[..., : sin.shape[-1] // 2] *= -1
            self._angles[rows] = cos, sin
        cos, sin = self._angles[rows]
        size = cos.shape[-1]
        part = x if size == x.shape[-1] else x[..., :size]
        turned = torch.addcmul(part * cos, part.roll(size // 2, -1), sin).to(x.dtype)
        return turned if part is x else torch.cat([turned, x[..., size:]], -1)
