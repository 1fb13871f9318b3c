"""A system's scores on some sentences, with all that is needed to set them beside others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pandas as pd

from ...common.parse import Parse
from ...probe.base import RANDOM_WEIGHTS
from ...treebank import Sentence
from ...treebank.sentence import main_relation
from ..degeneracy import is_degenerate
from ..identity import Identity
from ..naming import Named, digest
from ..run import Run
from ..scoring import Gold, Scoring, System, baselines, best_baseline
from ..scoring.metrics import SCORES
from ..scoring.statistics import intervals
from ..wording import counted


class Estimate(NamedTuple):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float


class Baseline(NamedTuple):
    name: str  # empty in the tables of version 0.1, whose best baseline may be the oracle
    score: float


@dataclass(frozen=True)
class Data:
    """The sentences that were scored, and how. It is known by their words and trees."""

    id: str
    path: str = field(compare=False)
    sentences: int = field(compare=False)
    every: int = field(default=1, compare=False)
    total: int | None = field(default=None, compare=False)  # the sentences in the whole file
    scoring: Scoring | None = field(default=None, compare=False)  # None if it is not on record

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], path: str, scoring: Scoring, total: int | None = None
    ) -> Self:
        trees = [[(row.form, row.head, row.deprel) for row in one.word_rows] for one in sentences]
        every = max(1, sentences[1].number - sentences[0].number) if len(sentences) > 1 else 1
        return cls(digest(trees), path, len(sentences), every, total, scoring)

    @property
    def extent(self) -> str:
        """Such as `100 of 1,000 sentences`."""
        if self.total in (None, self.sentences):
            return counted(self.sentences, "sentence")
        return f"{self.sentences:,} of {self.total:,} sentences"

    @property
    def named(self) -> Named:
        sample = counted(self.sentences, "sentence") + f", one in {self.every}" * (self.every > 1)
        return Named(self.id, self.path, facts={"sample": sample, "id": f"trees {self.id[:8]}"})


@dataclass(frozen=True)
class Result:
    system: Identity
    data: Data
    scores: Mapping[str, Estimate]  # by metric, over all words
    baselines: Mapping[str, Baseline]  # the best one for each metric that needs no labels
    degenerate: bool = False  # most words hang under one token
    chosen_on: str = ""  # the dev treebank on which its layer and head won
    picked_on_test: bool = False  # it stands for several, as the best on these same sentences
    # In a series of checkpoints: for each main relation, its words and their UAS.
    relations: Mapping[str, tuple[int, float]] = field(default_factory=dict)


def results_of(
    parsed: Iterable[tuple[Identity, Sequence[Parse]]], gold: Gold, data: Data
) -> list[Result]:
    """Score each system's parses of the same sentences."""
    scoring = data.scoring or Scoring()
    rivals = {given: _best_baselines(gold, scoring, given) for given in (False, True)}
    given = [(who, System.of("", who.kind, parses)) for who, parses in parsed]
    tallies = [
        {metric: system.tally(metric, gold, scoring) for metric in system.metrics(gold)}
        for _, system in given
    ]
    bounds = iter(intervals([tally for own in tallies for tally in own.values()]).tolist())
    return [
        Result(
            who,
            data,
            {metric: Estimate(tally.score, *next(bounds)) for metric, tally in own.items()},
            rivals[who.given_root],
            is_degenerate(gold.split(system.heads)),
            relations={} if who.step is None else _by_relation(system, gold),
        )
        for (who, system), own in zip(given, tallies, strict=True)
    ]


def run_results(run: Run) -> list[Result]:
    """The run's model, then its controls."""
    who, path = run.identity, run.record.get("data", {}).get("path", "gold")
    controls = [
        (who.as_control(name, who.layer if name == RANDOM_WEIGHTS else None), parses)
        for name, parses in run.controls.items()
    ]
    data = Data.of(run.sentences, path, run.scoring)
    return results_of([(who, run.parses), *controls], run.gold, data)


def _best_baselines(gold: Gold, scoring: Scoring, given_root: bool) -> dict[str, Baseline]:
    systems = baselines(gold, given_root)
    best = {metric: best_baseline(systems, metric, gold, scoring) for metric in SCORES}
    return {m: Baseline(one.name, one.tally(m, gold, scoring).score) for m, one in best.items()}


def _by_relation(system: System, gold: Gold) -> dict[str, tuple[int, float]]:
    hits = pd.Series(system.heads == gold.head).groupby([*map(main_relation, gold.relation)])
    return {relation: (len(own), own.mean()) for relation, own in hits}
