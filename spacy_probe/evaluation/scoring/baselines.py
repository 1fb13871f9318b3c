"""What can be scored without a model."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .gold import Gold

FIXED_OFFSETS = (-1, 1, -2, 2)
GIVEN_ROOT = " (given the gold root)"
_RANDOM_TREE_SEED = 0


class System(NamedTuple):
    """Anything that gave each word a head. If it read gold, its name says so."""

    name: str
    kind: str  # "model", "control" or "baseline"
    reads_gold: bool
    heads: np.ndarray


def baselines(gold: Gold, given_root: bool = False) -> list[System]:
    """`fixed k` predicts ID - k. A system that is given the root also meets a chain that is."""
    systems = [System(f"fixed {k:+}", "baseline", False, gold.id - k) for k in FIXED_OFFSETS]
    known = gold.is_annotated
    by_relation = floating_offsets(gold.relation[known], (gold.id - gold.head)[known])
    offsets = by_relation.reindex(gold.relation, fill_value=0)
    systems += [
        System("floating (oracle)", "baseline", True, gold.id - offsets.to_numpy()),
        System("random tree", "baseline", False, _random_trees(gold)),
    ]
    if given_root:
        chain = np.where(gold.is_root, 0, gold.id + 1)
        systems.append(System(f"fixed -1{GIVEN_ROOT}", "baseline", True, chain))
    return systems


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
