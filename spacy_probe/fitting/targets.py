"""What a student is trained to give: heads, and from gold trees also relations and word classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..common.parse import head_places
from ..treebank import Sentence
from ..treebank.sentence import main_relation

IGNORED = -100  # as torch's losses have it: a word whose label is not known
_NO_RELATION, _NO_UPOS = {"_", "dep", "root"}, {"_", "X"}  # what unlabelled output consists of


class Targets(NamedTuple):
    """Each is (words,), through all sentences in turn."""

    heads: Tensor  # a place in the sentence, from 0; a root's is its own
    relations: Tensor | None = None  # a place in `LabelSet.relations`
    upos: Tensor | None = None

    @classmethod
    def of_trees(cls, trees: Sequence[np.ndarray]) -> "Targets":
        """The trees' heads count from 1, with 0 for the root."""
        return cls(torch.from_numpy(np.concatenate([*map(head_places, trees)])))

    def with_copies(self, words: Sequence[int], trees: Sequence[np.ndarray]) -> "Targets":
        """These targets, followed by more sentences whose words have the labels of `words`."""
        labels = (each if each is None else torch.cat([each, each[words]]) for each in self[1:])
        return Targets(torch.cat([self.heads, Targets.of_trees(trees).heads]), *labels)


class LabelSet(NamedTuple):
    """The labels that a probe can give. Either list is empty if it has learnt none."""

    relations: Sequence[str] = ()
    upos: Sequence[str] = ()


def gold_targets(
    sentences: Sequence[Sentence], known: LabelSet, subtypes: bool
) -> tuple[Targets, LabelSet]:
    """The targets, and the `known` labels followed by the new ones in these sentences."""
    relations, upos = [], []
    for sentence in sentences:
        own = sentence.relations if subtypes else [*map(main_relation, sentence.relations)]
        relations += _labels(own, _NO_RELATION)
        upos += _labels([row.upos for row in sentence.word_rows], _NO_UPOS)
    labels = LabelSet(_extended(known.relations, relations), _extended(known.upos, upos))
    trees = Targets.of_trees([np.asarray(sentence.heads) for sentence in sentences])
    numbered = _numbered(relations, labels.relations), _numbered(upos, labels.upos)
    return Targets(trees.heads, *numbered), labels


def _labels(column: Sequence[str], placeholders: set[str]) -> list[str | None]:
    """A sentence of nothing but placeholders was not labelled. The root's relation is implied."""
    if placeholders.issuperset(column):
        return [None] * len(column)
    return [None if label in ("_", "root") else label for label in column]


def _extended(known: Sequence[str], labels: Sequence[str | None]) -> list[str]:
    return [*known, *sorted({label for label in labels if label} - {*known})]


def _numbered(labels: Sequence[str | None], names: Sequence[str]) -> Tensor | None:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return torch.tensor([numbers.get(label, IGNORED) for label in labels]) if any(labels) else None
