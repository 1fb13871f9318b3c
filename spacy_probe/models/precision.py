"""The choice of precision, and whether a device has the instructions for it."""

import warnings

import torch

from ..errors import require_choice
from .linear import PRECISIONS, prefers_onednn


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
        return torch.cuda.get_device_capability(device)[0] >= 8
    return prefers_onednn(device) and _cpu_has_bfloat16()


def _cpu_has_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return native and torch.ops.mkldnn._is_mkldnn_bf16_supported()
