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


@dataclass(init=False)
class Run:
    """Every analysis takes one. Heads count from 1 in each sentence, and 0 is the root."""

    name: str
    sentences: list[Sentence] = field(repr=False)
    parses: list[Parse] = field(repr=False)  # one for each sentence
    scoring: Scoring = field(default_factory=Scoring)
    supervision: Supervision = UNSTATED
    controls: dict[str, list[Parse]] = field(default_factory=dict, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    def __init__(  # TRANSITIONAL: until every caller passes Parses
        self,
        name: str,
        sentences: list[Sentence],
        parses: Any,
        scoring: Scoring = Scoring(),  # noqa: B008
        supervision: Supervision = UNSTATED,
        controls: Any = None,
        record: Any = None,
        heads: Any = None,
        impacts: Any = None,
        given_root: bool = False,
    ) -> None:
        def parsed(trees: Any) -> list[Parse]:
            return [tree if isinstance(tree, Parse) else Parse(tree) for tree in trees]

        self.name, self.sentences, self.scoring = name, sentences, scoring
        self.parses, self.record = parsed(heads or parses), record or {}
        if impacts:
            self.parses = [replace(p, impact=i) for p, i in zip(self.parses, impacts, strict=True)]
        self.supervision = Supervision(Level.ORACLE, "Gold root.") if given_root else supervision
        self.controls = {key: parsed(trees) for key, trees in (controls or {}).items()}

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
