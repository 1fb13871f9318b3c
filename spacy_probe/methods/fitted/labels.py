"""Choosing each word's relation and word class, once its head is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...common.parse import head_places
from ...common.words import Words, visible
from .readout import Readout, mapped
from .weights import Weights

ROOT = "root"  # no probe scores it: a word has this relation if and only if it has no head
_BLANK_RELATION, _BLANK_UPOS = "dep", "X"


class Labels(NamedTuple):
    """One sentence's. Either is None if the probe did not learn it."""

    relations: list[str] | None
    upos: list[str] | None


def word_labels(
    weights: Weights,
    part: str,
    features: Tensor | None,
    trees: Sequence[np.ndarray],
    sentences: Sequence[Words],
) -> list[Labels]:
    """`features` is (words, inputs) over the visible words of all sentences; None for none."""
    readout = weights.readouts.get(part)
    if readout is None or (readout.offsets is None and readout.upos is None):
        return [Labels(None, None)] * len(trees)
    heads = np.concatenate(trees)
    shown, head_of_shown = _visible_arcs(trees, sentences)
    relations = np.full(len(heads), _BLANK_RELATION, object)
    upos = np.full(len(heads), _BLANK_UPOS, object)
    if features is not None and readout.offsets is not None:
        relations[shown] = _relations(readout, weights.record["relations"], features, head_of_shown)
    if features is not None and readout.upos is not None:
        best = mapped(features, readout.upos).argmax(-1).numpy()
        upos[shown] = np.array(weights.record["upos"])[best]
    relations[heads == 0] = ROOT
    ends = np.cumsum([len(tree) for tree in trees])[:-1]
    return [
        Labels(
            None if readout.offsets is None else own_relations.tolist(),
            None if readout.upos is None else own_upos.tolist(),
        )
        for own_relations, own_upos in zip(
            np.split(relations, ends), np.split(upos, ends), strict=True
        )
    ]


def _visible_arcs(
    trees: Sequence[np.ndarray], sentences: Sequence[Words]
) -> tuple[np.ndarray, np.ndarray]:
    """The visible words' places among all words, and their heads' places among the visible."""
    shown, heads, first = [], [], 0
    for tree, words in zip(trees, sentences, strict=True):
        own = np.array(visible(words), np.int64)
        shown.append(first + own)
        heads.append(first + head_places(tree)[own])
        first += len(tree)
    places = np.concatenate(shown)
    return places, np.searchsorted(places, np.concatenate(heads))


def _relations(
    readout: Readout, names: Sequence[str], features: Tensor, heads: np.ndarray
) -> np.ndarray:
    """The likeliest relation, its subtypes counted together, and then the likeliest of those."""
    probabilities = readout.relation_scores(features, torch.from_numpy(heads)).softmax(-1).numpy()
    mains = np.array([name.partition(":")[0] for name in names])
    is_kin = mains[:, None] == mains
    best_family = (probabilities @ is_kin.astype(np.float32)).argmax(-1)
    return np.array(names)[(probabilities * is_kin[best_family]).argmax(-1)]
