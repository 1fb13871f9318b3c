"""A probe is never scored on a sentence whose gold tree it was fitted to."""

from collections.abc import Sequence

import numpy as np

from ...common.words import Words, sentence_digests
from ...errors import ProbeError
from .weights import SEEN, Weights


def seen_by(probes: Sequence[Weights], texts: Sequence[Words]) -> np.ndarray:
    """(sentences,): whether any of the probes was fitted to that sentence's gold tree."""
    known = [weights.arrays[SEEN] for weights in probes if SEEN in weights.arrays]
    if not known:
        return np.zeros(len(texts), bool)
    return np.isin(sentence_digests(texts), np.concatenate(known))


def require_unseen(probes: Sequence[Weights], texts: Sequence[Words]) -> None:
    if (seen := seen_by(probes, texts)).any():
        opening = " ".join(texts[int(seen.argmax())])[:60]
        raise ProbeError(
            f"This probe was fitted to the gold trees of {seen.sum()} of these {len(texts)}"
            f" sentences, such as {opening!r}, so their score would mean nothing. Score other"
            " sentences, or leave those out with `evaluate --unseen`."
        )
