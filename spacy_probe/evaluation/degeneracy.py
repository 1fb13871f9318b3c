"""Telling trees from stars, in which one token, often an attention sink, heads nearly all."""

from collections.abc import Sequence

import numpy as np

_FEWEST_WORDS = 8  # in a shorter sentence, a right tree can be a star


def hub_share(trees: Sequence[np.ndarray]) -> float:
    """The share of words that hang under their sentence's most popular head."""
    judged = [heads for heads in trees if len(heads) >= _FEWEST_WORDS]
    under_hub = sum(np.bincount(heads[heads >= 0], minlength=1).max() for heads in judged)
    return float(under_hub / max(1, sum(map(len, judged))))


def is_degenerate(trees: Sequence[np.ndarray]) -> bool:
    return hub_share(trees) > 0.5
