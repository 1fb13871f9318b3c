"""A model made ready for probing: its device, its precision and its batches."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import ProbeError, require_positive
from .fused import FusedNetwork, is_bert_family
from .linear import PRECISIONS, usable_precision
from .loading import Checkpoint
from .pieces import Splitter
from .stock import StockNetwork

CPU_TOKEN_BUDGET = 1024
GPU_TOKEN_BUDGET = 32768
_FIRST_PROCESS = os.getpid()


def guard_fork() -> None:
    """OpenMP's thread pool does not survive a fork, so a forked worker keeps to one thread."""
    if os.getpid() != _FIRST_PROCESS:
        torch.set_num_threads(1)


class Encoder:
    """What a method gets in place of a model. It takes the checkpoint's model over, frozen."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        precision: str = "float32",
        device: str | torch.device = "cpu",
        token_budget: int | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.device = torch.device(device)
        self.precision = usable_precision(precision, self.device)
        if token_budget is None:
            token_budget = CPU_TOKEN_BUDGET if self.device.type == "cpu" else GPU_TOKEN_BUDGET
        require_positive("token_budget", token_budget)
        self.token_budget = token_budget
        self.layers: int = checkpoint.model.config.num_hidden_layers
        self.heads: int = checkpoint.model.config.num_attention_heads
        self.causal = False
        self.mask_id: int = checkpoint.tokenizer.mask_token_id
        self.split = Splitter(checkpoint.tokenizer, _window(checkpoint))

    @cached_property
    def network(self) -> StockNetwork:
        model = self.checkpoint.model.requires_grad_(False).to(self.device)
        kind = FusedNetwork if is_bert_family(model.config) else StockNetwork
        return kind(model, PRECISIONS[self.precision])

    def tensor(self, array: np.ndarray) -> Tensor:
        """Move an array to the device without waiting for the work queued there."""
        host = torch.from_numpy(np.ascontiguousarray(array))
        if self.device.type == "cuda":
            host = host.pin_memory()
        return host.to(self.device, non_blocking=True)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float32, device=self.device)

    def in_batches(self, rows: int, length: int, work: Callable[[slice], None]) -> None:
        """Call `work` on even slices of `rows` passes of `length` tokens, within the budget.

        A batch that runs out of memory is repeated smaller, so `work` must be safe to repeat.
        """
        done = 0
        while done < rows:
            batches = -(-(rows - done) // max(1, self.token_budget // length))
            size = -(-(rows - done) // batches)
            try:
                work(slice(done, done + size))
                done += size
            except torch.OutOfMemoryError:
                if size == 1:
                    raise ProbeError(
                        f"A single pass of {length} tokens does not fit in the memory of"
                        f" {self.device}. Free some, or choose a smaller model."
                    ) from None
                self.token_budget = size * length // 2

    def __reduce__(self) -> tuple[Any, ...]:
        """Packed weights belong to one process: pickle what rebuilds them."""
        return Encoder, (self.checkpoint, self.precision, self.device, self.token_budget)


def _window(checkpoint: Checkpoint) -> int:
    """The most pieces that the model reads at once."""
    limit = checkpoint.tokenizer.model_max_length
    positions = getattr(checkpoint.model.config, "max_position_embeddings", limit)
    # RoBERTa and its kin number positions from just after the padding index.
    embeddings = getattr(checkpoint.model.base_model, "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return int(min(limit, positions - (0 if padding is None else padding + 1)))
