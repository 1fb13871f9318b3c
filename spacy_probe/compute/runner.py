"""Where a probe's work is done and kept: the device, the loaded model, the cache and Ray."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import torch

from ..common.files import StrPath
from ..common.words import Words
from ..errors import ProbeError
from ..methods import Method
from ..models import Checkpoint, Encoder
from ..models.encoder import guard_fork
from .cache import Cache, default_folder
from .measuring import Executor, Measurement, in_process, measure
from .opening import open_encoder


@dataclass
class Runner:
    """None of this changes a result. Only the latest model is kept in memory."""

    cache: StrPath | Literal[False] | None = None  # None: the default folder; False: no cache
    gpu_id: int = -1
    verbose: bool = True
    executor: Executor = in_process
    _latest: tuple[object, Encoder] | None = field(default=None, init=False, repr=False)

    def say(self, message: str) -> None:
        if self.verbose:
            print(message, file=sys.stderr)

    def encoder(self, model: Mapping[str, Any], precision: str, budget: int | None) -> Encoder:
        """`model` holds the arguments of `load_checkpoint`. A folder that changed is read anew."""
        wanted = (dict(model), precision, budget, self._last_changes(model))
        if not (self._latest and self._latest[0] == wanted):
            self._latest = None  # free the old model before the new one takes its room
            self._latest = wanted, self._open(dict(model), precision, budget)
        return self._latest[1]

    def open_cache(self) -> Cache | None:
        return None if self.cache is False else Cache(self.cache or default_folder())

    def measure(
        self,
        encoder: Encoder,
        methods: Sequence[Method],
        texts: Sequence[Words],
        names: Sequence[str] | None = None,
    ) -> Measurement:
        cache = self.open_cache()
        measurement = measure(
            encoder,
            methods,
            texts,
            names=names,
            cache=cache,
            progress=self.verbose,
            executor=self.executor,
        )
        if cache:
            self.say(f"Reused {measurement.reused} of {len(texts)} sentences from the cache.")
        return measurement

    def _last_changes(self, model: Mapping[str, Any]) -> dict[Path, int]:
        """When each file in the model's folders was last written. A hub name has none."""
        folders = [Path(model[key]) for key in ("name", "lm_head") if model.get(key)]
        files = (file for folder in folders for file in folder.glob("*") if file.is_file())
        return {file: file.stat().st_ctime_ns for file in files}

    def _open(self, model: dict[str, Any], precision: str, budget: int | None) -> Encoder:
        guard_fork()
        device, seed = self._device(), model.get("random_seed")
        weights = "" if seed is None else f" with random weights (seed {seed})"
        self.say(f"Model: {model['name']}{weights}, on {device}")
        remote = self.executor is not in_process
        return open_encoder(model, precision, device, budget, self.open_cache(), remote)

    def _device(self) -> str:
        if self.executor is in_process and self.gpu_id >= torch.cuda.device_count():
            raise ProbeError(f"There is no GPU {self.gpu_id}. Leave --gpu-id out for the CPU.")
        return f"cuda:{self.gpu_id}" if self.gpu_id >= 0 else "cpu"


class PipelineRunner(Runner):
    """A pipeline owns its model: it has no cache, and keeps the weights whatever the disk holds."""

    def __init__(self, device: str) -> None:
        super().__init__(cache=False, verbose=False)
        self.device = device
        self.saved: tuple[dict[str, Any], Checkpoint] | None = None

    def keep(self, model: dict[str, Any], checkpoint: Checkpoint | None) -> None:
        """From now on these settings mean this checkpoint, or with None, what they name."""
        self.saved, self._latest = (model, checkpoint) if checkpoint else None, None

    def _last_changes(self, model: Mapping[str, Any]) -> dict[Path, int]:
        return {}

    def _open(self, model: dict[str, Any], precision: str, budget: int | None) -> Encoder:
        if self.saved and self.saved[0] == model:
            return Encoder(self.saved[1], precision, self.device, budget)
        return super()._open(model, precision, budget)

    def _device(self) -> str:
        return self.device
