"""Display names, which are made last: as short as still tells things apart."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .wording import short_names


@dataclass(frozen=True)
class Named:
    """A model, a method or a set of sentences. Two are the same thing if their `id` is."""

    id: str
    path: str = field(default="", compare=False)  # or a hub name; only its last parts are shown
    before: str = field(default="", compare=False)
    after: str = field(default="", compare=False)
    # By topic, phrases that may tell it from a namesake, the plainest first.
    facts: Mapping[str, str] = field(default_factory=dict, compare=False)


def digest(*parts: Any) -> str:
    """An `id` for whatever JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def told_apart(things: Iterable[Named], paths: Mapping[str, str] | None = None) -> dict[Named, str]:
    """A different name for each thing. `paths` says how to show paths, by default shortened."""
    distinct = [*dict.fromkeys(things)]
    paths = short_names(thing.path for thing in distinct) if paths is None else paths
    namesakes: dict[str, list[Named]] = {}
    for thing in distinct:
        name = thing.before + paths.get(thing.path, thing.path) + thing.after
        namesakes.setdefault(name, []).append(thing)
    names = {
        thing: name + (f" ({', '.join(facts)})" if facts else "")
        for name, group in namesakes.items()
        for thing, facts in zip(group, _telling_facts(group), strict=True)
    }
    uses = Counter(names.values())
    return {
        thing: f"{number}: " * (uses[names[thing]] > 1) + names[thing]
        for number, thing in enumerate(distinct, start=1)
    }


def _telling_facts(namesakes: list[Named]) -> list[tuple[str, ...]]:
    """For each, its facts on the topics that tell more of them apart than the earlier topics do."""
    told: list[tuple[str, ...]] = [()] * len(namesakes)
    for topic in dict.fromkeys(topic for thing in namesakes for topic in thing.facts):
        more = [
            (*facts, thing.facts[topic]) if topic in thing.facts else facts
            for facts, thing in zip(told, namesakes, strict=True)
        ]
        if len({*more}) > len({*told}):
            told = more
    return told
