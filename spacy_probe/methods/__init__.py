"""From words and a model to an impact matrix. Importing this registers the built-in methods."""

from . import attention, combine, consensus, fitted, gradients, masking, occlusion, priors  # noqa: F401
from .base import Method, SimpleMethod
from .controls import controls_for
from .passes import Passes

__all__ = ["Method", "Passes", "SimpleMethod", "controls_for"]
