"""Methods that read one layer's output, and need no layer above it."""

from dataclasses import dataclass, replace
from typing import ClassVar

from ..models import Encoder
from .base import Method, from_one, require_index


@dataclass(frozen=True)
class AtLayer(Method):
    """Layers count from 1, or backwards from -1. None stands for `default_depth`."""

    layer: int | None = None
    default_depth: ClassVar[float] = 1.0  # a share of the model's layers; see docs/methods.md

    def check(self, encoder: Encoder) -> None:
        if self.layer is not None:
            require_index("layer", self.layer, 1, encoder.layers, encoder)

    def resolved(self, encoder: Encoder) -> Method:
        if self.layer is not None:
            return self
        return replace(self, layer=self.default_layer(encoder.layers))

    @classmethod
    def default_layer(cls, layers: int) -> int:
        return max(1, round(cls.default_depth * layers))

    @property
    def depth(self) -> int | None:
        """How many layers must run, or None for all."""
        return self.layer if self.layer is not None and self.layer > 0 else None

    @property
    def index(self) -> int:
        """The layer's place in an array of layers."""
        assert self.layer is not None, "only a resolved method has a layer"
        return from_one(self.layer)
