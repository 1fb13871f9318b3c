"""The numbers of a fit. The scripts in `training/` chose them, or compare them with others."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from ..methods.fitted.teacher import Term


@dataclass(frozen=True)
class Schedule:
    rank: int
    rounds: int  # of decoding trees and training on them; gold trees need only one
    epochs: int  # in each round, unless that makes fewer than `least_steps`
    least_steps: int
    learning_rate: float
    dropout: float
    shared_dropout: bool = False  # whether all words of a sentence lose the same dimensions
    batch_words: int = 512
    weight_decay: float = 0.1
    dimensions: int = 0  # the principal components that a self-trained student sees at first
    hidden_layer: int = 0

    def for_words(self, words: int) -> "Schedule":
        """On little text, a student of full size would learn its teacher's mistakes by heart."""
        return replace(self, dimensions=min(self.dimensions, max(112, words // 200)))

    def for_trees(self, trees: int) -> "Schedule":
        """At the full rate, one or two trees would undo some of what the probe knew."""
        return replace(self, learning_rate=self.learning_rate * min(1, trees / 10) ** 0.5)


SELF_TRAINING = Schedule(
    rank=16, rounds=10, epochs=1, least_steps=30, learning_rate=0.0012, dropout=0.2, dimensions=384
)
ADAPTING = replace(SELF_TRAINING, rounds=2, least_steps=1, learning_rate=0.0001, dimensions=0)
DECODER = {"@probe_decoders": "rooted_eisner", "final_punctuation": True}

SUPERVISED = Schedule(
    rank=32,
    rounds=1,
    epochs=6,
    least_steps=300,
    learning_rate=0.002,
    dropout=0.3,
    shared_dropout=True,
)
CONTINUED = replace(SUPERVISED, epochs=10, least_steps=60, learning_rate=0.0007, batch_words=256)
GOLD_TEMPERATURE = 2.0
GOLD_DECODER = {"@probe_decoders": "rooted_eisner"}

# The teachers in configs/teachers.
MASKED, ENGLISH, CAUSAL, NO_MODEL = "masked", "english", "causal", "no-model"


class Tuned(NamedTuple):
    """A teacher, as `training/teacher.py` fitted it to gold trees."""

    terms: list[Term]
    temperature: float  # calibrates the probabilities of its students
    files: list[str]

    @property
    def tuning(self) -> dict[str, Any]:
        """What a probe's record says of it."""
        return {"settings": len(self.terms) + 1, "files": self.files}


@cache
def tuned(name: str) -> Tuned:
    file = resources.files("spacy_probe.configs") / "teachers" / f"{name}.json"
    stored = json.loads(file.read_bytes())
    return Tuned([Term(**term) for term in stored["terms"]], stored["temperature"], stored["files"])


def teacher_for(causal: bool, languages: Collection[str]) -> Tuned:
    """Cues for word order mislead on models unlike XLM-R, and English text can do without them."""
    return tuned(CAUSAL if causal else ENGLISH if [*languages] == ["en"] else MASKED)


def gold_tuning() -> dict[str, Any]:
    """The supervised schedules were chosen on the same treebanks as the masked teacher."""
    return {"settings": len(vars(SUPERVISED)), "files": tuned(MASKED).files}
