"""Work for the model, and the named arrays that it yields."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from ..models import Encoder, Pieces, Stack
from .identity import is_built_in, options_of

Arrays = dict[str, np.ndarray]


class Passes(ABC):
    """Work for the model, as a frozen dataclass. Equal passes are run and cached once."""

    version: ClassVar[int] = 1  # raise it when `run` comes to give other values
    per_word: ClassVar[tuple[str, ...]] = ()  # the arrays that are (words, ...)
    per_sentence: ClassVar[tuple[str, ...]] = ()  # those of any shape; windows cannot join them
    cached: ClassVar[bool] = True  # for users' passes, false unless they set it

    def __init_subclass__(cls) -> None:
        """The cache cannot see that a user has edited a function, so it waits to be asked."""
        super().__init_subclass__()
        theirs = [each for each in cls.__mro__ if not is_built_in(each)]
        if cls in theirs and not any("cached" in vars(each) for each in theirs):
            cls.cached = False

    @abstractmethod
    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        """For each input, all layers and variants that these passes yield, by name.

        An array is (..., words, words), unless `per_word` or `per_sentence` names it.
        """

    def cost(self, pieces: Pieces) -> int:
        """Tokens sent through the model, a backward pass counted like a forward one."""
        return len(pieces.ids)

    def order(self, windows: list[Pieces]) -> Any:
        """What sentences are sorted by, so that those of a job are alike."""
        return sum(len(window.ids) for window in windows)

    def identity(self) -> object:
        """What determines the result, besides the model and the sentence."""
        return [type(self).__module__, type(self).__qualname__, self.version, options_of(self)]

    def merged(self, other: Self) -> Self:
        """Passes that serve both these and others of the same identity."""
        return self

    def suffices(self, stored: Arrays, encoder: Encoder) -> bool:
        """Whether a cache entry of the same identity holds all that `run` would yield."""
        return True


@dataclass(frozen=True)
class LayeredPasses(Passes):
    """Passes that stop at layer `depth`. Deeper ones count as equal, and serve for them."""

    depth: int | None = field(default=None, kw_only=True, compare=False, metadata={"keyed": False})

    def layers(self, encoder: Encoder) -> int:
        return encoder.layers if self.depth is None else self.depth

    def merged(self, other: Self) -> Self:
        return max(self, other, key=lambda passes: passes.depth or np.inf)


class Catalogue:
    """The distinct passes among many. Their fields need not be hashable."""

    def __init__(self, wanted: Iterable[Passes]) -> None:
        self.passes: list[Passes] = []
        self._by_key: dict[object, int] = {}
        self._known = list(wanted)  # held, so that no other object takes one's id
        self._by_id: dict[int, int] = {}
        for passes in self._known:
            number = self._by_key.setdefault(_key(passes), len(self.passes))
            self._by_id[id(passes)] = number
            if number == len(self.passes):
                self.passes.append(passes)
            self.passes[number] = self.passes[number].merged(passes)

    def number(self, passes: Passes) -> int:
        known = self._by_id.get(id(passes))
        return self._by_key[_key(passes)] if known is None else known


class Measured:
    """One sentence's results: `measured[passes][name]` is an array."""

    def __init__(self, catalogue: Catalogue, results: Mapping[int, Arrays]) -> None:
        self._catalogue, self._results = catalogue, results

    def __getitem__(self, passes: Passes) -> Arrays:
        return self._results[self._catalogue.number(passes)]


def _key(passes: Passes) -> object:
    return type(passes), json.dumps(passes.identity(), sort_keys=True, default=repr)
