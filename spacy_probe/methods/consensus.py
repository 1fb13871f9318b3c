"""The strongest reading of the model's own signal that we found, with no prior of any kind."""

from dataclasses import dataclass

import numpy as np

from ..common.matrices import (
    floored_log,
    log_shares,
    off_diagonal,
    offsets,
    row_shares,
    standardise,
)
from ..common.words import Words
from ..models import Encoder
from ..registry import methods
from .attention import AttentionWeights, require_attention
from .attributions import Gradients
from .base import Method, require_both_directions, require_lm_head
from .passes import Measured, Passes

_GRADIENTS = Gradients("word", "logit")
# Bands of layers, as slices of twelve. Other depths take the same fractions.
_LOW, _MIDDLE, _HIGH = (1, 6), (4, 10), (8, 11)


def _band(by_layer: np.ndarray, twelfths: tuple[int, int]) -> np.ndarray:
    first, end = (bound * len(by_layer) // 12 for bound in twelfths)
    return by_layer[first : max(end, first + 1)]


def _influence(by_layer: np.ndarray) -> np.ndarray:
    """Per word: the log of the shares that it takes of the other words' rows."""
    return floored_log(row_shares(by_layer).sum(axis=1).mean(axis=0))


@methods.register("nonlocal_attention")
@dataclass(frozen=True)
class NonlocalAttention(Method):
    """The middle layers' heads, each weighted down as far as it just looks at a neighbour."""

    def check(self, encoder: Encoder) -> None:
        require_attention(encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (AttentionWeights(),)

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        heads = off_diagonal(np.concatenate(_band(measured[AttentionWeights()]["heads"], _MIDDLE)))
        steps = offsets(len(words))
        to_neighbour = np.maximum(*(heads[:, steps == side].sum(axis=1) for side in (-1, 1)))
        weights = (1 - to_neighbour / np.maximum(heads.sum(axis=(1, 2)), 1e-30)) ** 2
        return np.average(heads, axis=0, weights=weights + 1e-9)


@methods.register("consensus")
@dataclass(frozen=True)
class Consensus(Method):
    """Saliency and attention say which words belong together; four cues say which is the head.

    A word is head-like if it sways many words, if it does so by its embedding more than by its
    high layers, if its own prediction draws on other positions, and if it attends to words at
    all. The root gives and gets much attention.
    """

    attention: float = 0.5  # attention's share beside saliency
    head_bonus: float = 0.1
    root_bonus: float = 0.3

    def check(self, encoder: Encoder) -> None:
        reason = "its cues weigh each pair's two directions, and such a model has only one"
        require_both_directions(encoder, "The consensus method", reason)
        require_lm_head(encoder, "the consensus method")
        require_attention(encoder)

    def passes(self) -> tuple[Passes, ...]:
        return (_GRADIENTS, AttentionWeights())

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        saliency = measured[_GRADIENTS]["norm"].astype(np.float64)
        attention = NonlocalAttention().matrix(measured, words)
        links = (1 - self.attention) * log_shares(_band(saliency, _LOW)).mean(axis=0)
        links += self.attention * log_shares(attention)
        low, middle, high = (_band(saliency, band) for band in (_LOW, _MIDDLE, _HIGH))
        from_others = floored_log(middle.sum(axis=2)) - floored_log(middle.diagonal(0, 1, 2))
        headness = (
            standardise(_influence(low))
            + 2 * standardise(_influence(saliency[:1]) - _influence(high))
            + standardise(from_others.mean(axis=0))
            + standardise(floored_log(attention.sum(axis=1)))
        )
        return np.exp((links + links.T) / 2 + self.head_bonus * headness)

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        attention = NonlocalAttention().matrix(measured, words)
        cues = (floored_log(attention.sum(axis=axis)) for axis in (0, 1))
        return np.exp(self.root_bonus * sum(map(standardise, cues)))
