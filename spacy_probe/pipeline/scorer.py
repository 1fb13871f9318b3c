"""Scores for `nlp.evaluate`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from spacy.training import Example

from ..errors import ProbeError
from ..evaluation import analysis
from ..evaluation.run import Run
from ..evaluation.scoring import METRICS, Scoring
from ..evaluation.scoring.ceiling import CEILING, ProjectiveCeiling
from ..evaluation.scoring.metrics import SCORES, Tally
from ..treebank import Sentence
from ..treebank.sentence import Row
from .trees import UNKNOWN, Tree, find_trees, spacy_trees, words_of


def score_examples(examples: Iterable[Example], name: str, scoring: Scoring) -> dict[str, Any]:
    """Every reference word that has a head counts; one tokenised differently counts as wrong.

    A score over no words is None, as in spaCy's own scorers.
    """
    sentences, heads, reads_gold = [], [], False
    for example in examples:
        trees = find_trees(example.predicted, name)
        if seen := [tree.span.text for tree in trees if tree.was_seen]:
            raise ProbeError(
                f"{name} was fitted to the gold tree of {seen[0][:60]!r}, so its score would mean"
                " nothing. Score other sentences."
            )
        reads_gold |= any(tree.fitted_to_gold for tree in trees)
        induced = _aligned_heads(example, trees)
        for tree in _gold_trees(example):
            tokens = words_of(tree.span)
            if (tree.numbered(tokens) != UNKNOWN).any():
                sentences.append(_sentence(tree))
                ours = Tree(tree.span, induced[tree.span.start : tree.span.end])
                heads.append(ours.numbered(tokens))
    if not sentences:
        return {f"{name}_{metric}": None for metric in METRICS}
    run = Run(name, sentences, heads, scoring)
    systems = {
        system.name: _scores(partial(scoring.tally, gold=run.gold, heads=system.heads))
        for system in run.systems
    }
    if run.gold.is_annotated.all():  # the best projective tree is known only where all of gold is
        systems[CEILING] = _scores(ProjectiveCeiling(run.gold, scoring).tally)
    relations = analysis.by_relation(run).query("system == 'model' and punctuation == 'with'")
    return {
        **{f"{name}_{metric}": value for metric, value in systems.pop("model").items()},
        f"{name}_per_relation": {
            row["relation"]: {metric: _number(row[metric]) for metric in METRICS}
            for row in relations.to_dict("records")
        },
        f"{name}_baselines": systems,
        **({f"{name}_reads_gold": True} if reads_gold else {}),
    }


def _scores(tally: Callable[..., Tally]) -> dict[str, float | None]:
    return {
        metric + suffix: _number(tally(metric, punctuation=punctuation).score)
        for punctuation, suffix in (("with", ""), ("without", "_no_punct"))
        for metric in SCORES
    }


def _number(score: float) -> float | None:
    return None if np.isnan(score) else float(score)


def _aligned_heads(example: Example, trees: list[Tree]) -> list[int]:
    """For each reference token, the reference position of its induced head."""
    to_reference = {
        token.i: int(aligned[0])
        for token in example.predicted
        if len(aligned := example.alignment.x2y[token.i]) == 1
        and len(example.alignment.y2x[int(aligned[0])]) == 1
    }
    heads = [UNKNOWN] * len(example.reference)
    for tree in trees:
        for position, head in enumerate(tree.heads, start=tree.span.start):
            if position in to_reference:
                heads[to_reference[position]] = to_reference.get(head, UNKNOWN)
    return heads


def _gold_trees(example: Example) -> list[Tree]:
    """The reference's treebank trees if it has them, else its `token.head`."""
    stored = find_trees(example.reference, "gold")
    is_covered = sum(len(tree.span) for tree in stored) == len(example.reference)
    return stored if is_covered else spacy_trees(example.reference)


def _sentence(tree: Tree) -> Sentence:
    tokens = words_of(tree.span)
    arcs = zip(tokens, tree.numbered(tokens), tree.relations(tokens) or (), strict=True)
    rows = (
        Row(str(i), t.text, upos=t.pos_, head="_" if head == UNKNOWN else str(head), deprel=label)
        for i, (t, head, label) in enumerate(arcs, start=1)
    )
    return Sentence(tuple(rows))
