"""Intervals and paired tests, resampling whole sentences. Seeded: a rerun gives the same."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .metrics import Tally

RESAMPLES = 2000
_AT_ONCE = 100


def _weighted_sums(
    columns: np.ndarray, draw: Callable[[np.random.Generator, int], np.ndarray], resamples: int
) -> Iterator[np.ndarray]:
    """Blocks of (resamples, columns): sums over sentences, under weights drawn anew for each."""
    generator = np.random.default_rng(0)
    size = columns.shape[1]
    return (draw(generator, size) @ columns.T for _ in range(resamples // _AT_ONCE))


def _with_replacement(generator: np.random.Generator, size: int) -> np.ndarray:
    picks = generator.integers(size, size=(_AT_ONCE, size))
    return np.array([np.bincount(row, minlength=size) for row in picks], float)


def _signs(generator: np.random.Generator, size: int) -> np.ndarray:
    return generator.choice([-1.0, 1.0], size=(_AT_ONCE, size))


def intervals(tallies: Sequence[Tally]) -> np.ndarray:
    """(tallies, 2): 95% percentile bootstrap intervals."""
    bounds = np.full((len(tallies), 2), np.nan)
    if not tallies:
        return bounds
    sums = np.concatenate([*_weighted_sums(np.concatenate(tallies), _with_replacement, RESAMPLES)])
    for bound, hits, total in zip(bounds, sums.T[::2], sums.T[1::2], strict=True):
        if total.any():
            bound[:] = np.percentile(hits[total > 0] / total[total > 0], [2.5, 97.5])
    return bounds


def p_values(differences: Sequence[Tally], family: int = 1) -> np.ndarray:
    """Two-sided permutation test: each sentence's two results are swapped at random.

    A `family` of many tests gets more resamples, so that a corrected p can still reach 0.005.
    """
    resamples = max(RESAMPLES, 200 * family)
    if not differences:
        return np.zeros(0)
    hits = np.array([difference.hits for difference in differences])
    observed, extreme = np.abs(hits.sum(axis=1)) - 1e-9, np.zeros(len(hits))
    for sums in _weighted_sums(hits, _signs, resamples):
        extreme += (np.abs(sums) >= observed).sum(axis=0)
    return (extreme + 1) / (resamples + 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for the number of tests: the kth smallest of n is scaled by n - k + 1."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
