"""What a picture shows of one sentence, whether it comes from a Doc or from a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np

from ..evaluation.run import Run

UNDRAWN_HEADS = {0: "root", -1: "…"}
_FAINTEST = 0.15


class Parse(NamedTuple):
    name: str
    heads: np.ndarray  # from 1; 0 for a root, -1 for a head outside the picture; cycles allowed
    labels: Sequence[str] | None = None
    is_gold: bool = False
    probabilities: np.ndarray | None = None  # (words,): of each word's arc, to shade it by

    def opacity(self, word: int) -> float:
        """Of the arc to a word (from 0). The least probable arc stays visible."""
        if self.probabilities is None:
            return 1
        return round(_FAINTEST + (1 - _FAINTEST) * float(self.probabilities[word]), 2)


@dataclass(frozen=True)
class View:
    words: Sequence[str]
    below: Parse | None
    above: Parse | None = None
    impact: np.ndarray | None = None

    @property
    def caption(self) -> str:
        named = (("above", self.above), ("below", self.below))
        notes = [f"{place}: {parse.name}" for place, parse in named if parse]
        shaded = any(parse and parse.probabilities is not None for _, parse in named)
        return "; ".join(notes + ["fainter arcs are less probable"] * shaded)

    @cached_property
    def right_to_left(self) -> bool:
        return runs_from_the_right(self.words)

    def verdicts(self) -> list[str]:
        """For each arc below: `correct`, `reversed` or `wrong` by those above, else `plain`."""
        if self.below is None or self.above is None:
            return ["plain"] * len(self.words)
        truth = self.above.heads
        return [
            "correct"
            if head == truth[word]
            else ("reversed" if head > 0 and truth[head - 1] == word + 1 else "wrong")
            for word, head in enumerate(self.below.heads)
        ]

    def verdict_name(self, verdict: str) -> str:
        """Two probes agree or differ; only gold makes an arc correct or wrong."""
        against_gold = self.above is not None and self.above.is_gold
        renamed = {} if against_gold else {"correct": "same", "wrong": "different"}
        return renamed.get(verdict, verdict)


def runs_from_the_right(words: Sequence[str]) -> bool:
    """By the script of most letters, so it holds whatever the pipeline's language."""
    kinds = [*map(bidirectional, "".join(words))]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def run_view(run: Run, index: int) -> View:
    sentence = run.sentences[index]
    return View(
        sentence.words,
        below=Parse(run.label, run.heads[index]),
        above=Parse("gold", np.asarray(sentence.heads), sentence.relations, is_gold=True),
        impact=run.impacts[index].matrix if run.impacts else None,
    )
