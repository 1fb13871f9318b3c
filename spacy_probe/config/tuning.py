"""Recognising the treebanks that this package's settings were tuned on, under any file name."""

from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np

from ..common.words import Words, sentence_digests

SHORTEST = 8  # words; a shorter sentence can turn up in two treebanks by chance
_LEAST_SHARE = 0.01  # of the sentences; web text repeats the odd signature or saying


def tuning_files(sentences: Sequence[Words]) -> set[str]:
    """The names of the tuning treebanks that these sentences come from."""
    digests = short_digests(sentences)
    least = max(1, _LEAST_SHARE * len(digests))
    return {name for name, known in _known().items() if np.isin(digests, known).sum() >= least}


def short_digests(sentences: Sequence[Words]) -> np.ndarray:
    """What `configs/tuning.npz` holds of a treebank: 32 bits for each longer sentence."""
    return sentence_digests(words for words in sentences if len(words) >= SHORTEST).astype(np.int32)


@cache
def _known() -> dict[str, np.ndarray]:
    with (resources.files("spacy_probe.configs") / "tuning.npz").open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
