"""From words and a model to an impact matrix. Importing this registers the built-in methods."""

from . import gradients, masking
from .base import Method, Passes, SimpleMethod

__all__ = ["Method", "Passes", "SimpleMethod", "gradients", "masking"]
