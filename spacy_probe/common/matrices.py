"""Arithmetic on (..., words, words) matrices that methods, decoders and analyses share."""

import numpy as np

_FLOOR = 1e-30  # the share of a row that an impact of zero or less counts as


def offsets(size: int) -> np.ndarray:
    """[i, j] = j - i"""
    return np.arange(size) - np.arange(size)[:, None]


def closeness(size: int) -> np.ndarray:
    """One over the distance, with a zero diagonal."""
    distance = np.abs(offsets(size))
    return (distance > 0) / np.maximum(distance, 1)


def off_diagonal(matrix: np.ndarray) -> np.ndarray:
    return matrix * ~np.eye(matrix.shape[-1], dtype=bool)


def row_shares(matrix: np.ndarray) -> np.ndarray:
    """Each entry's share of its row, diagonal aside. Negative impacts count as none."""
    positive = off_diagonal(np.maximum(matrix, 0))
    positive = off_diagonal(positive + (positive.sum(axis=-1, keepdims=True) == 0))
    totals = positive.sum(axis=-1, keepdims=True)
    return positive / (totals + (totals == 0))  # a word that stands alone shares with none


def log_shares(matrix: np.ndarray) -> np.ndarray:
    return floored_log(row_shares(matrix))


def floored_log(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, _FLOOR))


def standardise(values: np.ndarray) -> np.ndarray:
    """z-scores over a sentence's words. Values that differ only by rounding give zeros."""
    return (values - values.mean()) / max(float(values.std()), 1e-3)
