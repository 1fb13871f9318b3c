"""Running a corpus's jobs on Ray actors. The driver keeps the cache, so no disk is shared."""

import logging
import math
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch

from ..errors import ProbeError, require_positive
from ..models import Encoder
from ..models.kernels import without_hub_kernels
from .jobs import Job, JobResult, run_job
from .loopback import on_loopback

_CPUS_PER_WORKER = 4  # every actor holds a model, so one per CPU could exhaust the memory
_MOST_TRIES = 3  # for a job whose worker dies, and for a worker that dies as it starts


@dataclass
class RayExecutor:
    """One model per actor: on a GPU each, or on an even share of the CPUs.

    Without `address` it starts a local Ray. `workers` defaults to one per GPU, or per four CPUs.
    """

    address: str | None = None
    workers: int | None = None
    _pool: "_Pool | None" = field(default=None, init=False, repr=False, compare=False)
    _keeping: bool = field(default=False, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.workers is not None:
            require_positive("workers", self.workers)

    def __call__(self, encoder: Encoder, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobResult]]:
        if not self._pool or self._pool.encoder is not encoder:
            self._release()
            with on_loopback() if self.address in (None, "local") else nullcontext():
                ray = self._connect()
            workers, threads = self._share(ray, encoder.device.type == "cuda")
            size = workers if self._keeping else min(workers, len(jobs))
            self._pool = _Pool(ray, encoder, size, threads)
        finished = False
        try:
            yield from self._pool.run(jobs)
            finished = True
        finally:
            if not (self._keeping and finished):
                self._release()

    @contextmanager
    def keeping_workers(self) -> Iterator[None]:
        """In this block the actors and their model stay from one call to the next."""
        self._keeping = True
        try:
            yield
        finally:
            self._keeping = False
            self._release()

    def _release(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _connect(self) -> Any:
        try:
            import ray
        except ImportError:
            raise ProbeError("Ray is missing. Install this package with its `ray` extra.") from None
        if not ray.is_initialized():
            _keep_off_standard_output(ray)
            try:
                ray.init(
                    self.address or "local", include_dashboard=False, logging_level=logging.ERROR
                )
            except (ConnectionError, ValueError) as error:
                raise ProbeError(f"Cannot reach Ray at {self.address}: {error}") from None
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


def _keep_off_standard_output(ray: Any) -> None:
    """Ray prints news of the cluster there, at any time, which would land among a parse's trees."""
    printing = ray._private.worker
    if show := getattr(printing, "print_worker_logs", None):
        printing.print_worker_logs = lambda news, _, *rest: show(news, sys.stderr, *rest)


class _Pool:
    """Actors that each run one job at a time.

    An actor gets a job only once it has started. So when a machine is lost and its replacement
    finds no room, the others finish the work.
    """

    def __init__(self, ray: Any, encoder: Encoder, size: int, threads: int) -> None:
        self.ray, self.encoder, self.size, self.threads = ray, encoder, size, threads
        self._recipe = ray.put(encoder.recipe())  # the model travels once to each machine
        on_gpu = encoder.device.type == "cuda"
        self._actor_class = ray.remote(num_cpus=threads, num_gpus=int(on_gpu))(_Worker)
        self._idle: list[Any] = []
        self._awaited: dict[Any, tuple[Any, int | None]] = {}  # actors, and their jobs' numbers
        self._call_roll([self._new_actor() for _ in range(size)])

    @property
    def _is_busy(self) -> bool:
        return any(number is not None for _, number in self._awaited.values())

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobResult]]:
        waiting, deaths = deque(range(len(jobs))), Counter[int | None]()
        lost = (self.ray.exceptions.RayActorError, self.ray.exceptions.ObjectLostError)
        self._hand_out(jobs, waiting)
        while waiting or self._is_busy:
            (answer,), _ = self.ray.wait(list(self._awaited))
            actor, number = self._awaited.pop(answer)
            try:
                result = self.ray.get(answer)
            except lost as error:
                deaths[number] += 1
                self._replace(actor)
                if deaths[number] >= _MOST_TRIES * (self.size if number is None else 1):
                    raise ProbeError(f"Ray's workers keep dying. The last one: {error}") from None
                if number is not None:
                    waiting.appendleft(number)
                continue
            self._idle.append(actor)
            if isinstance(result, ProbeError):
                raise result
            self._hand_out(jobs, waiting)  # first, so that the actor works while the driver does
            if number is not None:
                yield jobs[number], result

    def close(self) -> None:
        for actor in [*self._idle, *(actor for actor, _ in self._awaited.values())]:
            self.ray.kill(actor)

    def _new_actor(self) -> Any:
        return self._actor_class.remote([self._recipe], self.threads)

    def _call_roll(self, actors: list[Any]) -> None:
        """Each counts as idle once it has answered."""
        self._awaited |= {actor.answer.remote(): (actor, None) for actor in actors}

    def _replace(self, dead: Any) -> None:
        """The idle actors are asked again too, since they may have shared its machine."""
        self.ray.kill(dead)
        self._call_roll([*self._idle, self._new_actor()])
        self._idle = []

    def _hand_out(self, jobs: Sequence[Job], waiting: deque[int]) -> None:
        while waiting and self._idle:
            actor, number = self._idle.pop(), waiting.popleft()
            self._awaited[actor.run.remote(jobs[number])] = actor, number


class _Worker:
    def __init__(self, references: list[Any], threads: int) -> None:
        import ray

        torch.set_num_threads(threads)
        with without_hub_kernels():
            (self.recipe,) = ray.get(references)

    @cached_property
    def encoder(self) -> Encoder:
        return self.recipe()

    def answer(self) -> None:
        """Ray runs this only after `__init__`."""

    def run(self, job: Job) -> JobResult | ProbeError:
        """A refusal is returned, since Ray would bury a raised one in its own exceptions."""
        try:
            return run_job(self.encoder, job)
        except ProbeError as refusal:
            return refusal
