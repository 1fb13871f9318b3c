"""Docs as data frames."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from spacy.tokens import Doc

from ..common.supervision import Level
from ..decoders import NoProbabilities
from .docs import each_doc
from .storage import probe_names
from .trees import PARSER, UNKNOWN, Tree, find_trees, words_of

_COLUMNS = {
    "doc": "int64",
    "sentence": "int64",
    "probe": object,
    "reads_gold": "bool",
    "supervision": object,
    "token": "int64",
    "id": "int64",
    "form": object,
    "head": "Int64",
    "head_form": object,
    "dep": object,
    "upos": object,
    "probability": "float64",
    "gold_head": "Int64",
    "gold_dep": object,
    "gold_upos": object,
    "gold_probability": "float64",
    "correct": "boolean",
}


def arcs(docs: Doc | Iterable[Doc]) -> pd.DataFrame:
    """A row per word and probe; a trained pipeline's `token.head` counts as the probe "parser".

    `doc`, `sentence` and `token` count from 0, so that `docs[doc][token]` is the word. `id` and
    the heads are as in CoNLL-U. What a Doc does not know is missing.
    """
    rows = []
    for number, doc in enumerate(each_doc(docs)):
        gold = {
            token.i: (tree.heads[at], tree.labels and tree.labels[at], tree.upos and tree.upos[at])
            for tree in find_trees(doc, "gold")
            for at, token in enumerate(tree.span)
        }
        for name in dict.fromkeys([*probe_names(doc), PARSER]):
            for index, tree in enumerate(find_trees(doc, name)):
                level = tree.supervision and tree.supervision.level.value
                labels = (number, index, name, level == Level.FITTED, level)
                rows += [(*labels, *row) for row in _rows(tree, gold)]
    return pd.DataFrame(rows, columns=[*_COLUMNS], dtype=object).astype(_COLUMNS)


def _rows(tree: Tree, gold: dict[int, tuple[int, Any, Any]]) -> Iterator[tuple[Any, ...]]:
    span, tokens = tree.span, words_of(tree.span)
    truth = [gold.get(token.i, (UNKNOWN, None, None)) for token in span]
    gold_heads = Tree(span, [head for head, *_ in truth]).numbered(tokens).tolist()
    parse, probabilities = tree.parse(tokens), None
    with suppress(NoProbabilities):
        probabilities = tree.stored.arc_probabilities() if tree.stored else None

    def probability(word: int, head: int) -> float:
        if probabilities is None or head == UNKNOWN:
            return np.nan
        target = tokens[head - 1 if head else word]
        return probabilities[tokens[word].i - span.start, target.i - span.start]

    for word, head in enumerate(parse.heads.tolist()):
        token, gold_head = tokens[word], gold_heads[word]
        true_position, relation, tag = truth[token.i - span.start]
        yield (
            token.i,
            word + 1,
            token.text,
            None if head == UNKNOWN else head,
            tokens[head - 1].text if head > 0 else None,
            parse.relations and parse.relations[word],
            parse.upos and parse.upos[word],
            probability(word, head),
            None if gold_head == UNKNOWN else gold_head,
            relation,
            None if tag == "_" else tag,
            probability(word, gold_head),
            None if true_position == UNKNOWN else head == gold_head != UNKNOWN,
        )
