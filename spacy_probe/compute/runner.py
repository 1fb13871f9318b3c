"""Where a probe's work is done and kept: the device, the loaded model, the cache and Ray."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import torch
from tqdm.auto import tqdm

from ..common.files import StrPath
from ..common.words import Words
from ..errors import ProbeError
from ..methods import Method
from ..methods.passes import Measured, Passes
from ..models import Checkpoint, Encoder
from ..models.encoder import guard_fork
from .cache import Cache, default_folder
from .gathering import Gathered, Prepared, gather, is_costly, may_be_cached
from .jobs import Executor, in_process
from .measuring import Measurement, impacts_from, passes_of, prepare
from .opening import open_encoder
from .unknown import Unknown


@dataclass
class _Totals:
    """What is said at the end of a run, which may be a stream of many calls."""

    bar: Any = None  # a stream's
    unknown: Unknown = field(default_factory=Unknown)
    looked_up: int = 0  # sentences
    reused: int = 0


@dataclass
class Runner:
    """None of this changes a result. Only the latest model is kept in memory."""

    cache: StrPath | Literal[False] | None = None  # None: the default folder; False: no cache
    gpu_id: int = -1
    verbose: bool = True
    executor: Executor = in_process
    _latest: tuple[object, Encoder] | None = field(default=None, init=False, repr=False)
    _stream: _Totals | None = field(default=None, init=False, repr=False)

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
        """Every method's impact matrix for every sentence. `names` label those in errors."""
        methods = [method.resolved(encoder) for method in methods]
        prepared = prepare(encoder, methods, texts, names)
        gathered = self.gather(encoder, passes_of(methods), prepared)
        return impacts_from(gathered, methods, texts, prepared)

    def run(
        self,
        encoder: Encoder,
        passes: Sequence[Passes],
        texts: Sequence[Words],
        names: Sequence[str] | None = None,
    ) -> list[Measured | None]:
        """Each sentence's arrays, or None for one without a visible word."""
        prepared = prepare(encoder, [], texts, names)
        results: list[Measured | None] = [None] * len(texts)
        for text, measured, _ in self.gather(encoder, passes, prepared):
            for place in prepared.places[text] if text else ():
                results[place] = measured
        return results

    def gather(self, encoder: Encoder, passes: Sequence[Passes], prepared: Prepared) -> Gathered:
        """Each distinct sentence's arrays as they become ready, and whether the cache had them.

        Text that the model mostly cannot read is refused first.
        """
        totals = self._stream or _Totals()
        if passes:
            unknown = Unknown.among(prepared, encoder.checkpoint)
            totals.unknown += unknown
            self._judge(unknown, totals.unknown)
        cache = self._cache_for(encoder, passes, prepared)
        progress = self.verbose and not self._stream
        for text, measured, hit in gather(
            encoder, passes, prepared, cache, progress, self.executor
        ):
            count = len(prepared.places[text])
            totals.looked_up += count * bool(cache)
            totals.reused += count * hit
            if self._stream:
                totals.bar.update(count)
            yield text, measured, hit
        if not self._stream:
            self._sum_up(totals)

    @contextmanager
    def streaming(self) -> Iterator[None]:
        """Treat the calls in this block as one run over a corpus that comes chunk by chunk.

        They share a progress bar, a count of unknown words and Ray's workers. Work that takes one
        pass a sentence stays out of the cache, which a large corpus would fill to save little.
        """
        with (
            getattr(self.executor, "keeping_workers", nullcontext)(),
            tqdm(unit=" sentences", disable=not self.verbose, delay=1) as bar,
        ):
            self._stream = totals = _Totals(bar)
            try:
                yield
            finally:
                self._stream = None
        if totals.unknown.is_most:
            raise totals.unknown.refusal()
        self._sum_up(totals)

    def _judge(self, unknown: Unknown, so_far: Unknown) -> None:
        so_far.refuse_if_widespread()

    def _cache_for(
        self, encoder: Encoder, passes: Sequence[Passes], prepared: Prepared
    ) -> Cache | None:
        kept = [each for each in passes if self.cache is not False and may_be_cached(encoder, each)]
        if self._stream:
            sentences = prepared.windows.values()
            kept = [each for each in kept if any(is_costly(each, windows) for windows in sentences)]
        return self.open_cache() if kept else None

    def _sum_up(self, totals: _Totals) -> None:
        if totals.unknown.words:
            self.say(totals.unknown.report())
        if totals.looked_up:
            self.say(f"Reused {totals.reused} of {totals.looked_up} sentences from the cache.")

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
        self._unknown = Unknown()  # in all that the pipeline has read
        self.saved: tuple[dict[str, Any], Checkpoint] | None = None

    def keep(self, model: dict[str, Any], checkpoint: Checkpoint | None) -> None:
        """From now on these settings mean this checkpoint, or with None, what they name."""
        self.saved, self._latest = (model, checkpoint) if checkpoint else None, None

    def _judge(self, unknown: Unknown, so_far: Unknown) -> None:
        self._unknown += unknown
        if unknown.is_most:
            self._unknown.refuse_if_widespread()
            warnings.warn(unknown.report(), stacklevel=2)

    def _last_changes(self, model: Mapping[str, Any]) -> dict[Path, int]:
        return {}

    def _open(self, model: dict[str, Any], precision: str, budget: int | None) -> Encoder:
        if self.saved and self.saved[0] == model:
            return Encoder(self.saved[1], precision, self.device, budget)
        return super()._open(model, precision, budget)

    def _device(self) -> str:
        return self.device
