"""Methods made of other methods. They share their parts' passes, so they add no model work."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..common.matrices import closeness, row_shares
from ..common.words import Words
from ..errors import ProbeError, require_choice
from ..models import Encoder
from ..registry import methods
from .base import NO_MODEL, Method
from .passes import Measured, Passes

Change = Callable[[Method], Method]


class Composite(Method):
    """A field that holds a method also takes that method's name or config block."""

    @abstractmethod
    def members(self) -> list[Method]:
        """The methods whose matrices this one reads."""

    @abstractmethod
    def with_parts(self, change: Change) -> Method:
        """A copy in which each field that holds a method holds `change(method)`."""

    def resolved(self, encoder: Encoder) -> Method:
        return self.with_parts(lambda part: part.resolved(encoder))

    def controls(self) -> dict[str, Method]:
        """Each member's controls, combined as the members are."""
        names = [name for member in self.members() for name in member.controls()]
        return {name: self.with_parts(partial(_as_control, name)) for name in names}

    def passes(self) -> tuple[Passes, ...]:
        return tuple(passes for member in self.members() for passes in member.passes())

    def check(self, encoder: Encoder) -> None:
        for member in self.members():
            member.check(encoder)

    def check_length(self, words: int) -> None:
        """The members' limits hold, even one that was raised."""
        for member in self.members():
            member.check_length(words)


@dataclass(frozen=True)
class Transform(Composite):
    method: Any = "saliency"

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", methods.build(self.method))

    def members(self) -> list[Method]:
        return [self.method]

    def with_parts(self, change: Change) -> Method:
        return dataclasses.replace(self, method=change(self.method))

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        return self.method.start_impact(measured, words)


@methods.register("normalise")
@dataclass(frozen=True)
class Normalise(Transform):
    """Make each row, or each column, sum to one."""

    axis: str = "row"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("axis", self.axis, ("row", "column"))

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        values = self.method.matrix(measured, words)
        return row_shares(values) if self.axis == "row" else row_shares(values.T).T


@methods.register("symmetrise")
@dataclass(frozen=True)
class Symmetrise(Transform):
    """The mean of the matrix and its transpose."""

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        values = self.method.matrix(measured, words)
        return (values + values.T) / 2


@methods.register("transpose")
@dataclass(frozen=True)
class Transpose(Transform):
    """Each word picks as its head the word that it affects most, not the one that affects it."""

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return self.method.matrix(measured, words).T


@methods.register("pool_layers")
@dataclass(frozen=True)
class PoolLayers(Transform):
    """The mean of a method's row-normalised matrices at several layers."""

    layers: Any = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.layers, list | tuple) and self.layers):
            raise ProbeError(f"pool_layers needs a list of layers, not {self.layers!r}.")
        if not hasattr(self.method, "layer"):
            raise ProbeError(f"{methods.name(self.method)} has no layer to pool over.")

    def members(self) -> list[Method]:
        return [dataclasses.replace(self.method, layer=layer) for layer in self.layers]

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return _mean_shares(self.members(), None, measured, words)

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        return _mean_start(self.members(), None, measured, words)

    def resolved(self, encoder: Encoder) -> Method:
        return self  # its own layers replace the method's

    def controls(self) -> dict[str, Method]:
        return Ensemble(self.members()).controls()


@methods.register("ensemble")
@dataclass(frozen=True)
class Ensemble(Composite):
    """The weighted mean of several methods' row-normalised matrices."""

    parts: Any
    weights: Any = None

    def __post_init__(self) -> None:
        if not (isinstance(self.parts, list | tuple) and self.parts):
            raise ProbeError(f"An ensemble's parts are a list of methods, not {self.parts!r}.")
        object.__setattr__(self, "parts", [methods.build(part) for part in self.parts])
        weights = np.asarray([1] * len(self.parts) if self.weights is None else self.weights)
        if weights.shape != (len(self.parts),) or weights.min() < 0 or not weights.any():
            raise ProbeError("An ensemble needs one weight per part: none below 0, one above.")

    def members(self) -> list[Method]:
        return self.parts

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return _mean_shares(self.parts, self.weights, measured, words)

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        return _mean_start(self.parts, self.weights, measured, words)

    def with_parts(self, change: Change) -> Method:
        return dataclasses.replace(self, parts=[change(part) for part in self.parts])


@methods.register("distance")
@dataclass(frozen=True)
class Distance(Method):
    """No model at all: one over the distance, to a power."""

    power: float = 1.0

    def passes(self) -> tuple[Passes, ...]:
        return ()

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return closeness(len(words)) ** self.power


def _mean_shares(parts: list[Method], weights: Any, measured: Measured, words: Words) -> np.ndarray:
    shares = [row_shares(part.matrix(measured, words)) for part in parts]
    return np.average(shares, axis=0, weights=weights)


def _mean_start(
    parts: list[Method], weights: Any, measured: Measured, words: Words
) -> np.ndarray | None:
    """The weighted mean of the root scores, as shares, of the parts that have any."""
    shares, counted = [], []
    for part, weight in zip(parts, [1] * len(parts) if weights is None else weights, strict=True):
        start = part.start_impact(measured, words)
        if start is not None and weight and start.sum() > 0:
            shares.append(start / start.sum())
            counted.append(weight)
    return np.average(shares, axis=0, weights=counted) if shares else None


def _as_control(name: str, part: Method) -> Method:
    """A part without that control stays, unless it would bring the model into a model-free one."""
    stand_in = Distance() if name.endswith(NO_MODEL) and part.passes() else part
    return part.controls().get(name, stand_in)
