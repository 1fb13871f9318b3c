"""Gathering a corpus's arrays: from the cache where it has them, and from jobs for the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tqdm.auto import tqdm

from ..common.words import Text
from ..methods.passes import Arrays, Catalogue, Measured, Passes
from ..models import Encoder, Pieces
from .cache import Cache, cache_key
from .jobs import Executor, plan_jobs


class Corpus(NamedTuple):
    """The distinct sentences, without their blank words."""

    places: dict[Text, list[int]]  # where each occurs
    windows: dict[Text, list[Pieces]]


def gather(
    encoder: Encoder,
    wanted: Iterable[Passes],
    corpus: Corpus,
    cache: Cache | None,
    progress: bool,
    executor: Executor,
) -> Iterator[tuple[Text, Measured, bool]]:
    """Each sentence's arrays, and whether the cache had them all."""
    catalogue = Catalogue(wanted)
    store = _Store(encoder, catalogue.passes, cache)
    pending: dict[tuple[int, ...], dict[Text, list[Pieces]]] = defaultdict(dict)
    partly: dict[Text, dict[int, Arrays]] = {}
    reused = 0
    for text, windows in corpus.windows.items():
        known = store.load(windows) if text else {}
        lacking = tuple(number for number in range(len(catalogue.passes)) if number not in known)
        if text and lacking:
            pending[lacking][text], partly[text] = windows, known
        else:
            reused += bool(known) * len(corpus.places[text])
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
            numbers = [catalogue.number(passes) for passes in job.passes]
            for text, windows, result in zip(job.keys, job.sentences, results, strict=True):
                fresh = dict(zip(numbers, result, strict=True))
                store.save(windows, fresh)
                yield text, Measured(catalogue, partly.pop(text) | fresh), False
            bar.update(job.cost)


class _Store:
    """The cache, by sentence and by the number of the passes."""

    def __init__(self, encoder: Encoder, passes: Sequence[Passes], cache: Cache | None) -> None:
        self.encoder, self.passes, self.cache = encoder, passes, cache
        self.identities = {
            n: each.identity() for n, each in enumerate(passes) if cache and each.cached
        }

    def load(self, windows: list[Pieces]) -> dict[int, Arrays]:
        found = {}
        for number, key in self._keys(windows).items():
            stored = self.cache and self.cache.load(key)
            if stored and (arrays := self.passes[number].restore(stored, self.encoder)):
                found[number] = arrays
        return found

    def save(self, windows: list[Pieces], results: dict[int, Arrays]) -> None:
        for number, key in self._keys(windows).items():
            if self.cache and number in results:
                self.cache.store(key, results[number])

    def _keys(self, windows: list[Pieces]) -> dict[int, str]:
        if not self.identities:
            return {}
        model = (self.encoder.checkpoint.fingerprint, self.encoder.precision)
        inputs = [(w.words, w.ids.tolist(), w.owners.tolist(), w.first) for w in windows]
        return {n: cache_key(*model, identity, inputs) for n, identity in self.identities.items()}
