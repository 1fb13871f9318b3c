"""The result of an evaluation: gold sentences, predicted heads, and where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..common.files import StrPath
from ..common.impact import Impact
from ..errors import ProbeError
from ..treebank import Sentence, Treebank, promote_function_words, read_treebank
from ..treebank.writer import READS_GOLD
from .scoring import Gold, Scoring, System, baselines
from .scoring.baselines import GIVEN_ROOT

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
    reads_gold: bool = False
    impacts: list[Impact] | None = field(default=None, repr=False)
    controls: dict[str, list[np.ndarray]] = field(default_factory=dict, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def gold(self) -> Gold:
        return Gold(self.sentences)

    @property
    def label(self) -> str:
        """The name, and a warning if the run read gold."""
        return self.name + GIVEN_ROOT * self.reads_gold

    @cached_property
    def model(self) -> System:
        return self._system("model", "model", self.heads)

    @cached_property
    def systems(self) -> list[System]:
        """The model, its controls and the baselines."""
        controls = [self._system(name, "control", heads) for name, heads in self.controls.items()]
        return [self.model, *controls, *baselines(self.gold, self.reads_gold)]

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
        label = name + GIVEN_ROOT * self.reads_gold
        return System(label, kind, self.reads_gold, np.concatenate(heads))


def with_distinct_names(runs: Sequence[Run]) -> list[Run]:
    """Number the runs if any two share a name."""
    if len({run.name for run in runs}) == len(runs):
        return list(runs)
    return [replace(run, name=f"{number}: {run.name}") for number, run in enumerate(runs, start=1)]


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


def score(
    gold: StrPath,
    predicted: StrPath,
    scoring: Scoring | None = None,
    limit: int | None = None,
    every: int = 1,
) -> Run:
    """Set any parser's CoNLL-U output beside gold. It holds all of gold, or just the sample."""
    scoring = scoring or Scoring()
    whole = read_treebank(gold)
    treebank = whole.sample(limit, every)
    sentences = gold_sentences(treebank, scoring)
    output = read_treebank(predicted, allow_cycles=True)
    if len(output.sentences) == len(whole.sentences):
        output = output.sample(limit, every)
    require_same_words(sentences, output.require_heads("predicted").sentences)
    return Run(
        name=Path(predicted).name,
        sentences=sentences,
        heads=[np.asarray(sentence.heads) for sentence in output.sentences],
        scoring=scoring,
        reads_gold=any(READS_GOLD in sentence.comments for sentence in output.sentences),
        record={"predictions": {"path": output.path, "md5": output.md5}, **describe_data(treebank)},
    )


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
