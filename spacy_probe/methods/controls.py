"""Which controls stand beside a method's score on a given model."""

from ..models import Encoder
from .base import NO_MODEL, Method
from .combine import Distance


def controls_for(method: Method, encoder: Encoder) -> dict[str, Method]:
    """The method's own controls. Without any, a causal model is set beside distance alone."""
    controls = method.controls()
    if encoder.causal and method.passes() and not controls:
        return {f"distance, {NO_MODEL}": Distance()}
    return controls
