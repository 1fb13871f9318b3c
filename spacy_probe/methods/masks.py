"""Which pieces each pass hides."""

from typing import NamedTuple

import numpy as np

from ..models import Encoder, Stack
from ..models.objectives import Question
from ..models.pieces import NO_WORD
from ..models.rows import Rows

NOTHING = -2  # a unit that no piece belongs to


class Hidden(NamedTuple):
    """A batch of passes, and where each of its hidden pieces is."""

    rows: Rows
    row: np.ndarray  # (hidden,): its row in the batch,
    position: np.ndarray  # its position in that row,
    input: np.ndarray  # and the input of the stack that the row is made of


class Masks:
    """A list of passes over a stack. Each hides up to two units, which are words or pieces."""

    def __init__(
        self, stack: Stack, unit_of: np.ndarray, inputs: np.ndarray, units: np.ndarray
    ) -> None:
        self.stack = stack
        self.unit_of = unit_of  # (inputs, width): each piece's unit
        self.inputs = inputs  # (passes,)
        self.units = units  # (passes, 1 or 2)
        self.lengths = stack.lengths[inputs]

    def __len__(self) -> int:
        return len(self.inputs)

    @classmethod
    def single(cls, stack: Stack, unit: str = "word") -> "Masks":
        """One pass for each word, or for each piece of a word."""
        if unit == "piece":
            inputs, units = np.nonzero(stack.owners != NO_WORD)
            unit_of = np.broadcast_to(np.arange(stack.width), stack.ids.shape)
            return cls(stack, unit_of, inputs, units[:, None])
        inputs, units = np.nonzero(np.arange(stack.sizes.max()) < stack.sizes[:, None])
        return cls(stack, stack.owners, inputs, units[:, None])

    @classmethod
    def pairs(cls, stack: Stack) -> "Masks":
        """One pass for each unordered pair of words."""
        pairs = [np.transpose(np.triu_indices(size, 1)) for size in stack.sizes]
        inputs = np.repeat(np.arange(len(pairs)), [len(some) for some in pairs])
        return cls(stack, stack.owners, inputs, np.concatenate(pairs))

    def with_unmasked(self) -> "Masks":
        """First one pass over each input as it is, then these."""
        count = len(self.stack.inputs)
        units = np.concatenate([np.full((count, self.units.shape[1]), NOTHING), self.units])
        return Masks(self.stack, self.unit_of, np.r_[np.arange(count), self.inputs], units)

    def hide(self, encoder: Encoder, part: slice) -> Hidden:
        inputs, chosen = self.inputs[part], self._chosen(part)
        ids = self.stack.ids[inputs]
        rows = encoder.objective.hide(ids, self.lengths[part], chosen, encoder.device)
        row, position = np.nonzero(chosen)
        return Hidden(rows, row, position, inputs[row])

    def ask(self, encoder: Encoder, part: slice) -> Question:
        """The batch that has the model predict these passes' units."""
        ids = self.stack.ids[self.inputs[part]]
        return encoder.objective.ask(ids, self.lengths[part], self._chosen(part), encoder.device)

    def asked_lengths(self, encoder: Encoder) -> np.ndarray:
        return encoder.objective.asked_lengths(self.lengths, self._chosen(slice(None)))

    def _chosen(self, part: slice) -> np.ndarray:
        """(passes, width): whether the pass hides the piece."""
        unit_of = self.unit_of[self.inputs[part]]
        return np.any([unit_of == unit[:, None] for unit in self.units[part].T], axis=0)
