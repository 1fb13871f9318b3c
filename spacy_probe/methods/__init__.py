"""From words and a model to an impact matrix. Importing this registers the built-in methods."""

from . import attention, combine, consensus, gradients, masking, priors  # noqa: F401
from .base import Method, Passes, SimpleMethod
from .controls import controls_for

__all__ = ["Method", "Passes", "SimpleMethod", "controls_for"]
