"""How likely the model finds chosen pieces, as its states are or with one layer's changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..models import Encoder, Stack
from ..models.boundaries import ANY, boundaries_of
from ..models.network import Change
from ..models.pieces import NO_WORD
from ..models.rows import Rows

_LOGITS_AT_ONCE = 2**24  # values, on a CPU
_LEAST_LOG = -70  # float32 holds nothing much smaller


class Push(NamedTuple):
    """A change to the states of words. Every piece of a word gets that word's change."""

    layer: int
    by_word: Sequence[np.ndarray]  # for each input, (words, hidden)


class Predictions(NamedTuple):
    """Natural logs of probabilities, each (inputs, width), and zero where nothing was asked."""

    pieces: np.ndarray  # of each piece
    boundaries: np.ndarray  # of the class of the piece after it; see models/boundaries.py


def predict(
    encoder: Encoder, stack: Stack, asked: np.ndarray, boundaries: bool, push: Push | None = None
) -> Predictions:
    """`asked` is (inputs, width). Only a causal model has `boundaries`, around the asked pieces."""
    found = Predictions(np.zeros(asked.shape, np.float32), np.zeros(asked.shape, np.float32))
    if encoder.causal:
        _left_to_right(encoder, stack, asked, boundaries, push, found)
    else:
        _masked(encoder, stack, asked, push, found)
    return found


def _left_to_right(
    encoder: Encoder,
    stack: Stack,
    asked: np.ndarray,
    boundaries: bool,
    push: Push | None,
    found: Predictions,
) -> None:
    """Inputs go in alphabetical order, so that a prefix that several share is computed once."""
    predicts = np.roll(asked, -1, axis=1)  # the start token is never asked for
    needed = predicts | asked if boundaries else predicts
    lengths = (needed * np.arange(1, stack.width + 1)).max(axis=1)
    order = np.lexsort(stack.ids.T[::-1])
    classes = boundaries_of(encoder.checkpoint) if boundaries else None
    members = encoder.tensor(classes.members.astype(np.float32)) if classes else None

    def work(part: slice) -> None:
        inputs = order[part]
        rows = Rows(stack.ids[inputs], lengths[inputs], encoder.device)
        rows.share_prefixes()
        row, position = np.nonzero(needed[inputs])
        read, source = rows.index(row, position), inputs[row]
        if rows.repeats is None or push:
            state = np.arange(len(row))
        else:
            distinct, of_token = rows.repeats.kind[read].unique(return_inverse=True)
            read, state = rows.repeats.distinct[distinct], of_token.cpu().numpy()
        top = encoder.trace(rows, read, change=_change(encoder, stack, inputs, rows, push)).top
        after = (position + 1) % stack.width
        of_pieces, of_classes = _log_softmax(encoder, top, state, stack.ids[source, after], members)
        found.pieces[source, after] = of_pieces * predicts[source, position]
        if classes:
            kind = classes.following(stack.ids[inputs], stack.lengths[inputs])[row, position]
            found.boundaries[source, position] = of_classes[state, kind] * (kind != ANY)

    encoder.in_batches(lengths[order], work)


def _masked(
    encoder: Encoder, stack: Stack, asked: np.ndarray, push: Push | None, found: Predictions
) -> None:
    """A pass for each piece, which hides the rest of its word too (Kauf and Ivanova 2023)."""
    all_inputs, all_positions = np.nonzero(asked)

    def work(part: slice) -> None:
        inputs, position = all_inputs[part], all_positions[part]
        in_word = stack.owners[inputs] == stack.owners[inputs, position][:, None]
        hidden = in_word & (np.arange(stack.width) >= position[:, None])
        ids, row = stack.ids[inputs], np.arange(len(inputs))
        rows = encoder.objective.hide(ids, stack.lengths[inputs], hidden, encoder.device)
        change = _change(encoder, stack, inputs, rows, push)
        top = encoder.trace(rows, rows.index(row, position), change=change).top
        found.pieces[inputs, position] = _log_softmax(encoder, top, row, ids[row, position])[0]

    encoder.in_batches(stack.lengths[all_inputs], work)


def _change(
    encoder: Encoder, stack: Stack, inputs: np.ndarray, rows: Rows, push: Push | None
) -> Change | None:
    if push is None:
        return None
    by_token = []
    for index, length in zip(inputs, rows.lengths, strict=True):
        owners = stack.owners[index, :length]
        by_token.append(push.by_word[index][owners] * (owners != NO_WORD)[:, None])
    return Change(push.layer, encoder.tensor(np.concatenate(by_token)))


def _log_softmax(
    encoder: Encoder,
    top: Tensor,
    state: np.ndarray,
    pieces: np.ndarray,
    members: Tensor | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The log probability of each of `pieces` at its `state`, which is a row of `top`.

    And (states, classes), for the classes whose (vocabulary, classes) `members` are given.
    """
    of_pieces, of_classes = encoder.zeros(len(pieces)), []
    vocabulary = len(encoder.checkpoint.tokenizer)
    step = max(1, _LOGITS_AT_ONCE * (1 if top.is_cpu else 8) // vocabulary)
    step = -(-len(top) // -(-len(top) // step))  # even shares
    for start in range(0, len(top), step):
        logits = encoder.network.logits(top[start : start + step]).float()
        logits -= logits.amax(dim=-1, keepdim=True)  # in place, as these are large
        here = np.flatnonzero((start <= state) & (state < start + step))
        own = encoder.tensor(state[here] - start)
        chosen = logits[own, encoder.tensor(pieces[here])]
        odds = logits.clamp_(min=_LEAST_LOG).exp_()
        totals = odds.sum(dim=-1)
        of_pieces[encoder.tensor(here)] = chosen - totals[own].log()
        if members is not None:
            known = min(len(members), odds.shape[1])  # either may have entries to spare
            of_classes.append((odds[:, :known] @ members[:known] / totals[:, None]).log())
    return of_pieces.cpu().numpy(), torch.cat(of_classes or [top[:0]]).cpu().numpy()
