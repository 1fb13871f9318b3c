"""Which controls stand beside a method's score on a given model."""

from ..models import Encoder
from .base import NO_MODEL, Method
from .combine import Distance


def controls_for(method: Method, encoder: Encoder) -> dict[str, Method]:
    """The method's own controls, and distance alone on a causal model, where it scores as well."""
    controls = method.controls()
    if encoder.causal and method.passes() and not any(name.endswith(NO_MODEL) for name in controls):
        return controls | {f"distance, {NO_MODEL}": Distance()}
    return controls
