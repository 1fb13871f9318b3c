"""One sentence's result, from the probe to the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .impact import Impact


@dataclass(frozen=True, eq=False)
class Parse:
    """Each sequence has one entry for each word. What a system does not give is None."""

    heads: np.ndarray  # as in CoNLL-U: counted from 1, with 0 for a root
    impact: Impact | None = None  # the scores that the heads were decoded from
    relations: Sequence[str] | None = None  # UD relations; a root's is "root"
    upos: Sequence[str] | None = None  # UD word classes


def head_places(heads: np.ndarray) -> np.ndarray:
    """From heads as in CoNLL-U to their places in the sentence, from 0. A root's is its own."""
    return np.where(heads > 0, heads - 1, np.arange(len(heads)))
