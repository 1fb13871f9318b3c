"""All that depends on what a model was trained to do: how to hide a word, and where to read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .network import Network
from .rows import Rows, to_device

HIDDEN = -1  # in place of a piece's id, until `Objective.embed`


class Question(NamedTuple):
    """Rows that make the model predict chosen pieces without seeing them."""

    rows: Rows
    row: np.ndarray  # (chosen,): the row that predicts each chosen piece,
    read: Tensor  # the token whose top state does so,
    truth: Tensor  # and the piece itself


class Objective(ABC):
    """`ids` and `chosen` are (rows, width), `lengths` is (rows,)."""

    @abstractmethod
    def embed(self, network: Network, ids: Tensor) -> Tensor:
        """The word embeddings, with a stand-in for each hidden piece."""

    @abstractmethod
    def hide(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Rows:
        """The rows with their chosen pieces hidden."""

    @abstractmethod
    def ask(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Question:
        """The rows that predict their chosen pieces."""

    def asked_lengths(self, lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """How long `ask` makes each row."""
        return lengths

    def complete(self, by_pair: np.ndarray) -> np.ndarray:
        """Fill in the pairs of (..., words, words) that the model cannot speak of."""
        return by_pair


@dataclass(frozen=True)
class Masked(Objective):
    """A mask token replaces a hidden piece, and the piece is predicted where it stood.

    For a model without a mask token, a zero embedding replaces it.
    """

    mask_id: int | None

    def embed(self, network: Network, ids: Tensor) -> Tensor:
        if self.mask_id is None:
            return _with_zeros(network, ids)
        return network.embed(ids.masked_fill(ids == HIDDEN, self.mask_id))

    def hide(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Rows:
        rows = Rows(np.where(chosen, HIDDEN, ids), lengths, device)
        rows.share_inputs()
        return rows

    def ask(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Question:
        rows, (row, position) = self.hide(ids, lengths, chosen, device), np.nonzero(chosen)
        return Question(rows, row, rows.index(row, position), to_device(ids[chosen], device))


@dataclass(frozen=True)
class Causal(Objective):
    """A zero embedding replaces a hidden piece, and a piece is predicted one position early."""

    def embed(self, network: Network, ids: Tensor) -> Tensor:
        return _with_zeros(network, ids)

    def hide(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Rows:
        rows = Rows(np.where(chosen, HIDDEN, ids), lengths, device)
        rows.share_prefixes()
        return rows

    def ask(
        self, ids: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, device: torch.device
    ) -> Question:
        """Nothing needs hiding: each row ends just before its last chosen piece."""
        rows = Rows(ids, self.asked_lengths(lengths, chosen), device)
        row, position = np.nonzero(chosen)
        rows.share_prefixes()
        return Question(rows, row, rows.index(row, position - 1), to_device(ids[chosen], device))

    def asked_lengths(self, lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return (chosen * np.arange(chosen.shape[1])).max(axis=1)

    def complete(self, by_pair: np.ndarray) -> np.ndarray:
        """No word affects an earlier one, so each pair gets its one value in both directions."""
        return np.tril(by_pair) + np.tril(by_pair, -1).swapaxes(-1, -2)


def _with_zeros(network: Network, ids: Tensor) -> Tensor:
    return network.embed(ids.clamp(min=0)) * (ids != HIDDEN)[..., None]
