"""Methods that differentiate the model's prediction of word i by word j."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..common.words import Words
from ..errors import require_choice, require_positive
from ..models import Encoder
from ..registry import methods
from .attributions import Gradients, PathGradients
from .base import Method, require_index, require_lm_head
from .passes import Measured, Passes

MASKS = ("piece", "word")
TRUE_TARGETS = ("logit", "log_probability")
TARGETS = (*TRUE_TARGETS, "top_logit")


@methods.register("saliency")
@dataclass(frozen=True)
class Saliency(Method):
    """The norm of the gradient by word j's states at `layer`; layer 0 is the word embeddings."""

    layer: int = 0
    mask: str = "piece"
    target: str = "logit"
    _array: ClassVar[str] = "norm"

    def __post_init__(self) -> None:
        require_choice("mask", self.mask, MASKS)
        require_choice("target", self.target, TARGETS)

    def check(self, encoder: Encoder) -> None:
        require_lm_head(encoder, "a gradient method")
        require_index("layer", self.layer, 0, encoder.layers - 1, encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (Gradients(self.mask, self.target),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self.passes()[0]][self._array][self.layer]


@methods.register("gradient_x_input")
@dataclass(frozen=True)
class GradientXInput(Saliency):
    """The size of the dot product of that gradient with the states themselves."""

    _array: ClassVar[str] = "times_input"


@methods.register("integrated_gradients")
@dataclass(frozen=True)
class IntegratedGradients(Method):
    """The norm of the Integrated Gradients attribution to word j's embeddings."""

    steps: int = 16
    mask: str = "piece"
    target: str = "logit"
    word_limit: ClassVar[int] = 600

    def __post_init__(self) -> None:
        require_positive("steps", self.steps)
        require_choice("mask", self.mask, MASKS)
        require_choice("target", self.target, TRUE_TARGETS)

    def check(self, encoder: Encoder) -> None:
        require_lm_head(encoder, "a gradient method")

    def passes(self) -> tuple[Passes, ...]:
        return (PathGradients(self.mask, self.target, self.steps),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self.passes()[0]]["values"]
