"""Running several probes on the same sentences, so that those of one model share its passes."""

import json
from collections.abc import Hashable, Iterator, Sequence

from ..common.words import Text, Words
from ..compute.measuring import prepare
from .base import Parsed, Probe


def check_together(
    probes: Sequence[Probe], texts: Sequence[Words], names: Sequence[str] | None = None
) -> None:
    """Raise what `parse_together` would raise before its first pass."""
    for group in _groups(probes):
        prepare(group[0].encoder, [probe.method for probe in group], [*map(Text.of, texts)], names)


def parse_together(
    probes: Sequence[Probe],
    texts: Sequence[Words],
    names: Sequence[str] | None = None,
    gold_roots: Sequence[int | None] | None = None,
) -> list[Parsed]:
    """Each probe's results. Each model loads once.

    Only a decoder that declares `reads_gold` is shown the `gold_roots`.
    """
    written = [*map(Text.of, texts)]
    results: dict[Probe, Parsed] = {}
    for group in _groups(probes):
        parsed = group[0].parse_group(group, written, names, gold_roots)
        results.update(zip(group, parsed, strict=True))
    return [results[probe] for probe in probes]


def _groups(probes: Sequence[Probe]) -> Iterator[list[Probe]]:
    """The probes that can share passes. All groups of a model follow one another."""
    models: dict[str, dict[Hashable, list[Probe]]] = {}
    for probe in probes:
        model = [probe.settings.model, probe.settings.precision]
        groups = models.setdefault(json.dumps(model, sort_keys=True, default=str), {})
        groups.setdefault(probe.group, []).append(probe)
    return (group for groups in models.values() for group in groups.values())
