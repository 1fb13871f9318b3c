"""Each word's hidden states, from one pass that packs sentences of any lengths together."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..models import Encoder, Stack
from ..models.pieces import NO_WORD


def word_states(
    encoder: Encoder,
    stack: Stack,
    layers: Sequence[int],
    reduce: Callable[[Tensor], Tensor] | None = None,
) -> list[np.ndarray]:
    """For each input, (words, layers, hidden): the mean over each word's pieces.

    Layer 0 is the input of the first layer, and none above the highest of `layers` is run.
    `reduce` maps a batch's (words, layers, hidden) to (words, ...) while it is on the device.
    """
    batches = []

    def work(part: slice) -> None:
        rows, owners = encoder.rows(stack, part), stack.owners[part]
        row, position = np.nonzero(owners != NO_WORD)
        pieces = rows.index(row, position)
        word_of_piece = row * stack.width + owners[row, position]
        word_starts = encoder.tensor(np.flatnonzero(np.diff(word_of_piece, prepend=-1)))
        below, top = encoder.trace(rows, depth=max(layers))
        by_layer = [rows.flat([*below, top][layer]).float() for layer in layers]
        means = [F.embedding_bag(pieces, states, word_starts, mode="mean") for states in by_layer]
        states = torch.stack(means, dim=1)
        batches.append((states if reduce is None else reduce(states)).cpu().numpy())

    encoder.in_batches(stack.lengths, work)
    return np.split(np.concatenate(batches), np.cumsum(stack.sizes)[:-1])
