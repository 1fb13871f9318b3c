"""Fitting a probe: to raw text by self-training, or to gold trees as a supervised probe."""

from .probes import Fit, Lessons, fit_weights
from .sample import MAX_WORDS, Sample

__all__ = ["MAX_WORDS", "Fit", "Lessons", "Sample", "fit_weights"]
