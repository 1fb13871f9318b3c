"""Running methods over many sentences: check all first, reuse what is cached, batch the rest."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.impact import Impact
from ..common.words import Text, Words, visible
from ..errors import ProbeError
from ..methods import Method
from ..methods.passes import Measured, Passes
from ..models import Encoder, Pieces
from .cache import Cache
from .gathering import Gathered, Prepared, gather
from .jobs import Executor, Job, JobResult, in_process, run_job

__all__ = ["Executor", "Job", "JobResult", "in_process", "measure", "run_job"]


class Measurement(NamedTuple):
    impacts: list[list[Impact]]  # [method][sentence]
    reused: int  # sentences that the cache had whole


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
    methods = [method.resolved(encoder) for method in methods]
    prepared = prepare(encoder, methods, sentences, names)
    gathered = gather(encoder, passes_of(methods), prepared, cache, progress, executor)
    return impacts_from(gathered, methods, sentences, prepared)


def passes_of(methods: Sequence[Method]) -> list[Passes]:
    return [passes for method in methods for passes in method.passes()]


def impacts_from(
    gathered: Gathered, methods: Sequence[Method], sentences: Sequence[Words], prepared: Prepared
) -> Measurement:
    impacts: list[dict[int, Impact]] = [{} for _ in methods]
    reused = 0
    for text, measured, was_cached in gathered:
        reused += was_cached * len(prepared.places[text])
        for method, found in zip(methods, impacts, strict=True):
            for index in prepared.places[text]:
                found[index] = _impact(method, measured, text, sentences[index])
    return Measurement([[found[i] for i in range(len(sentences))] for found in impacts], reused)


def prepare(
    encoder: Encoder,
    methods: Sequence[Method],
    sentences: Sequence[Words],
    names: Sequence[str] | None,
) -> Prepared:
    """Check the methods and every sentence, before any work is done."""
    for method in methods:
        method.check(encoder)
    places: dict[Text, list[int]] = defaultdict(list)
    for index, words in enumerate(sentences):
        places[_shown(Text.of(words))].append(index)
    windows = {
        text: _split(encoder, methods, text, names[at[0]] if names else None)
        for text, at in places.items()
    }
    return Prepared(places, windows)


def _shown(text: Text) -> Text:
    """The visible words. Whitespace among the blank ones between two of them becomes a space."""
    kept = visible(text)
    if len(kept) == len(text):
        return text
    spaces = [
        any(text.spaces[at:following]) or any(map(str.isspace, "".join(text[at + 1 : following])))
        for at, following in zip(kept, [*kept[1:], len(text)], strict=False)
    ]
    return Text(tuple(text[at] for at in kept), tuple(spaces))


def _split(
    encoder: Encoder, methods: Sequence[Method], text: Text, name: str | None
) -> list[Pieces]:
    try:
        for method in methods:
            method.check_length(len(text))
        return encoder.split(text)
    except ProbeError as error:
        label = f"{name} " if name else ""
        opening = " ".join(text[:6])[:60]
        raise ProbeError(f"Cannot parse sentence {label}({opening!r}...): {error}") from None


def _impact(method: Method, measured: Measured, seen: Text, words: Words) -> Impact:
    """The method's matrix over the words it has seen, spread out over all words."""
    matrix = np.zeros((len(words), len(words)), np.float32)
    if len(seen) < 2:
        return Impact(matrix)
    values = method.matrix(measured, seen)
    if values.shape != (len(seen), len(seen)):
        raise ProbeError(f"{method} gave a matrix of shape {values.shape} for {len(seen)} words.")
    positions = np.arange(len(words)) if len(seen) == len(words) else np.array(visible(words))
    matrix[positions[:, None], positions] = values
    np.fill_diagonal(matrix, 0)
    if not np.isfinite(matrix).all():
        raise ProbeError(f"{method} gave values that are not finite for {' '.join(seen)[:60]!r}.")
    on_start = method.start_impact(measured, seen)
    if on_start is None:
        return Impact(matrix)
    start = np.zeros(len(words), np.float32)
    start[positions] = on_start
    return Impact(matrix, start)
