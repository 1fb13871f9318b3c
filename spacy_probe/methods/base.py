"""What a method is: the passes it needs from the model, and a matrix made of their results."""

import dataclasses
import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import CodeType
from typing import ClassVar

import numpy as np

from ..common.words import Words
from ..errors import ProbeError
from ..models import Encoder, Pieces, Stack

NO_MODEL = "no model"


class Passes(ABC):
    """Work for the model, as a frozen dataclass. Equal passes are run and cached once."""

    version: ClassVar[int] = 1  # raise it when `run` comes to give other values

    @abstractmethod
    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        """For each input, (..., words, words): all layers and variants that these passes yield."""

    def cost(self, pieces: Pieces) -> int:
        """Tokens sent through the model, a backward pass counted like a forward one."""
        return len(pieces.ids)

    def identity(self) -> object:
        """What determines the result, besides the model and the sentence."""
        options = dataclasses.asdict(self)  # type: ignore[call-overload]
        return [type(self).__qualname__, self.version, options]


Measured = Mapping[Passes, np.ndarray]


class Method(ABC):
    """A frozen dataclass that turns a sentence's words into an impact matrix."""

    @abstractmethod
    def passes(self) -> tuple[Passes, ...]: ...

    @abstractmethod
    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        """(words, words): [i, j] is the impact of word j on word i. The diagonal is ignored."""

    def check(self, encoder: Encoder) -> None:  # noqa: B027
        """Refuse a model that this method, with these options, cannot probe."""

    def check_length(self, words: int) -> None:  # noqa: B027
        """Refuse a sentence that would take unreasonably long."""

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        """(words,): each word's impact on the artificial root, if the method has a view of it."""
        return None

    def controls(self) -> dict[str, "Method"]:
        """The methods whose scores belong beside this one's, by name.

        The name of one that runs no pass of the model ends in "no model".
        """
        return {}

    def control(self) -> "Method | None":
        return next(iter(self.controls().values()), None)

    def resolved(self, encoder: Encoder) -> "Method":
        """This method with every default that depends on the model filled in."""
        return self


class SimpleMethod(Method, Passes):
    """The short way to a method of your own: a frozen dataclass that implements `measure`."""

    @abstractmethod
    def measure(self, encoder: Encoder, pieces: Pieces) -> np.ndarray:
        """(words, words) for one sentence, or for one window of a very long one."""

    def passes(self) -> tuple[Passes, ...]:
        return (self,)

    def run(self, encoder: Encoder, stack: Stack) -> list[np.ndarray]:
        return [np.asarray(self.measure(encoder, pieces), np.float32) for pieces in stack.inputs]

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self]

    def identity(self) -> object:
        """Also the code of `measure`, so that editing it never serves a stale matrix."""
        code = _describe(inspect.unwrap(type(self).measure).__code__)
        return [super().identity(), hashlib.sha256(code.encode()).hexdigest()]


def _describe(constant: object) -> str:
    if isinstance(constant, CodeType):
        return repr((constant.co_code, constant.co_names, [*map(_describe, constant.co_consts)]))
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)


def require_index(setting: str, value: object, first: int, last: int, encoder: Encoder) -> None:
    """Layers and heads run from `first` to `last`; -1 is `last`, and so on backwards."""
    if type(value) is not int or not (first <= value <= last or first - last - 1 <= value < 0):
        raise ProbeError(
            f"{setting} {value!r} is out of range for {encoder.checkpoint.name}:"
            f" choose {first} to {last}, or -1 for the last."
        )


def from_one(number: int) -> int:
    """The array index of a layer or head that is numbered from 1, or from the end."""
    return number - 1 if number > 0 else number


def require_lm_head(encoder: Encoder, what: str) -> None:
    if not encoder.checkpoint.has_lm_head:
        raise ProbeError(
            f"{encoder.checkpoint.name} has no trained language-model head, which {what} needs."
            " Choose a masked-LM checkpoint, or a method that reads none, such as attention or"
            " perturbed_masking."
        )
