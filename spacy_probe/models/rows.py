"""A batch of passes of any lengths, packed end to end so that no product is spent on padding."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

_BANDS = 4


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """On CUDA, without waiting for the work queued there. Elsewhere that would be unsafe."""
    host = torch.from_numpy(np.ascontiguousarray(array))
    if device.type == "cuda":
        return host.pin_memory().to(device, non_blocking=True)
    return host.to(device)


class Repeats(NamedTuple):
    """Tokens that are known to have equal states, so that one product serves them all."""

    distinct: Tensor  # (distinct,): one token of each kind
    kind: Tensor  # (tokens,): each token's place in `distinct`


class Bands(NamedTuple):
    """The rows in groups of similar length, each padded only to its own longest row."""

    shapes: list[tuple[int, int]]  # each group's rows and width
    token_of_slot: Tensor  # (slots,): all groups end to end; padding repeats a row's last token
    slot_of_token: Tensor  # (tokens,)


class Rows:
    """Tensors over a batch are flat, (tokens, ...), or padded, (rows, width, ...)."""

    def __init__(self, ids: np.ndarray, lengths: np.ndarray, device: torch.device) -> None:
        """`ids` is (rows, any width): row r holds `lengths[r]` pieces, then anything."""
        self.device, self.lengths = device, lengths
        self.count, self.width = len(lengths), int(lengths.max())
        self.is_even = bool(lengths.min() == self.width)
        self._starts = np.cumsum(lengths) - lengths
        self._present = np.arange(self.width) < lengths[:, None]
        self._ids = ids[:, : self.width]
        self.ids = to_device(self._ids[self._present], device)  # (tokens,)
        self.repeats: Repeats | None = None  # in every layer
        self.input_repeats: Repeats | None = None  # until the first attention

    def index(self, row: np.ndarray, position: np.ndarray | int) -> Tensor:
        """Where these places are among the flat tokens."""
        return to_device(self._starts[row] + position, self.device)

    def pad(self, flat: Tensor) -> Tensor:
        """The padding repeats each row's last token."""
        tokens = flat if self.is_even else flat.index_select(0, self._token_of_slot)
        return tokens.unflatten(0, (self.count, self.width))

    def pad_with_zeros(self, flat: Tensor) -> Tensor:
        if self.is_even:
            return self.pad(flat)
        slots = flat.new_zeros(self.count * self.width, *flat.shape[1:])
        return slots.index_copy_(0, self._slot_of_token, flat).unflatten(0, (self.count, -1))

    def unpad(self, padded: Tensor) -> Tensor:
        slots = padded[:, : self.width].flatten(0, 1)
        return slots if self.is_even else slots.index_select(0, self._slot_of_token)

    def flat(self, states: Tensor) -> Tensor:
        """(tokens, hidden), from states in either form."""
        return states if states.ndim == 2 else self.unpad(states)

    @cached_property
    def positions(self) -> Tensor:
        """(tokens,): each token's position in its row."""
        return to_device(np.nonzero(self._present)[1], self.device)

    @cached_property
    def present(self) -> Tensor:
        """(rows, width): true where there is no padding."""
        return to_device(self._present, self.device)

    @cached_property
    def bands(self) -> Bands:
        shapes, tokens, present = [], [], []
        band_of_row = (self.lengths - 1) * _BANDS // self.width
        for band in np.unique(band_of_row):
            own = band_of_row == band
            starts, lengths = self._starts[own, None], self.lengths[own, None]
            positions = np.arange(lengths.max())
            shapes.append((len(lengths), len(positions)))
            tokens.append((starts + np.minimum(positions, lengths - 1)).ravel())
            present.append((positions < lengths).ravel())
        token_of_slot, real = np.concatenate(tokens), np.flatnonzero(np.concatenate(present))
        slot_of_token = real[np.argsort(token_of_slot[real])]
        device = self.device
        return Bands(shapes, to_device(token_of_slot, device), to_device(slot_of_token, device))

    def share_inputs(self) -> None:
        """Declare that a token's input depends only on its piece and its position."""
        self.input_repeats = self._repeats(self._ids * self.width + np.arange(self.width))

    def share_prefixes(self) -> None:
        """Declare that a token's states depend only on the pieces up to it."""
        agree = (self._ids[1:] == self._ids[:-1]) & self._present[:-1]
        as_row_above = np.logical_and.accumulate(agree, axis=1)
        slots = np.arange(self._ids.size).reshape(self._ids.shape)
        slots[1:][as_row_above] = 0
        self.repeats = self.input_repeats = self._repeats(np.maximum.accumulate(slots, axis=0))

    def _repeats(self, labels: np.ndarray) -> Repeats:
        """Tokens with equal labels, given as (rows, width), are of one kind."""
        _, distinct, kind = np.unique(labels[self._present], return_index=True, return_inverse=True)
        return Repeats(to_device(distinct, self.device), to_device(kind, self.device))

    @cached_property
    def _token_of_slot(self) -> Tensor:
        positions = np.minimum(np.arange(self.width), self.lengths[:, None] - 1)
        return to_device((self._starts[:, None] + positions).ravel(), self.device)

    @cached_property
    def _slot_of_token(self) -> Tensor:
        return to_device(np.flatnonzero(self._present), self.device)
