"""Whatever is scored: a model, a control or a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ...common.parse import Parse
from ...common.supervision import Level
from .gold import Gold, scored_relations
from .metrics import LABEL_METRICS, SCORES, Scoring, Tally


@dataclass(frozen=True, eq=False)
class System:
    """Anything that gave each word of a corpus a head. Each array has one entry per word."""

    key: str  # "model", or the name of the control or baseline
    kind: str  # "model", "control" or "baseline"
    heads: np.ndarray
    level: Level = Level.NONE
    note: str = ""  # how it read gold, ready to follow a name
    labels: Mapping[str, np.ndarray] = field(default_factory=dict)  # by the metric that they get

    @classmethod
    def of(
        cls, key: str, kind: str, parses: Sequence[Parse], level: Level = Level.NONE, note: str = ""
    ) -> Self:
        labels = {}
        if all(parse.relations is not None for parse in parses):
            labels["las"] = scored_relations(r for parse in parses for r in parse.relations or ())
        if all(parse.upos is not None for parse in parses):
            labels["upos"] = np.array([tag for parse in parses for tag in parse.upos or ()], object)
        return cls(key, kind, np.concatenate([p.heads for p in parses]), level, note, labels)

    @property
    def name(self) -> str:
        """What tables on disk call it."""
        return self.key + self.note

    @property
    def reads_gold(self) -> bool:
        return bool(self.note)

    def metrics(self, gold: Gold) -> tuple[str, ...]:
        """LAS and UPOS need labels from both the system and gold."""
        shared = (m for m in LABEL_METRICS if m in self.labels and gold.has_label(m).any())
        return (*SCORES, *shared)

    def hits(self, metric: str, gold: Gold, scoring: Scoring) -> np.ndarray:
        return scoring.hits(metric, gold, self.heads, self.labels.get(metric))

    def tally(self, metric: str, gold: Gold, scoring: Scoring, punctuation: str = "with") -> Tally:
        if metric in LABEL_METRICS and metric not in self.labels:
            return Tally.nothing(gold)
        return scoring.tally(metric, gold, self.heads, punctuation, self.labels.get(metric))
