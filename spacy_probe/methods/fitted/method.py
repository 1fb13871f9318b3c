"""The `fitted` method: how a config names a fitted probe, and its matrix inside other methods."""

import os
from dataclasses import dataclass, field, replace

import numpy as np

from ...common.files import StrPath
from ...common.words import Words
from ...errors import require_choice
from ...models import Encoder
from ...registry import methods
from ..base import Method
from ..combine import Composite
from ..passes import Measured, Passes
from .shipped import require_model, shipped_for
from .weights import CONTROLS, SELF_TRAINED, STUDENT, SUPERVISED, Weights


@methods.register("fitted")
@dataclass(frozen=True)
class Fitted(Method):
    """Each word's probabilities of its head. As a probe's whole method, it makes a `FittedProbe`.

    Without a `folder`, the weights are those of this `kind` that ship for the model. `part` chooses
    one of the controls that are stored with them. Resolving the method finds the `weights`.
    """

    folder: StrPath | None = None
    part: str = STUDENT
    kind: str = SELF_TRAINED
    weights: Weights | None = field(default=None, repr=False, metadata={"option": False})

    def __post_init__(self) -> None:
        require_choice("part", self.part, [STUDENT, *CONTROLS])
        require_choice("kind of fitted probe", self.kind, [SELF_TRAINED, SUPERVISED])
        if self.folder is not None:
            object.__setattr__(self, "folder", os.fspath(self.folder))

    def resolved(self, encoder: Encoder) -> Method:
        if self.weights:
            return self
        found = Weights.load(self.folder) if self.folder else shipped_for(encoder, self.kind)
        return replace(self, weights=found)

    @property
    def found(self) -> Weights:
        assert self.weights, "only a resolved method has weights"
        return self.weights

    def check(self, encoder: Encoder) -> None:
        require_model(self.found, encoder)
        require_choice("part of this probe", self.part, [STUDENT, *self.found.controls])

    def controls(self) -> dict[str, Method]:
        parts = self.found.controls if self.part == STUDENT else []
        return {CONTROLS[part]: replace(self, part=part) for part in parts}

    def passes(self) -> tuple[Passes, ...]:
        return (self.found.evidence(self.part),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return self.found.scores(self.part, measured[self.passes()[0]], words).exp().numpy()

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray:
        return self.matrix(measured, words).diagonal()


def fitted_parts(method: Method) -> list[Fitted]:
    """The fitted probes that a method is, or is made of."""
    if isinstance(method, Composite):
        return [part for member in method.members() for part in fitted_parts(member)]
    return [method] if isinstance(method, Fitted) else []


def saved_weights(resolved: Method) -> dict[str, bytes]:
    """What a saved pipeline keeps of its fitted probes, each under its folder's name."""
    return {_key(part): part.found.to_bytes() for part in fitted_parts(resolved)}


def with_saved_weights(method: Method, saved: dict[str, bytes]) -> Method:
    """The way back. A pipeline's own weights win over those in the folder, or those that ship."""
    if isinstance(method, Composite):
        return method.with_parts(lambda part: with_saved_weights(part, saved))
    if isinstance(method, Fitted) and _key(method) in saved:
        return replace(method, weights=Weights.from_bytes(saved[_key(method)]))
    return method


def _key(method: Fitted) -> str:
    """Two shipped probes may serve one model, so the second goes by its kind."""
    shipped = "" if method.kind == SELF_TRAINED else f"<{method.kind}>"
    return str(method.folder or shipped)
