"""Priors on top of a method. They use no word list and name no language, but are tuned."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch

from ..common.matrices import offsets, row_shares, standardise
from ..common.words import Words, is_punctuation
from ..models import Encoder, Stack
from ..registry import methods
from .base import NO_MODEL, Method, require_lm_head
from .combine import Change, Distance, Transform
from .passes import Arrays, Measured, Passes

_NEVER = 9.0  # the log-penalty that keeps punctuation from being a head or the root
_SPLIT_WORD_RARITY = 30  # a word in several pieces ranks this much lower than its rarest piece
_NEAR = 3  # how far a function word's content word is looked for when the side is estimated
_CONTROL_POWER = 0.3  # the fall-off with distance that gives the control its best dev scores


@dataclass(frozen=True)
class Rarity(Passes):
    """Yields two frozen stand-ins for each word's frequency. No pass is run.

    Frequent words have short embeddings, and rank high in the bias of the output layer.
    """

    per_word: ClassVar[tuple[str, ...]] = ("embedding_length", "log_rank")

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        model = encoder.checkpoint.model
        embeddings = model.get_input_embeddings().weight.detach()
        ids = torch.from_numpy(stack.ids).to(embeddings.device)
        lengths = embeddings[ids].float().norm(dim=-1).cpu().numpy()
        ranks = np.ones(stack.ids.shape)
        if (bias := getattr(model.get_output_embeddings(), "bias", None)) is not None:
            bias = bias.detach().float().cpu().numpy()
            ranks += len(bias) - np.searchsorted(np.sort(bias), bias[stack.ids], side="right")
        results = []
        for row, pieces in enumerate(stack.inputs):
            pooling, own = pieces.pooling(), np.s_[row, : len(pieces.ids)]
            rank = ((pooling > 0) * ranks[own]).max(axis=1)
            rank = rank * np.where(pooling.max(axis=1) < 1, _SPLIT_WORD_RARITY, 1)
            log_rank = np.log(rank).astype(np.float32)
            results.append({"embedding_length": pooling @ lengths[own], "log_rank": log_rank})
        return results


@methods.register("priors")
@dataclass(frozen=True)
class Priors(Transform):
    """Punctuation and the sentence's commonest words make poor heads; see docs/best.md.

    Whether those words lean on what follows or on what precedes them is read, sentence by
    sentence, from the matrix of the method `side`.
    """

    method: Any = "consensus"
    side: Any = "nonlocal_attention"
    function_penalty: float = 0.75
    side_bonus: float = 0.4
    next_word_bonus: float = 0.15
    early_root_bonus: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "side", methods.build(self.side))

    def members(self) -> list[Method]:
        return [self.method, self.side]

    def with_parts(self, change: Change) -> Method:
        return replace(self, method=change(self.method), side=change(self.side))

    def passes(self) -> tuple[Passes, ...]:
        return (*super().passes(), Rarity())

    def check(self, encoder: Encoder) -> None:
        super().check(encoder)
        require_lm_head(encoder, "the frequency prior")

    def controls(self) -> dict[str, Method]:
        bare = replace(self, method=Distance(_CONTROL_POWER), side=Distance())
        return super().controls() | {f"priors, {NO_MODEL}": bare}

    def matrix(self, measured: Measured, words: Words) -> np.ndarray:
        punctuation = _punctuation(words)
        function = _function_words(measured[Rarity()], punctuation)
        steps = offsets(len(words))
        # How much each function word matters to the content words just after it and before it.
        pull = row_shares(self.side.matrix(measured, words)).T * (np.abs(steps) <= _NEAR)
        pull = pull * function[:, None] * (1 - function) * ~punctuation
        side = np.tanh(10 * (pull * np.sign(steps)).sum() / max(pull.sum(), 1e-30))
        bonus = (
            self.side_bonus * side * function[:, None] * np.sign(steps)
            + self.next_word_bonus * steps * (np.abs(steps) == 1)
            - self.function_penalty * function
            - _NEVER * punctuation
        )
        return self.method.matrix(measured, words) * np.exp(bonus)

    def start_impact(self, measured: Measured, words: Words) -> np.ndarray | None:
        inner = self.method.start_impact(measured, words)
        position = np.arange(len(words)) / len(words)
        prior = np.exp(-self.early_root_bonus * position - _NEVER * _punctuation(words))
        return prior if inner is None else prior * inner


def _punctuation(words: Words) -> np.ndarray:
    return np.array([is_punctuation(word) for word in words])


def _function_words(rarity: Arrays, punctuation: np.ndarray) -> np.ndarray:
    """From 0 to 1: how far each word is among the commonest of its own sentence."""
    function = np.zeros(len(punctuation))
    if not punctuation.all():
        cues = [standardise(cue[~punctuation]) for cue in rarity.values()]
        rare = standardise(np.sum(cues, axis=0))
        function[~punctuation] = 1 / (1 + np.exp(2.5 * rare + 1.5))
    return function
