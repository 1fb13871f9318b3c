"""Which controls stand beside a method's score on a given model."""

from ..models import Encoder
from .base import NO_MODEL, Method
from .combine import Distance
from .gradients import IntegratedGradients, Saliency


def controls_for(method: Method, encoder: Encoder) -> dict[str, Method]:
    """The method's own controls, and distance alone where that may explain the score.

    Gradients fall off with distance, and so does all that a causal model gives.
    """
    controls = method.controls()
    at_risk = encoder.causal or isinstance(method, Saliency | IntegratedGradients)
    if at_risk and method.passes() and not any(name.endswith(NO_MODEL) for name in controls):
        return controls | {f"distance, {NO_MODEL}": Distance()}
    return controls
