"""What a method is: the passes it needs from the model, and a matrix made of their results."""

import inspect
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..common.words import Words
from ..errors import ProbeError
from ..models import Encoder, Pieces, Stack
from .identity import code_digest
from .passes import Arrays, Measured, Passes

NO_MODEL = "no model"


class Method(ABC):
    """A frozen dataclass that turns a sentence's words into an impact matrix."""

    word_limit: ClassVar[int] = 1500  # in a sentence; decoding alone is cubic in the length

    @abstractmethod
    def passes(self) -> tuple[Passes, ...]: ...

    @abstractmethod
    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        """(words, words): [i, j] is the impact of word j on word i. The diagonal is ignored."""

    def check(self, encoder: Encoder) -> None:  # noqa: B027
        """Refuse a model that this method, with these options, cannot probe."""

    def check_length(self, words: int) -> None:
        """Refuse a sentence that would take unreasonably long."""
        if words > self.word_limit:
            raise ProbeError(
                f"it has {words} words, and this method's limit is {self.word_limit}. Split it"
                " into sentences."
            )

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        """(words,): each word's impact on the artificial root, if the method has a view of it."""
        return None

    def controls(self) -> dict[str, "Method"]:
        """The methods whose scores belong beside this one's, by name.

        The name of one that runs no pass of the model ends in "no model".
        """
        return {}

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

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        matrices = (self.measure(encoder, pieces) for pieces in stack.inputs)
        return [{"values": np.asarray(matrix, np.float32)} for matrix in matrices]

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        return measured[self]["values"]

    def identity(self) -> object:
        """Also the code of `measure`, though not that of the functions that it calls."""
        return [super().identity(), code_digest(inspect.unwrap(type(self).measure).__code__)]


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
            " If it was fine-tuned from a language model, set model.lm_head to that model's name."
            " Otherwise choose a method that reads no head, such as occlusion."
        )


def require_both_directions(encoder: Encoder, what: str, reason: str) -> None:
    if encoder.causal:
        raise ProbeError(
            f"{what} has no meaning for {encoder.checkpoint.name}, a causal model: {reason}."
            " Choose a masked language model, or a method such as saliency."
        )
