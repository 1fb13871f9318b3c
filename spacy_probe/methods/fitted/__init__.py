"""Probes whose weights `fit` made: what they read of a model, their scores, and their folder."""

from .method import Fitted, fitted_parts
from .weights import Weights

__all__ = ["Fitted", "Weights", "fitted_parts"]
