"""Which pieces each pass masks, and the batches that this makes."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..models import Encoder, Stack
from ..models.pieces import NO_WORD

NOTHING = -2  # a unit that no piece belongs to


class Batch(NamedTuple):
    ids: Tensor  # (rows, length), with mask tokens in place
    row: np.ndarray  # (masked,): each masked piece's row in this batch,
    position: np.ndarray  # its position in that row,
    truth: Tensor  # the piece that it hides,
    read: Tensor  # and its index in the flattened batch


class Masks:
    """A list of passes over a stack. Each masks up to two units, which are words or pieces."""

    def __init__(
        self, stack: Stack, unit_of: np.ndarray, inputs: np.ndarray, units: np.ndarray
    ) -> None:
        self.stack = stack
        self.unit_of = unit_of  # (inputs, length): each piece's unit
        self.inputs = inputs  # (passes,)
        self.units = units  # (passes, 1 or 2)

    def __len__(self) -> int:
        return len(self.inputs)

    @classmethod
    def single(cls, stack: Stack, unit: str = "word") -> "Masks":
        """One pass for each word, or for each piece of a word."""
        if unit == "piece":
            inputs, units = np.nonzero(stack.owners != NO_WORD)
            unit_of = np.broadcast_to(np.arange(stack.length), stack.ids.shape)
            return cls(stack, unit_of, inputs, units[:, None])
        sizes = np.array([len(pieces.words) for pieces in stack.inputs])
        inputs, units = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
        return cls(stack, stack.owners, inputs, units[:, None])

    @classmethod
    def pairs(cls, stack: Stack) -> "Masks":
        """One pass for each unordered pair of words."""
        pairs = [np.transpose(np.triu_indices(len(pieces.words), 1)) for pieces in stack.inputs]
        inputs = np.repeat(np.arange(len(pairs)), [len(some) for some in pairs])
        return cls(stack, stack.owners, inputs, np.concatenate(pairs))

    def with_unmasked(self) -> "Masks":
        """First one pass over each input as it is, then these."""
        count = len(self.stack.inputs)
        units = np.concatenate([np.full((count, self.units.shape[1]), NOTHING), self.units])
        return Masks(self.stack, self.unit_of, np.r_[np.arange(count), self.inputs], units)

    def batch(self, encoder: Encoder, rows: slice) -> Batch:
        inputs = self.inputs[rows]
        ids = self.stack.ids[inputs]
        row, position = np.nonzero(
            (self.unit_of[inputs][:, :, None] == self.units[rows][:, None]).any(-1)
        )
        truth = ids[row, position]
        ids[row, position] = encoder.mask_id
        read = row * self.stack.length + position
        move = encoder.tensor
        return Batch(move(ids), row, position, move(truth), move(read))
