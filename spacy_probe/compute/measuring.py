"""Running methods over many sentences: check all first, reuse what is cached, batch the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from ..common.impact import Impact
from ..common.words import Words, visible
from ..errors import ProbeError
from ..methods import Method, Passes
from ..models import Encoder, Pieces, Stack
from ..models.encoder import guard_fork
from ..models.pieces import join_windows
from .cache import Cache, cache_key

_BATCHES_PER_JOB = 8  # a job is what an interrupted run loses, and what one GPU sync covers

Key = tuple[str, ...]  # a sentence's visible words


@dataclass(frozen=True)
class Job:
    """Sentences of one length that all still need the same passes."""

    passes: tuple[Passes, ...]
    sentences: list[list[Pieces]]  # each sentence's windows
    keys: list[Key]
    cost: int


JobResult = list[dict[Passes, np.ndarray]]
Executor = Callable[[Encoder, Sequence[Job]], Iterable[tuple[Job, JobResult]]]


class Measurement(NamedTuple):
    impacts: list[list[Impact]]  # [method][sentence]
    reused: int  # sentences that the cache had whole


def run_job(encoder: Encoder, job: Job) -> JobResult:
    guard_fork()
    windows = [window for sentence in job.sentences for window in sentence]
    stacks = [Stack(list(same)) for _, same in groupby(windows, lambda w: len(w.ids))]
    results: JobResult = [{} for _ in job.sentences]
    with torch.inference_mode(False), torch.no_grad():
        for passes in job.passes:
            values = (value for stack in stacks for value in passes.run(encoder, stack))
            for result, sentence in zip(results, job.sentences, strict=True):
                result[passes] = join_windows(sentence, [next(values) for _ in sentence])
    return results


def in_process(encoder: Encoder, jobs: Sequence[Job]) -> Iterator[tuple[Job, JobResult]]:
    for job in jobs:
        yield job, run_job(encoder, job)


def measure(
    encoder: Encoder,
    methods: Sequence[Method],
    sentences: Sequence[Words],
    *,
    names: Sequence[str] | None = None,
    cache: Cache | None = None,
    progress: bool = False,
    executor: Executor = in_process,
) -> Measurement:
    """Every method's impact matrix for every sentence. Passes that methods share run once.

    Blank words are hidden from the model, and have zero rows and columns. `names` label the
    sentences in error messages.
    """
    places, windows = prepare(encoder, methods, sentences, names)
    wanted = tuple(dict.fromkeys(passes for method in methods for passes in method.passes()))
    impacts: list[dict[int, Impact]] = [{} for _ in methods]
    key = partial(_key, encoder)

    def finish(words: Key, measured: dict[Passes, np.ndarray]) -> None:
        for method, found in zip(methods, impacts, strict=True):
            for index in places[words]:
                found[index] = _impact(method, measured, words, sentences[index])

    reused = 0
    partly: dict[Key, dict[Passes, np.ndarray]] = {}
    pending: dict[tuple[Passes, ...], list[Key]] = defaultdict(list)
    for words, inputs in windows.items():
        stored = {passes: cache.load(key(passes, inputs)) for passes in wanted} if cache else {}
        known = {passes: values for passes, values in stored.items() if values is not None}
        if words and len(known) < len(wanted):
            partly[words] = known
            pending[tuple(passes for passes in wanted if passes not in known)].append(words)
        else:
            finish(words, known)
            reused += len(places[words]) if known else 0

    jobs = [job for item in pending.items() for job in _jobs(encoder, *item, windows)]
    with tqdm(
        total=sum(job.cost for job in jobs),
        disable=not (progress and jobs),
        desc=f"{len(partly)} sentences to measure, {reused} reused",
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
        smoothing=0.05,
    ) as bar:
        for job, results in executor(encoder, jobs) if jobs else ():
            for words, result in zip(job.keys, results, strict=True):
                if cache:
                    for passes, values in result.items():
                        cache.store(key(passes, windows[words]), values)
                finish(words, partly.pop(words) | result)
            bar.update(job.cost)
    return Measurement([[found[i] for i in range(len(sentences))] for found in impacts], reused)


def prepare(
    encoder: Encoder,
    methods: Sequence[Method],
    sentences: Sequence[Words],
    names: Sequence[str] | None,
) -> tuple[dict[Key, list[int]], dict[Key, list[Pieces]]]:
    """Check everything, and give each distinct sentence's places in the corpus and its windows."""
    for method in methods:
        method.check(encoder)
    places: dict[Key, list[int]] = defaultdict(list)
    for index, words in enumerate(sentences):
        places[tuple(words[position] for position in visible(words))].append(index)
    return places, {
        words: _split(encoder, methods, words, names[at[0]] if names else None)
        for words, at in places.items()
    }


def _split(
    encoder: Encoder, methods: Sequence[Method], words: Words, name: str | None
) -> list[Pieces]:
    try:
        for method in methods:
            method.check_length(len(words))
        return encoder.split(words)
    except ProbeError as error:
        label = f"{name} " if name else ""
        opening = " ".join(words[:6])[:60]
        raise ProbeError(f"Cannot parse sentence {label}({opening!r}...): {error}") from None


def _key(encoder: Encoder, passes: Passes, windows: list[Pieces]) -> str:
    inputs = [(w.words, w.ids.tolist(), w.owners.tolist(), w.first) for w in windows]
    return cache_key(encoder.checkpoint.fingerprint, encoder.precision, passes.identity(), inputs)


def _jobs(
    encoder: Encoder,
    passes: tuple[Passes, ...],
    keys: list[Key],
    windows: dict[Key, list[Pieces]],
) -> Iterator[Job]:
    """Short sentences first, those of equal length together up to a few batches' worth."""

    def length(words: Key) -> int:
        return sum(len(window.ids) for window in windows[words])

    for _, same in groupby(sorted(keys, key=length), length):
        group = list(same)
        costs = [sum(p.cost(w) for p in passes for w in windows[words]) for words in group]
        size = max(1, _BATCHES_PER_JOB * encoder.token_budget // max(costs))
        for first in range(0, len(group), size):
            some = group[first : first + size]
            yield Job(passes, [windows[w] for w in some], some, sum(costs[first : first + size]))


def _impact(
    method: Method, measured: dict[Passes, np.ndarray], seen: Words, words: Words
) -> Impact:
    """The method's matrix over the words it has seen, spread out over all words."""
    matrix = np.zeros((len(words), len(words)), np.float32)
    if len(seen) < 2:
        return Impact(matrix)
    values = method.matrix(measured, seen)
    if values.shape != (len(seen), len(seen)):
        raise ProbeError(f"{method} gave a matrix of shape {values.shape} for {len(seen)} words.")
    positions = visible(words)
    matrix[np.ix_(positions, positions)] = values
    np.fill_diagonal(matrix, 0)
    if not np.isfinite(matrix).all():
        raise ProbeError(f"{method} gave values that are not finite for {' '.join(seen)[:60]!r}.")
    on_start = method.start_impact(measured, seen)
    if on_start is None:
        return Impact(matrix)
    start = np.zeros(len(words), np.float32)
    start[positions] = on_start
    return Impact(matrix, start)
