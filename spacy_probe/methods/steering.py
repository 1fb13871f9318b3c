"""Pushing a layer's states along its probe, and what that does to the model's prediction."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from ..common.words import Text
from ..models import Encoder, Pieces, Stack
from .passes import Arrays, Passes
from .predictions import Push, predict
from .pushing import KINDS, Arc, LayerProbe, Pushed, push
from .states import word_states
from .surprisal import BITS

STATES = ("unchanged", *KINDS)


class Trial(NamedTuple):
    """One item. Both sentences fit in one window, and differ in the word at `critical`."""

    text: Text
    foiled: Text
    critical: int
    arc: Arc


@dataclass(frozen=True, eq=False)
class _WithProbes(Passes):
    probes: Mapping[int, LayerProbe]  # by layer
    digests: tuple[str, ...]  # of their weights

    def identity(self) -> object:
        return [type(self).__qualname__, self.version, [*self.probes], self.digests]


@dataclass(frozen=True, eq=False)
class LayerHeads(_WithProbes):
    """Yields "heads", (layers, words, words): each probe's P(head), the root's as in `Arc`."""

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        results: list[Arrays] = []
        for states in word_states(encoder, stack, [*self.probes]):
            by_layer = zip(self.probes.values(), torch.from_numpy(states).unbind(1), strict=True)
            heads = torch.stack([probe.log_probabilities(own) for probe, own in by_layer])
            results.append({"heads": heads.exp().numpy()})
        return results


@dataclass(frozen=True, eq=False)
class Steering(_WithProbes):
    """For each of a sentence's trials, yields arrays of (trials, layers, `STATES`).

    "log_odds" is that of the critical word over the foil, in bits. "head" is the target's likeliest
    head to the probe, "probability" that of the distractor, and "size" that of the push.
    """

    trials: Mapping[tuple[str, ...], Sequence[Trial]]  # by the words of the sentence
    size: float
    seed: int
    per_sentence: ClassVar[tuple[str, ...]] = ("log_odds", "head", "probability", "size")

    def identity(self) -> object:
        trials = hashlib.sha256(repr([*self.trials.values()]).encode()).hexdigest()
        return [super().identity(), trials, self.size, self.seed]

    def cost(self, pieces: Pieces) -> int:
        passes = len(self.trials[tuple(pieces.words)]) * len(self.probes) * len(STATES) * 2
        return passes * len(pieces.ids)

    def run(self, encoder: Encoder, stack: Stack) -> list[Arrays]:
        by_input = [self.trials[tuple(pieces.words)] for pieces in stack.inputs]
        trials = [trial for own in by_input for trial in own]
        both = [[encoder.split(text)[0] for text in (t.text, t.foiled)] for t in trials]
        seen = [_seen(encoder, own, t.critical) for t, (own, _) in zip(trials, both, strict=True)]
        states = word_states(encoder, Stack(seen), [*self.probes])
        arcs = [trial.arc for trial in trials]
        names = [zlib.crc32(repr((trial.text.words, *trial.arc)).encode()) for trial in trials]
        found: dict[str, list[Any]] = {name: [] for name in self.per_sentence}
        for at, (layer, probe) in enumerate(self.probes.items()):
            seeds = [(self.seed, layer, name) for name in names]  # whatever else is in the table
            pushed = push(probe, [own[:, at] for own in states], arcs, self.size, seeds)
            found["log_odds"].append(_log_odds(encoder, trials, both, layer, pushed))
            found["head"].append([one.heads.argmax(axis=1) for one in pushed])
            on_distractor = zip(pushed, arcs, strict=True)
            found["probability"].append(
                [np.exp(p.heads[:, a.distractor]) for p, a in on_distractor]
            )
            found["size"].append([[0] + [one.size] * len(KINDS) for one in pushed])
        ends = np.cumsum([len(own) for own in by_input])[:-1]
        parts = (np.split(np.swapaxes(by_layer, 0, 1), ends) for by_layer in found.values())
        return [dict(zip(found, own, strict=True)) for own in zip(*parts, strict=True)]


def _seen(encoder: Encoder, pieces: Pieces, critical: int) -> Pieces:
    """What the probe reads: the words before the critical one, or all with one mask for that."""
    first, *_ = own = np.flatnonzero(pieces.owners == critical)
    if encoder.causal:
        return Pieces(pieces.words[:critical], pieces.ids[:first], pieces.owners[:first])
    ids, owners = np.delete(pieces.ids, own[1:]), np.delete(pieces.owners, own[1:])
    ids[first] = encoder.mask_id
    return replace(pieces, ids=ids, owners=owners)


def _log_odds(
    encoder: Encoder,
    trials: Sequence[Trial],
    both: Sequence[Sequence[Pieces]],
    layer: int,
    pushed: Sequence[Pushed],
) -> np.ndarray:
    """(trials, `STATES`). A word's probability is that of its pieces, and of its ending there."""
    stack = Stack([pieces for pair in both for _ in STATES for pieces in pair])
    by_word = [  # a causal model's unseen words get no change
        np.pad(change, ((0, len(trial.text) - len(change)), (0, 0)))
        for trial, own in zip(trials, pushed, strict=True)
        for change in own.changes.repeat(2, axis=0)
    ]
    critical = np.repeat([trial.critical for trial in trials], 2 * len(STATES))
    asked = stack.owners == critical[:, None]
    found = predict(encoder, stack, asked, True, Push(layer, by_word))
    last = (asked * np.arange(stack.width)).max(axis=1)
    logs = found.pieces.sum(axis=1) + found.boundaries[np.arange(len(last)), last]
    word, foil = logs.reshape(len(trials), len(STATES), 2).transpose(2, 0, 1)
    return (word - foil) * BITS
