"""What a picture shows of one sentence, whether it comes from a Doc or from a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np

from ..common.parse import Parse
from ..common.supervision import Supervision
from ..evaluation.run import Run
from ..evaluation.scoring.gold import BLANK, are_labelled, scored_relations
from ..evaluation.wording import supervision_text

UNDRAWN_HEADS = {0: "root", -1: "…"}
# What a key calls each verdict. Only gold makes an arc correct or wrong: two probes just differ.
AGAINST_GOLD = {
    "correct": "correct",
    "mislabelled": "right head, wrong relation",
    "reversed": "reversed",
    "wrong": "wrong",
}
AGAINST_OTHERS = {
    "correct": "same",
    "mislabelled": "same head, other relation",
    "reversed": "reversed",
    "wrong": "different",
}
STAR = "*"
_FAINTEST = 0.15


class NamedParse(NamedTuple):
    name: str
    parse: Parse  # a head outside the picture is -1, and heads may form cycles
    supervision: Supervision | None = None  # gold and a trained parser state none
    is_gold: bool = False
    probabilities: np.ndarray | None = None  # (words,): of each word's arc, to shade it by


class Side(NamedTuple):
    """A parse as it is drawn, above the words or below them. Lists have an entry for each word."""

    heads: list[int]
    verdicts: list[str]  # keys of `scene.STYLES`
    opacities: list[float]
    labels: list[str] | None  # relations, starred where they differ from the other side's
    tags: list[str] | None  # word classes, starred likewise


@dataclass(frozen=True)
class View:
    words: Sequence[str]
    below: NamedParse | None
    above: NamedParse | None = None

    @cached_property
    def right_to_left(self) -> bool:
        return runs_from_the_right(self.words)

    @cached_property
    def upper(self) -> Side | None:
        """Gold's word classes are drawn only where there are some below to compare with them."""
        if self.above is None:
            return None
        needless = self.above.is_gold and not (self.below and self.below.parse.upos)
        return _side(self.above)._replace(tags=None) if needless else _side(self.above)

    @cached_property
    def lower(self) -> Side | None:
        """It is judged by the parse above, if there is one."""
        if self.below is None:
            return None
        return _judged(_side(self.below), self.above.parse) if self.above else _side(self.below)

    @property
    def key(self) -> dict[str, str]:
        """The verdicts that an arc below can get, each with its name."""
        if not (self.above and self.below):
            return {}
        names = AGAINST_GOLD if self.above.is_gold else AGAINST_OTHERS
        labelled = self.above.parse.relations and self.below.parse.relations
        return {key: name for key, name in names.items() if labelled or key != "mislabelled"}

    @property
    def caption(self) -> list[str]:
        """The parses' names, the supervision of each, and what the picture's marks mean."""
        places = (("above", self.above), ("below", self.below))
        named = {place: one for place, one in places if one}
        lines = ["; ".join(f"{place}: {one.name}" for place, one in named.items())]
        stated = {place: one.supervision for place, one in named.items() if one.supervision}
        for place, supervision in stated.items():
            lines.append(f"({place}) " * (len(stated) > 1) + supervision_text(supervision))
        if any(one.probabilities is not None for one in named.values()):
            lines.append("Fainter arcs are less probable.")
        if "mislabelled" in self.key:
            lines.append(f"{STAR} marks a label that differs from the one above.")
        return lines


def _side(named: NamedParse) -> Side:
    """The least probable arc stays visible."""
    parse, size = named.parse, len(named.parse.heads)
    sureness = np.ones(size) if named.probabilities is None else named.probabilities
    return Side(
        heads=parse.heads.tolist(),
        verdicts=["plain"] * size,
        opacities=[round(_FAINTEST + (1 - _FAINTEST) * p, 2) for p in sureness.tolist()],
        labels=[*parse.relations] if parse.relations else None,
        tags=[*parse.upos] if parse.upos else None,
    )


def _judged(side: Side, truth: Parse) -> Side:
    true_heads = truth.heads.tolist()
    true_relations = truth.relations if are_labelled(truth.relations or ()) else None
    other_relation = _differing(side.labels, true_relations)
    verdicts = []
    for word, head in enumerate(side.heads):
        if head == true_heads[word]:
            verdicts.append("mislabelled" if head > 0 and word in other_relation else "correct")
        else:
            is_reversed = head > 0 and true_heads[head - 1] == word + 1
            verdicts.append("reversed" if is_reversed else "wrong")
    return side._replace(
        verdicts=verdicts,
        labels=_starred(side.labels, other_relation),
        tags=_starred(side.tags, _differing(side.tags, truth.upos)),
    )


def _differing(ours: Sequence[str] | None, theirs: Sequence[str] | None) -> set[int]:
    """The words (from 0) that the two label differently. As in LAS, subtypes are dropped."""
    if not (ours and theirs):
        return set()
    pairs = enumerate(zip(scored_relations(ours), scored_relations(theirs), strict=True))
    return {word for word, (one, other) in pairs if one != other and other not in BLANK}


def _starred(labels: list[str] | None, words: set[int]) -> list[str] | None:
    return labels and [STAR * (word in words) + label for word, label in enumerate(labels)]


def runs_from_the_right(words: Sequence[str]) -> bool:
    """By the script of most letters, so it holds whatever the pipeline's language."""
    kinds = [*map(bidirectional, "".join(words))]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def run_view(run: Run, index: int) -> View:
    sentence = run.sentences[index]
    upos = [row.upos for row in sentence.word_rows]
    gold = Parse(np.asarray(sentence.heads), None, sentence.relations, upos)
    return View(
        sentence.words,
        below=NamedParse(run.label, run.parses[index], run.supervision),
        above=NamedParse("gold", gold, is_gold=True),
    )
