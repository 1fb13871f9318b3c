"""Jobs: the sentences that go to the model together, here or on another machine."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch

from ..common.words import Text
from ..errors import ProbeError
from ..methods.passes import Arrays, Passes
from ..models import Encoder, Pieces, Stack
from ..models.encoder import guard_fork
from ..models.pieces import join_windows

_BATCHES_PER_JOB = 8  # a job is what an interrupted run loses, and what one GPU sync covers
_MOST_SENTENCES = 1024  # whose results are held at once


@dataclass(frozen=True)
class Job:
    """Sentences of similar length that all still need the same passes."""

    passes: tuple[Passes, ...]
    sentences: list[list[Pieces]]  # each sentence's windows
    keys: list[Text]
    cost: int


JobResult = list[list[Arrays]]  # [sentence][passes]
Executor = Callable[[Encoder, Sequence[Job]], Iterable[tuple[Job, JobResult]]]


def plan_jobs(
    encoder: Encoder, passes: tuple[Passes, ...], windows: Mapping[Text, list[Pieces]]
) -> Iterator[Job]:
    """In the first passes' order, a few batches' worth to a job."""
    keys: list[Text] = []
    total = 0
    for text in sorted(windows, key=lambda text: passes[0].order(windows[text])):
        cost = sum(each.cost(window) for each in passes for window in windows[text])
        too_costly = total + cost > _BATCHES_PER_JOB * encoder.token_budget
        if keys and (too_costly or len(keys) == _MOST_SENTENCES):
            yield Job(passes, [windows[key] for key in keys], keys, total)
            keys, total = [], 0
        keys.append(text)
        total += cost
    yield Job(passes, [windows[key] for key in keys], keys, total)


def run_job(encoder: Encoder, job: Job) -> JobResult:
    guard_fork()
    stack = Stack([window for sentence in job.sentences for window in sentence])
    results: JobResult = [[] for _ in job.sentences]
    with torch.inference_mode(False), torch.no_grad():
        for passes in job.passes:
            by_window = iter(passes.run(encoder, stack))
            for result, sentence in zip(results, job.sentences, strict=True):
                result.append(_join(passes, sentence, [next(by_window) for _ in sentence]))
    return results


def in_process(encoder: Encoder, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobResult]]:
    for job in jobs:
        yield job, run_job(encoder, job)


def _join(passes: Passes, windows: list[Pieces], parts: list[Arrays]) -> Arrays:
    for window, arrays in zip(windows, parts, strict=True):
        for name, array in arrays.items():
            if name in passes.per_sentence and len(windows) == 1:
                continue
            size, shape = len(window.words), array.shape
            if shape[:1] != (size,) if name in passes.per_word else shape[-2:] != (size, size):
                raise ProbeError(
                    f"{type(passes).__name__} gave {name!r} the shape {shape} for {size} words."
                )
    return {
        name: join_windows(windows, [arrays[name] for arrays in parts], name in passes.per_word)
        for name in parts[0]
    }
