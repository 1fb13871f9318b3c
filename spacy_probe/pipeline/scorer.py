"""Scores for `nlp.evaluate`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from spacy.training import Example

from ..common.parse import Parse
from ..common.supervision import Supervision
from ..errors import ProbeError
from ..evaluation import analysis
from ..evaluation.run import Run
from ..evaluation.scoring import METRICS, Scoring
from ..evaluation.scoring.ceiling import CEILING, ProjectiveCeiling
from ..evaluation.scoring.metrics import SCORES, Tally
from ..evaluation.wording import METRIC_NAMES, percent, system_name
from ..treebank import Sentence
from ..treebank.sentence import Row
from .trees import UNKNOWN, Tree, find_trees, spacy_trees, words_of

_UNALIGNED = "-"  # the label of a word that the pipeline tokenised differently


def score_examples(examples: Iterable[Example], name: str, scoring: Scoring) -> dict[str, Any]:
    """Every reference word that has a head counts; one tokenised differently counts as wrong.

    A score over no words is None, as in spaCy's own scorers.
    """
    sentences, parses = [], []
    for example in examples:
        trees = find_trees(example.predicted, name)
        if seen := [tree.span.text for tree in trees if tree.was_seen]:
            raise ProbeError(
                f"{name} was fitted to the gold tree of {seen[0][:60]!r}, so its score would mean"
                " nothing. Score other sentences."
            )
        ours = _aligned(example, trees)
        for tree in _gold_trees(example):
            tokens, part = words_of(tree.span), slice(tree.span.start, tree.span.end)
            if (tree.numbered(tokens) != UNKNOWN).any():
                sentences.append(_sentence(tree))
                labels, upos = (column and column[part] for column in (ours.labels, ours.upos))
                parses.append(Tree(tree.span, ours.heads[part], labels, upos=upos).parse(tokens))
    if not sentences:
        return {f"{name}_{metric}": None for metric in METRICS}
    return {f"{name}_{key}": value for key, value in _of_run(sentences, parses, scoring).items()}


def score_line(scores: dict[str, Any], name: str, supervision: Supervision) -> str:
    """The main scores, beside the best baseline that reads no gold."""
    shown = (
        metric for metric in ("uas", "las", "upos") if scores.get(f"{name}_{metric}") is not None
    )
    own = ", ".join(f"{METRIC_NAMES[m]} {percent(scores[f'{name}_{m}'])}" for m in shown)
    baseline = scores[f"{name}_best_baseline"]
    to_beat = percent(scores[f"{name}_baselines"][baseline]["uas"])
    return (
        f"{name}, over all words: {own}. The best baseline, {system_name(baseline)}, has UAS"
        f" {to_beat}. Supervision: {supervision.level}. {supervision.text}"
    )


def _of_run(sentences: list[Sentence], parses: list[Parse], scoring: Scoring) -> dict[str, Any]:
    run = Run("model", sentences, parses, scoring)
    baselines = {one.name: _scores(partial(run.tally, one), SCORES) for one in run.systems[1:]}
    if run.gold.is_annotated.all():  # the best projective tree is known only where all of gold is
        baselines[CEILING] = _scores(ProjectiveCeiling(run.gold, scoring).tally, SCORES)
    relations = analysis.by_relation(run).query("system == 'model' and punctuation == 'with'")
    by_relation = [metric for metric in run.metrics if metric in relations]
    return _scores(partial(run.tally, run.model), run.metrics) | {
        "per_relation": {
            row["relation"]: {metric: _number(row[metric]) for metric in by_relation}
            for row in relations.to_dict("records")
        },
        "baselines": baselines,
        "best_baseline": run.best_baseline("uas").name,
    }


def _scores(tally: Callable[..., Tally], metrics: Iterable[str]) -> dict[str, Any]:
    return {
        metric + suffix: _number(tally(metric, punctuation=punctuation).score)
        for punctuation, suffix in (("with", ""), ("without", "_no_punct"))
        for metric in metrics
    }


def _number(score: float) -> float | None:
    return None if np.isnan(score) else float(score)


def _aligned(example: Example, trees: list[Tree]) -> Tree:
    """The probe's arcs and labels, moved onto the reference's tokens."""
    to_reference = {
        token.i: int(aligned[0])
        for token in example.predicted
        if len(aligned := example.alignment.x2y[token.i]) == 1
        and len(example.alignment.y2x[int(aligned[0])]) == 1
    }
    size = len(example.reference)
    heads, labels, upos = [UNKNOWN] * size, [_UNALIGNED] * size, [_UNALIGNED] * size
    for tree in trees:
        for at, head in enumerate(tree.heads):
            if (word := to_reference.get(tree.span.start + at)) is not None:
                heads[word] = to_reference.get(head, UNKNOWN)
                labels[word] = tree.labels[at] if tree.labels else _UNALIGNED
                upos[word] = tree.upos[at] if tree.upos else _UNALIGNED
    has_labels, has_upos = all(t.labels for t in trees), all(t.upos for t in trees)
    return Tree(
        example.reference[:], heads, labels if has_labels else None, upos=upos if has_upos else None
    )


def _gold_trees(example: Example) -> list[Tree]:
    """The reference's treebank trees if it has them, else its `token.head`."""
    stored = find_trees(example.reference, "gold")
    is_covered = sum(len(tree.span) for tree in stored) == len(example.reference)
    return stored if is_covered else spacy_trees(example.reference)


def _sentence(tree: Tree) -> Sentence:
    tokens = words_of(tree.span)
    tags = tree.parse(tokens).upos or ["_"] * len(tokens)
    arcs = zip(tokens, tags, tree.numbered(tokens), tree.relations(tokens) or (), strict=True)
    rows = (
        Row(str(i), t.text, upos=tag, head="_" if head == UNKNOWN else str(head), deprel=label)
        for i, (t, tag, head, label) in enumerate(arcs, start=1)
    )
    return Sentence(tuple(rows))
