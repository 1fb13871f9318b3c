"""Running a corpus's jobs on Ray Data. The driver keeps the cache, so no disk is shared."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from ..errors import ProbeError, require_positive
from ..models import Encoder
from .jobs import Job, JobResult, run_job
from .loopback import on_loopback

_CPUS_PER_WORKER = 4  # every actor holds a model, so one per CPU could exhaust the memory
_TASKS_PER_WORKER = 16  # enough to even out the load, few enough that scheduling costs little
_MOST_JOBS_PER_TASK = 32  # what a killed worker, or an interrupted run, has to do again


@dataclass(frozen=True)
class RayExecutor:
    """One model per actor: on a GPU each, or on an even share of the CPUs.

    Without `address` it starts a local Ray. `workers` defaults to one per GPU, or per four CPUs.
    """

    address: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            require_positive("workers", self.workers)

    def __call__(self, encoder: Encoder, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobResult]]:
        with on_loopback() if self.address in (None, "local") else nullcontext():
            ray = self._connect()
        on_gpu = encoder.device.type == "cuda"
        workers, threads = self._share(ray, on_gpu)
        tasks = max(workers * _TASKS_PER_WORKER, math.ceil(len(jobs) / _MOST_JOBS_PER_TASK))
        # The model and the jobs travel through Ray's object store, once to each node.
        numbers = [{"id": number} for number in range(len(jobs))]
        dataset = ray.data.from_items(numbers, override_num_blocks=min(tasks, len(jobs)))
        results = dataset.map_batches(
            _Worker,
            fn_constructor_args=([ray.put(encoder.recipe()), ray.put(list(jobs))], threads),
            compute=ray.data.ActorPoolStrategy(size=min(workers, len(jobs))),
            batch_size=None,
            num_cpus=threads,
            num_gpus=int(on_gpu),
        )
        for batch in results.iter_batches(batch_size=None):
            for index, pickled in zip(batch["id"], batch["result"], strict=True):
                if isinstance(result := ray.cloudpickle.loads(pickled), ProbeError):
                    raise result
                yield jobs[index], result

    def _connect(self) -> Any:
        try:
            import ray
            import ray.data
        except ImportError:
            raise ProbeError("Ray is missing. Install this package with its `ray` extra.") from None
        if not ray.is_initialized():
            try:
                ray.init(
                    self.address or "local", include_dashboard=False, logging_level=logging.ERROR
                )
            except (ConnectionError, ValueError) as error:
                raise ProbeError(f"Cannot reach Ray at {self.address}: {error}") from None
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        return ray

    def _share(self, ray: Any, on_gpu: bool) -> tuple[int, int]:
        """The number of actors, and the CPUs of each, such that all of them find a node."""
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]

        def places(threads: int) -> int:
            by_cpu = (node.get("CPU", 0) // threads for node in nodes)
            by_gpu = (node.get("GPU", 0) if on_gpu else math.inf for node in nodes)
            return int(sum(map(min, by_cpu, by_gpu)))

        widest = int(max(node.get("CPU", 0) for node in nodes))
        usual = 1 if on_gpu else max(1, min(_CPUS_PER_WORKER, widest))
        workers = self.workers or max(1, places(usual))
        if workers > places(1):
            kind = "GPUs" if on_gpu else "CPUs"
            raise ProbeError(f"Ray has {places(1)} {kind}, too few for {workers} workers.")
        return workers, max(n for n in range(1, widest + 1) if places(n) >= workers)


class _Worker:
    def __init__(self, references: list[Any], threads: int) -> None:
        import ray

        torch.set_num_threads(threads)
        self.recipe, self.jobs = ray.get(references)

    @cached_property
    def encoder(self) -> Encoder:
        return self.recipe()

    def __call__(self, batch: dict[str, np.ndarray]) -> dict[str, Any]:
        from ray import cloudpickle

        results = [cloudpickle.dumps(self._run(self.jobs[number])) for number in batch["id"]]
        return {"id": batch["id"], "result": np.array(results, object)}

    def _run(self, job: Job) -> JobResult | ProbeError:
        """A refusal is returned, since Ray would bury a raised one in its own exceptions."""
        try:
            return run_job(self.encoder, job)
        except ProbeError as refusal:
            return refusal
