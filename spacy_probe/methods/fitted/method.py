"""The method that applies fitted weights."""

import copy
import os
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...common.files import StrPath
from ...common.words import Words
from ...errors import ProbeError, require_choice
from ...models import Encoder
from ...registry import methods
from ..base import Method
from ..passes import Arrays, Measured, Passes
from .passes import Evidence
from .student import arc_scores
from .weights import FROM_PRIORS, ON_INPUTS, STUDENT, TEACHER, Weights, shipped_for

_CONTROLS = {
    TEACHER: "teacher",
    FROM_PRIORS: "same fit from no-model trees",
    ON_INPUTS: "same fit on layer 0",
}


@methods.register("fitted")
@dataclass(frozen=True)
class Fitted(Method):
    """Each word's probabilities of its head, by a probe that `fit` wrote; see docs/self-trained.md.

    Without a `folder`, the weights are those that ship for the model. `part` chooses one of the
    controls that are stored with the probe.
    """

    folder: StrPath | None = None
    part: str = STUDENT
    held: Weights | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_choice("part", self.part, [STUDENT, *_CONTROLS])
        if self.folder is not None:
            object.__setattr__(self, "folder", os.fspath(self.folder))

    def holding(self, weights: Weights) -> Self:
        """This method with these weights, whatever its folder holds."""
        return self._but("held", weights)

    @property
    def weights(self) -> Weights:
        """A folder is read once, on first use. Shipped weights are known once `resolved`."""
        if self.held is None:
            if self.folder is None:
                raise ProbeError("Shipped weights depend on the model: call `resolved` first.")
            object.__setattr__(self, "held", Weights.load(self.folder))
        assert self.held is not None
        return self.held

    def resolved(self, encoder: Encoder) -> Method:
        return self if self.held or self.folder else self.holding(shipped_for(encoder))

    def check(self, encoder: Encoder) -> None:
        self.weights.require_model(encoder)
        require_choice("part of this probe", self.part, [STUDENT, *self._stored_controls()])

    def controls(self) -> dict[str, Method]:
        parts = self._stored_controls() if self.part == STUDENT else []
        return {_CONTROLS[part]: self._but("part", part) for part in parts}

    def passes(self) -> tuple[Passes, ...]:
        return (Evidence(self.weights.layers) if self.part == TEACHER else self.weights.projection,)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return self.scores(measured[self.passes()[0]], words).softmax(dim=-1).numpy()

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray:
        return self.matrix(measured, words).diagonal()

    def scores(self, arrays: Arrays, words: Words) -> Tensor:
        """(words, words) log odds, with the root's on the diagonal."""
        if self.part != TEACHER:
            return arc_scores(torch.tensor(arrays[self.part]))
        return torch.tensor(self.weights.teacher.scores(arrays["states"], arrays["links"], words))

    def _stored_controls(self) -> list[str]:
        return [part for part in _CONTROLS if part in self.weights.arrays]

    def _but(self, name: str, value: object) -> Self:
        """Unlike `dataclasses.replace`, this keeps the weights."""
        other = copy.copy(self)
        object.__setattr__(other, name, value)
        return other
