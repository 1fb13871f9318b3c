"""What can be scored without a model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...common.supervision import Level
from ...config.labels import GIVEN_ROOT
from .gold import Gold
from .metrics import Scoring
from .system import System

FIXED_OFFSETS = (-1, 1, -2, 2)
FLOATING, ORACLE = "floating", " (oracle)"
_RANDOM_TREE_SEED = 0


def baselines(gold: Gold, given_root: bool = False) -> list[System]:
    """`fixed k` predicts ID - k. A system that is given the root also meets a chain that is."""
    systems = [System(f"fixed {k:+}", "baseline", gold.id - k) for k in FIXED_OFFSETS]
    known = gold.is_annotated
    by_relation = floating_offsets(gold.relation[known], (gold.id - gold.head)[known])
    offsets = by_relation.reindex(gold.relation, fill_value=0).to_numpy()
    systems += [
        System(FLOATING, "baseline", gold.id - offsets, Level.ORACLE, ORACLE),
        System("random tree", "baseline", _random_trees(gold)),
    ]
    if given_root:
        chain = np.where(gold.is_root, 0, gold.id + 1)
        systems.append(System("fixed -1", "baseline", chain, Level.ORACLE, GIVEN_ROOT))
    return systems


def best_baseline(
    systems: Iterable[System], metric: str, gold: Gold, scoring: Scoring, punctuation: str = "with"
) -> System:
    """The baseline to beat. It knows no more of gold than the model, so never the floating one."""
    fair = [system for system in systems if system.kind == "baseline" and system.key != FLOATING]
    return max(fair, key=lambda system: system.tally(metric, gold, scoring, punctuation).score)


def floating_offsets(relations: np.ndarray, distances: np.ndarray) -> pd.Series:
    """Per relation, the rounded mean of |ID - HEAD|, signed as the majority is."""
    frame = pd.DataFrame({"size": np.abs(distances), "sign": np.sign(distances)})
    means = frame.groupby(relations).mean()
    return (means["size"].round() * np.where(means["sign"] > 0, 1, -1)).astype(int)


def _random_trees(gold: Gold) -> np.ndarray:
    """The words join in a random order, each under a random word that joined before."""
    generator = np.random.default_rng(_RANDOM_TREE_SEED)
    trees = []
    for size in gold.sizes:
        order, heads = generator.permutation(size), np.zeros(size, np.int64)
        heads[order[1:]] = order[generator.integers(np.arange(1, size))] + 1
        trees.append(heads)
    return np.concatenate(trees)
