"""A model made ready for probing: its device, its precision and its batches."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import ProbeError, require_choice, require_positive
from .checkpoint import Checkpoint
from .families import network_for
from .int8 import watching
from .linear import PRECISIONS
from .memory import keep_freed_memory
from .network import Change, Network, OnAttention, Trace
from .objectives import Causal, Masked, Objective
from .pieces import Splitter, Stack
from .precision import can_run, usable_precision
from .rows import Rows, to_device

CPU_TOKEN_BUDGET = 1024
GPU_TOKEN_BUDGET = 32768
_GPU_STATE_BUDGET = GPU_TOKEN_BUDGET * 24 * 1024  # fewer tokens for a model beyond BERT-large
_FIRST_PROCESS = os.getpid()


def guard_fork() -> None:
    """OpenMP's thread pool does not survive a fork, so a forked worker keeps to one thread."""
    if os.getpid() != _FIRST_PROCESS:
        torch.set_num_threads(1)


class Encoder:
    """What a method gets in place of a model. It takes the checkpoint's model over, frozen.

    A `remote` encoder only plans passes for other machines, so it does not judge this one.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        precision: str = "float32",
        device: str | torch.device = "cpu",
        token_budget: int | None = None,
        remote: bool = False,
    ) -> None:
        self.checkpoint, outline = checkpoint, checkpoint.outline
        self.layers, self.heads, self.hidden = outline.layers, outline.heads, outline.hidden
        self.causal, self.mask_id = outline.causal, outline.mask_id
        self.objective: Objective = Causal() if self.causal else Masked(self.mask_id)
        self.device, self.remote = torch.device(device), remote
        require_choice("precision", precision, PRECISIONS)
        self.precision = precision if remote else usable_precision(precision, self.device)
        if token_budget is None:
            on_gpu = min(GPU_TOKEN_BUDGET, _GPU_STATE_BUDGET // (self.layers * self.hidden))
            token_budget = CPU_TOKEN_BUDGET if self.device.type == "cpu" else on_gpu
        require_positive("token_budget", token_budget)
        self.token_budget = token_budget
        self._network: Network | None = None

    @cached_property
    def split(self) -> Splitter:
        return Splitter(self.checkpoint.vocabulary, self.checkpoint.outline.window)

    @property
    def network(self) -> Network:
        """Built on first use, and once more if the model is lent."""
        if self._network is None or self._network.is_stale:
            if self.checkpoint.may_have_changed():
                self.precision = "float32"
            keep_freed_memory()
            model = self.checkpoint.model.requires_grad_(False).to(self.device)
            self._network = network_for(model, PRECISIONS[self.precision], self.causal)
            if self.precision == "int8":
                with watching(), torch.no_grad():
                    self.trace(self._sample())
        return self._network

    def tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self.device)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float32, device=self.device)

    def rows(self, stack: Stack, part: slice) -> Rows:
        """Some of a stack's inputs as a batch, with nothing hidden."""
        return Rows(stack.ids[part], stack.lengths[part], self.device)

    def embed(self, rows: Rows) -> Tensor:
        """(tokens, hidden): the word embeddings."""
        return self.objective.embed(self.network, rows.ids)

    def trace(
        self,
        rows: Rows,
        read: Tensor | None = None,
        depth: int | None = None,
        on_attention: OnAttention | None = None,
        change: Change | None = None,
    ) -> Trace:
        """One forward pass; see `Network.trace`."""
        return self.network.trace(self.embed(rows), rows, read, depth, on_attention, change)

    def in_batches(
        self, lengths: np.ndarray, work: Callable[[slice], None], backward: bool = False
    ) -> None:
        """Call `work` on slices of the passes with these lengths, each within the token budget.

        A backward pass counts against the budget too. A batch that runs out of memory is
        repeated smaller, so `work` must be safe to repeat.
        """
        costs, done = lengths * (2 if backward else 1), 0
        while done < len(costs):
            part = slice(done, done + self._batch_size(costs[done:]))
            try:
                work(part)
                done = part.stop
            except torch.OutOfMemoryError:
                if part.stop - done == 1:
                    raise ProbeError(
                        f"A single pass of {lengths[done]} tokens does not fit in the memory of"
                        f" {self.device}. Free some, or choose a smaller model."
                    ) from None
                self.token_budget = int(costs[part].sum()) // 2

    def _sample(self) -> Rows:
        """Common pieces in a fixed random order, so that no user's text shapes the rounding."""
        vocabulary = self.checkpoint.vocabulary
        inside = np.random.default_rng(0).integers(1000, 6000, (12, 22))
        inside %= vocabulary.backend.get_vocab_size(with_added_tokens=False)
        ids = np.array([[*vocabulary.opening, *row, *vocabulary.closing] for row in inside])
        return Rows(ids, np.full(len(ids), ids.shape[1]), self.device)

    def _batch_size(self, costs: np.ndarray) -> int:
        """How many of these passes go next: an even share of what is left, little of it padding."""
        costs = costs[: 2 * self.token_budget]  # enough to see whether the end is near
        if not self.network.mixes_lengths:
            costs = costs[np.logical_and.accumulate(costs == costs[0])]
        packed = np.cumsum(costs)
        padded = np.maximum.accumulate(costs) * np.arange(1, len(costs) + 1)
        share = packed[-1] / -(-packed[-1] // self.token_budget)
        fits = (packed - costs < share) & (packed <= self.token_budget)
        return max(1, int((fits & (padded <= 3 * self.token_budget)).sum()))

    def recipe(self) -> Callable[[], "Encoder"]:
        """What builds this encoder on another machine. It carries the weights."""
        return partial(_build, self.checkpoint, self.precision, self.device.type, self.token_budget)

    def __reduce__(self) -> tuple[Any, ...]:
        """Packed weights belong to one process: pickle what rebuilds them."""
        settings = (self.precision, self.device, self.token_budget, self.remote)
        return Encoder, (self.checkpoint, *settings)


def _build(checkpoint: Checkpoint, precision: str, device: str, token_budget: int) -> Encoder:
    if not can_run(precision, torch.device(device)):
        raise ProbeError(f"A worker's {device.upper()} cannot run {precision}. Use float32.")
    return Encoder(checkpoint, precision, device, token_budget)
