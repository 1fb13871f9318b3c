"""Fitting a probe: to raw text by self-training, or to gold trees as a ceiling."""

from .api import fit

__all__ = ["fit"]
