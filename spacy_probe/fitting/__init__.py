"""Fitting a probe: to raw text by self-training, or to gold trees as a ceiling."""

from .probes import Lessons, fit_weights
from .sample import MAX_WORDS, Sample

__all__ = ["MAX_WORDS", "Lessons", "Sample", "fit_weights"]
