"""The result of an evaluation: gold sentences, predicted heads, and where they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..common.impact import Impact
from ..common.parse import Parse
from ..common.supervision import Level, Supervision
from ..config.labels import gold_note
from ..config.layering import require_known
from ..errors import ProbeError
from ..treebank import Sentence, Treebank, promote_function_words
from .degeneracy import hub_share, is_degenerate
from .identity import Identity, display_names
from .scoring import Gold, Scoring, System, baselines, best_baseline
from .scoring.metrics import Tally

_LIBRARIES = (
    "spacy-probe spacy spacy-transformers thinc torch transformers tokenizers captum conllu numpy"
    " pandas"
)


# Nothing in such a file tells a probe from a trained parser, so it gets no credit for being one.
UNSTATED = Supervision(
    Level.FITTED,
    "These trees do not say how they were made, so they count as those of a parser that was"
    " trained on gold trees.",
)


@dataclass
class Run:
    """Every analysis takes one. Heads count from 1 in each sentence, and 0 is the root."""

    name: str
    sentences: list[Sentence] = field(repr=False)
    parses: list[Parse] = field(repr=False)  # one for each sentence
    scoring: Scoring = field(default_factory=Scoring)
    supervision: Supervision = UNSTATED
    controls: dict[str, list[Parse]] = field(default_factory=dict, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def gold(self) -> Gold:
        return Gold(self.sentences)

    @cached_property
    def heads(self) -> list[np.ndarray]:
        return [parse.heads for parse in self.parses]

    @cached_property
    def impacts(self) -> list[Impact] | None:
        """None for a parser's output."""
        return [parse.impact for parse in self.parses if parse.impact is not None] or None

    @property
    def given_root(self) -> bool:
        return self.supervision.level == Level.ORACLE

    @property
    def fitted_to_gold(self) -> bool:
        """Whether the trees come from a supervised probe, which another parser's do not."""
        if "settings" in self.record and self.given_root:  # the higher level hides this one
            return any(fit["fitted_to_gold"] for fit in self.record["settings"].get("fitted", ()))
        return self.supervision.level == Level.FITTED and self.supervision != UNSTATED

    @property
    def reads_gold(self) -> bool:
        return self.given_root or self.fitted_to_gold

    @property
    def gold_note(self) -> str:
        """How the run read gold, ready to follow a name. Empty if it did not."""
        return gold_note(self.given_root, self.fitted_to_gold)

    @property
    def label(self) -> str:
        return self.name + self.gold_note

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.record, self.supervision, self.label)

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the scores."""
        if not is_degenerate(self.heads):
            return []
        return [
            f"These trees are degenerate: {hub_share(self.heads):.0%} of words hang under one token"
            " of their sentence, so the scores say little about syntax."
        ]

    @cached_property
    def model(self) -> System:
        return self._system("model", "model", self.parses)

    @cached_property
    def systems(self) -> list[System]:
        """The model, its controls and the baselines."""
        controls = [self._system(name, "control", own) for name, own in self.controls.items()]
        return [self.model, *controls, *baselines(self.gold, self.given_root)]

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """UAS, UUAS, NED and root accuracy, then LAS and UPOS if the run and gold have labels."""
        return self.model.metrics(self.gold)

    def tally(self, system: System, metric: str, punctuation: str = "with") -> Tally:
        return system.tally(metric, self.gold, self.scoring, punctuation)

    def best_baseline(self, metric: str, punctuation: str = "with") -> System:
        return best_baseline(self.systems, metric, self.gold, self.scoring, punctuation)

    def require_impacts(self) -> list[Impact]:
        if self.impacts is None:
            raise ProbeError(f"The run {self.name!r} scored a parser's output and has no matrices.")
        return self.impacts

    def index(self, sentence_id: str) -> int:
        ids = [sentence.id for sentence in self.sentences]
        if ids.count(sentence_id) != 1:
            raise ProbeError(
                f"{ids.count(sentence_id)} sentences of this run have the id {sentence_id!r}."
                f" Its ids run from {ids[0]!r} to {ids[-1]!r}."
            )
        return ids.index(sentence_id)

    def _system(self, name: str, kind: str, parses: list[Parse]) -> System:
        return System.of(name, kind, parses, self.supervision.level, self.gold_note)


def with_distinct_names(runs: Sequence[Run]) -> list[Run]:
    """Runs that share a name get what their records differ in, or failing that a number."""
    files = (Path(run.record.get("data", {}).get("path", "")).name for run in runs)
    names = display_names(
        [replace(run.identity, label=run.name) for run in runs],
        [{"treebank": f"treebank {file}"} for file in files],
    )
    return [
        run if name == run.name else replace(run, name=name)
        for run, name in zip(runs, names, strict=True)
    ]


def scoring_of(section: Mapping[str, Any]) -> Scoring:
    """The conventions that a config's `[scoring]` section asks for."""
    require_known(section, "scoring", Scoring)
    return Scoring(**section)


def gold_sentences(treebank: Treebank, scoring: Scoring) -> list[Sentence]:
    sentences = treebank.require_heads().sentences
    return [*map(promote_function_words, sentences)] if scoring.heads == "function" else sentences


def describe_data(treebank: Treebank) -> dict[str, Any]:
    """What every result records about its data and its software."""
    return {
        "data": {
            "path": treebank.path,
            "md5": treebank.md5,
            "lang": treebank.lang,
            "sentences": len(treebank.sentences),
            "words": sum(len(sentence.words) for sentence in treebank.sentences),
        },
        "versions": {library: metadata.version(library) for library in _LIBRARIES.split()},
    }


def require_same_words(first: list[Sentence], second: list[Sentence]) -> None:
    for one, other in zip_longest(first, second):
        if one is None or other is None:
            raise ProbeError(
                f"{(one or other).place()}: this sentence has no counterpart. One side has"
                f" {len(first)} sentences and the other {len(second)}."
            )
        for position, pair in enumerate(zip_longest(one.words, other.words)):
            if pair[0] != pair[1]:
                here, there = (repr(word) if word else "the sentence's end" for word in pair)
                raise ProbeError(
                    f"The words differ: {one.place(position)} has {here} where"
                    f" {other.place(position)} has {there}."
                )
