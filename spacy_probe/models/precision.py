"""The choice of precision, and whether a device has the instructions for it."""

import warnings

import torch
from torch.backends.cpu import get_cpu_capability

from ..errors import require_choice
from .linear import PRECISIONS, prefers_onednn


def usable_precision(precision: str, device: torch.device) -> str:
    """The precision asked for, or float32 with a warning where that would be emulated."""
    require_choice("precision", precision, PRECISIONS)
    if not can_run(precision, device):
        warnings.warn(
            f"This {device.type.upper()} has no {precision} instructions that we can use."
            " Running in float32.",
            stacklevel=2,
        )
        return "float32"
    return precision


def can_run(precision: str, device: torch.device) -> bool:
    if precision == "int8":
        on_x86 = device.type == "cpu" and get_cpu_capability() in ("AVX2", "AVX512")
        return on_x86 and torch.backends.mkldnn.is_available()
    return precision == "float32" or has_bfloat16(device)


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return prefers_onednn(device) and _cpu_has_bfloat16()


def _cpu_has_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return native and torch.ops.mkldnn._is_mkldnn_bf16_supported()
