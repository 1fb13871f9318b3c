"""Timing and memory measurement that the benchmarks share."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import conllu

from spacy_probe.common.words import Text

T = TypeVar("T")


def sentences_of(treebank: str | Path) -> list[Text]:
    """The product's own reader needs spaCy, which a GPU machine may lack."""
    texts = []
    for block in conllu.parse(Path(treebank).read_text(encoding="utf-8")):
        words = [token for token in block if isinstance(token["id"], int)]
        spaces = [(word["misc"] or {}).get("SpaceAfter") != "No" for word in words]
        texts.append(Text.of([word["form"] for word in words], spaces))
    return texts


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_gigabytes() -> float:
    """The most memory that this process, or a finished child of it, has held."""
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(usage.ru_maxrss for usage in peaks) / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Run in a process of its own, so that its peak memory is its own."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "spacy", "spacy_transformers", "captum.attr"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()
