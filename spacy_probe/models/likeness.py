"""Recognising a model by a sample of its weights, whatever its name, head or precision."""

import hashlib
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

_SKETCHED, _SIGNED = 256, 32  # values of each weight
# Rounding to bfloat16 moves a value by up to 1/256 of itself, and rounding to float16 moves a tiny
# one by up to 3e-8. Training moves every value by about the same amount, so the small ones show it.
_RELATIVE, _ABSOLUTE = 2**-7, 2e-7


def sketch_of(weights: Iterable[Tensor]) -> str:
    """A digest, which a value that rounds the other way changes."""
    samples = []
    for weight in weights:
        sample = weight.detach().flatten()[:: max(1, weight.numel() // _SKETCHED) | 1]
        samples.append(sample.cpu().to(torch.bfloat16).float().numpy().tobytes())
    return hashlib.sha256(b"".join(sorted(samples))).hexdigest()


def signature_of(weights: Iterable[Tensor]) -> np.ndarray:
    """(weights, 32) in float32: evenly spaced values of each weight, filled up with zeros."""
    samples = [w.detach().flatten()[:: max(1, w.numel() // _SIGNED) | 1][:_SIGNED] for w in weights]
    rows = torch.nn.utils.rnn.pad_sequence([sample.float() for sample in samples], batch_first=True)
    return rows.cpu().numpy()


def alike(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether two signatures differ by rounding at most. Their rows may be in any order."""
    if ours.shape != theirs.shape:
        return False
    close = np.array([np.isclose(row, theirs, _RELATIVE, _ABSOLUTE).all(axis=1) for row in ours])
    return bool(close.any(axis=0).all() and close.any(axis=1).all())
