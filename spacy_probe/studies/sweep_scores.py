"""Scoring a sweep's cells on a treebank, and choosing among them on another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..evaluation.analysis.headline import score_columns
from ..evaluation.degeneracy import is_degenerate
from ..evaluation.probing import parse_gold
from ..evaluation.run import gold_sentences
from ..evaluation.scoring import METRICS, Gold, Scoring, baselines
from ..treebank import Treebank
from ..treebank.sentence import main_relation
from .sweep_cells import Cell

CURVE = ["treebank", "model", "step", "method", "decoder"]  # its rows differ in layer and head
_TYPES = {"step": "Int64", "layer": "Int64", "head": "Int64", "depth": float}


class Scores(NamedTuple):
    overall: pd.DataFrame  # a row per cell
    by_relation: pd.DataFrame  # a row per relation and cell of a training series


def score_cells(cells: Sequence[Cell], treebank: Treebank, scoring: Scoring) -> Scores:
    sentences = gold_sentences(treebank, scoring)
    gold = Gold(sentences)
    rivals = {given: _best_baselines(gold, scoring, given) for given in (False, True)}
    relations = pd.Series([*map(main_relation, gold.relation)])
    rows, tallies, relation_rows = [], [], []
    parses = parse_gold([cell.probe for cell in cells], sentences)
    for (probe, keys), parsed in zip(cells, parses, strict=True):
        trees = [induced.heads for induced in parsed.sentences]
        heads = np.concatenate(trees)
        keys = {"treebank": treebank.path, "sentences": len(sentences), **keys}
        rows.append(keys | {"degenerate": is_degenerate(trees)} | rivals[probe.given_root])
        tallies += [scoring.tally(metric, gold, heads, "with") for metric in METRICS]
        if keys["step"] is not None:
            relation_rows += [
                keys | {"relation": relation, "words": len(hits), "uas": hits.mean()}
                for relation, hits in pd.Series(heads == gold.head).groupby(relations)
            ]
    by_relation = pd.DataFrame(relation_rows, columns=[*keys, "relation", "words", "uas"])
    return Scores(
        pd.DataFrame(rows).astype(_TYPES).join(score_columns(tallies)), by_relation.astype(_TYPES)
    )


def best_rows(table: pd.DataFrame, metric: str) -> pd.Index:
    """The index of each curve's best row, the earliest of equals."""
    ranked = table.sort_values(metric, ascending=False, kind="stable")
    return ranked.drop_duplicates(CURVE).sort_index().index


def _best_baselines(gold: Gold, scoring: Scoring, given_root: bool) -> dict[str, object]:
    """For each metric, the best baseline that knows no more of gold than the probe does."""
    fair = baselines(gold, given_root)
    fair = [rival for rival in fair if "oracle" not in rival.name]
    columns: dict[str, object] = {}
    for metric in METRICS:
        scores = {r.name: scoring.tally(metric, gold, r.heads, "with").score for r in fair}
        best = max(scores, key=scores.__getitem__)
        columns |= {f"baseline_{metric}": scores[best], f"baseline_{metric}_name": best}
    return columns
