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
from ..config.labels import gold_note
from ..config.layering import require_known
from ..errors import ProbeError
from ..treebank import Sentence, Treebank, promote_function_words
from .degeneracy import hub_share, is_degenerate
from .scoring import Gold, Scoring, System, baselines

_LIBRARIES = (
    "spacy-probe spacy spacy-transformers thinc torch transformers tokenizers captum conllu numpy"
    " pandas"
)


@dataclass
class Run:
    """Every analysis takes one. Heads count from 1 in each sentence, and 0 is the root."""

    name: str
    sentences: list[Sentence] = field(repr=False)
    heads: list[np.ndarray] = field(repr=False)
    scoring: Scoring = field(default_factory=Scoring)
    given_root: bool = False
    fitted_to_gold: bool = False
    impacts: list[Impact] | None = field(default=None, repr=False)
    controls: dict[str, list[np.ndarray]] = field(default_factory=dict, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def gold(self) -> Gold:
        return Gold(self.sentences)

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
        return self._system("model", "model", self.heads)

    @cached_property
    def systems(self) -> list[System]:
        """The model, its controls and the baselines."""
        controls = [self._system(name, "control", heads) for name, heads in self.controls.items()]
        return [self.model, *controls, *baselines(self.gold, self.given_root)]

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

    def _system(self, name: str, kind: str, heads: list[np.ndarray]) -> System:
        return System(name + self.gold_note, kind, self.reads_gold, np.concatenate(heads))


def with_distinct_names(runs: Sequence[Run]) -> list[Run]:
    """Runs that share a name get what their records differ in, or failing that a number."""
    names = []
    for run in runs:
        namesakes = [_facts(other) for other in runs if other.name == run.name]
        differences = [
            f"{fact} {value}"
            for fact, value in _facts(run).items()
            if any(other.get(fact) != value for other in namesakes)
        ]
        # Other weights are the one difference worth naming only where there is no plainer one.
        plain = [text for text in differences if not text.startswith("weights ")] or differences
        names.append(run.name + (f" ({', '.join(plain)})" if plain else ""))
    if len(set(names)) < len(names):
        names = [f"{number}: {name}" for number, name in enumerate(names, start=1)]
    return [
        run if name == run.name else replace(run, name=name)
        for run, name in zip(runs, names, strict=True)
    ]


def _facts(run: Run) -> dict[str, Any]:
    """What can tell two runs apart, in words fit for a label."""
    model, settings = run.record.get("model", {}), run.record.get("settings", {})
    source = model.get("name") or run.record.get("predictions", {}).get("path", "")
    facts = {
        "treebank": Path(run.record.get("data", {}).get("path", "")).name,
        "in": Path(source).parent.name,
        "revision": (model.get("revision") or "")[:8],
        "seed": model.get("random_seed"),
        "weights": model.get("fingerprint", "")[:8],
        "precision": settings.get("precision"),
        **settings.get("decoder", {}),
        **settings.get("method", {}),
    }
    return {
        fact: value
        for fact, value in facts.items()
        if isinstance(value, str | int | float) and value != "" and not fact.startswith("@")
    }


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
