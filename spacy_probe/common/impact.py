"""What a method hands to a decoder."""

from typing import NamedTuple

import numpy as np


class Impact(NamedTuple):
    matrix: np.ndarray  # (words, words) in float32; [i, j] is the impact of word j on word i
    start: np.ndarray | None = None  # (words,): their impact on the artificial root, if known
