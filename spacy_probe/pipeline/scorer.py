"""Scores for `nlp.evaluate`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from ..evaluation import analysis
from ..evaluation.run import Run
from ..evaluation.scoring import METRICS, Scoring
from ..treebank import Sentence
from ..treebank.sentence import Row
from .extensions import probes
from .storage import GOLD, stored_trees

_WRONG = -1


def score_examples(examples: Iterable[Example], name: str, scoring: Scoring) -> dict[str, Any]:
    """Every reference word counts. One that is tokenised differently counts as wrong."""
    sentences, heads = [], []
    for example in examples:
        induced = _aligned_heads(example, name)
        for span, sentence in _gold(example):
            kept = [token.i for token in span if not token.is_space]
            ids = {position: number for number, position in enumerate(kept, start=1)}
            heads.append(
                np.array([0 if induced[i] == i else ids.get(induced[i], _WRONG) for i in kept])
            )
            sentences.append(sentence)
    if not sentences:
        return {f"{name}_{metric}": None for metric in METRICS}
    run = Run(name, sentences, heads, scoring)
    systems: dict[str, dict[str, float]] = {}
    for row in analysis.scores(run).to_dict("records"):
        suffix = "" if row["punctuation"] == "with" else "_no_punct"
        systems.setdefault(row["system"], {}).update({m + suffix: row[m] for m in METRICS})
    relations = analysis.by_relation(run).query("system == 'model' and punctuation == 'with'")
    return {
        **{f"{name}_{metric}": value for metric, value in systems.pop("model").items()},
        f"{name}_per_relation": relations.set_index("relation")[[*METRICS]].to_dict("index"),
        f"{name}_baselines": systems,
    }


def _aligned_heads(example: Example, name: str) -> list[int]:
    """For each reference token, the reference position of its induced head."""
    predicted, reference = example.predicted, example.reference
    to_reference = {
        token.i: int(aligned[0])
        for token in predicted
        if len(aligned := example.alignment.x2y[token.i]) == 1
        and len(example.alignment.y2x[int(aligned[0])]) == 1
    }
    heads = [_WRONG] * len(reference)
    result = probes(predicted).get(name)
    for position, head in enumerate(result.heads if result else ()):
        if head is not None and position in to_reference:
            heads[to_reference[position]] = to_reference.get(head.i, _WRONG)
    return heads


def _gold(example: Example) -> Iterable[tuple[Span, Sentence]]:
    """The reference's treebank trees if it has them, else its `token.head`."""
    reference = example.reference
    stored = [tree for tree in stored_trees(reference, GOLD) if tree.heads() is not None]
    arcs = {
        token.i: (tree.head(token) or token, record["dep"])
        for tree in stored
        for token, record in zip(tree.span, tree.records, strict=True)
    }
    spans = [tree.span for tree in stored]
    if len(arcs) < len(reference):
        arcs = {token.i: (token.head, token.dep_) for token in reference}
        spans = list(reference.sents) if reference.has_annotation("DEP") else []
    for span in spans:
        tokens = [token for token in span if not token.is_space]
        ids = {token.i: str(number) for number, token in enumerate(tokens, start=1)}
        rows = []
        for token in tokens:
            head, relation = arcs[token.i]
            head_id = "0" if head.i == token.i else ids.get(head.i, "0")
            rows.append(
                Row(ids[token.i], token.text, upos=token.pos_, head=head_id, deprel=relation)
            )
        if rows:
            yield span, Sentence(tuple(rows))
