"""How much a result owes to gold trees."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """From the least supervision to the most."""

    NONE = "none"  # no setting was chosen against gold trees
    TUNED = "tuned"  # some settings were, on other treebanks
    FITTED = "fitted"  # weights were fitted to gold trees
    ORACLE = "oracle"  # it reads the gold of the sentences that it is scored on

    @classmethod
    def highest(cls, levels: Iterable["Level"]) -> "Level":
        return max(levels, key=list(cls).index, default=cls.NONE)


@dataclass(frozen=True)
class Supervision:
    """It stands beside every score. `text` says in plain words what `level` sums up."""

    level: Level
    text: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "level", Level(self.level))  # a stored level is a plain string

    def to_json(self) -> dict[str, str]:
        """`Supervision(**stored)` is the way back."""
        return {"level": self.level.value, "text": self.text}
