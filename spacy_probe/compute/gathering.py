"""Gathering a corpus's arrays: from the cache where it has them, and from jobs for the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tqdm.auto import tqdm

from ..common.words import Text
from ..methods.identity import is_built_in
from ..methods.passes import Arrays, Catalogue, Measured, Passes
from ..models import Encoder, Pieces
from ..models.families import family_of
from ..models.lending import hooks_of
from .cache import Cache, cache_key
from .jobs import Executor, plan_jobs


class Prepared(NamedTuple):
    """The distinct sentences, without their blank words."""

    places: dict[Text, list[int]]  # where each occurs
    windows: dict[Text, list[Pieces]]


Gathered = Iterator[tuple[Text, Measured, bool]]


def gather(
    encoder: Encoder,
    wanted: Iterable[Passes],
    prepared: Prepared,
    cache: Cache | None,
    progress: bool,
    executor: Executor,
) -> Gathered:
    """Each sentence's arrays, and whether the cache had them all."""
    encoder.checkpoint.may_have_changed()  # so that the passes go by any edits
    catalogue = Catalogue(wanted)
    store = _Store(encoder, catalogue.passes, cache)
    pending: dict[tuple[int, ...], dict[Text, list[Pieces]]] = defaultdict(dict)
    partly: dict[Text, dict[int, Arrays]] = {}
    reused = 0
    for text, windows in prepared.windows.items():
        known = store.load(windows) if text else {}
        lacking = tuple(number for number in range(len(catalogue.passes)) if number not in known)
        if text and lacking:
            pending[lacking][text], partly[text] = windows, known
        else:
            reused += bool(known) * len(prepared.places[text])
            yield text, Measured(catalogue, known), bool(known)

    jobs = [
        job
        for lacking, sentences in pending.items()
        for job in plan_jobs(encoder, tuple(catalogue.passes[n] for n in lacking), sentences)
    ]
    with tqdm(
        total=sum(job.cost for job in jobs),
        disable=not (progress and jobs),
        desc=f"{len(partly)} sentences to measure, {reused} reused",
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
        smoothing=0.05,
    ) as bar:
        for job, results in executor(encoder, jobs) if jobs else ():
            store.review()
            numbers = [catalogue.number(passes) for passes in job.passes]
            for text, windows, result in zip(job.keys, job.sentences, results, strict=True):
                fresh = dict(zip(numbers, result, strict=True))
                store.save(windows, fresh)
                yield text, Measured(catalogue, partly.pop(text) | fresh), False
            bar.update(job.cost)


def is_costly(passes: Passes, windows: list[Pieces]) -> bool:
    """Whether it takes more than one pass of the model to make this sentence's arrays."""
    return any(passes.cost(window) > len(window.ids) for window in windows)


def may_be_cached(encoder: Encoder, passes: Passes) -> bool:
    """Nothing that users' code has a hand in is cached, but for passes that ask for it."""
    checkpoint = encoder.checkpoint
    family = family_of(checkpoint.outline.model_type)
    if not passes.cached or (family and not is_built_in(family)):
        return False
    if not checkpoint.may_have_changed():
        return True
    return not is_built_in(type(passes)) and not hooks_of(checkpoint.model.modules())


class _Store:
    """The cache, by sentence and by the number of the passes."""

    def __init__(self, encoder: Encoder, passes: Sequence[Passes], cache: Cache | None) -> None:
        self.encoder, self.passes, self.cache = encoder, passes, cache
        self.identities = {
            number: each.identity()
            for number, each in enumerate(passes)
            if cache and may_be_cached(encoder, each)
        }
        self.model = (encoder.checkpoint.fingerprint, encoder.precision) if self.identities else ()

    def review(self) -> None:
        """After a job, in which a user's method may have taken the model."""
        for number in list(self.identities):
            if not may_be_cached(self.encoder, self.passes[number]):
                del self.identities[number]

    def load(self, windows: list[Pieces]) -> dict[int, Arrays]:
        found = {}
        for number, key in self._keys(windows).items():
            passes = self.passes[number]
            stored = self.cache and self.cache.load(key, is_costly(passes, windows))
            if stored and passes.suffices(stored, self.encoder):
                found[number] = stored
        return found

    def save(self, windows: list[Pieces], results: dict[int, Arrays]) -> None:
        for number, key in self._keys(windows).items():
            if self.cache and number in results:
                self.cache.store(key, results[number], is_costly(self.passes[number], windows))

    def _keys(self, windows: list[Pieces]) -> dict[int, str]:
        if not self.identities:
            return {}
        inputs = [(w.words, w.ids.tolist(), w.owners.tolist(), w.first) for w in windows]
        return {n: cache_key(*self.model, each, inputs) for n, each in self.identities.items()}
