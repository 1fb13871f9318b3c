"""What a probe and its controls make of each stimulus's arc."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...common.parse import Parse
from ...decoders import arc_probabilities
from ...probe import Probe, parse_together
from ...treebank.stimuli import Stimulus

DISTANCE = "distance"


def controls_of(probe: Probe) -> dict[str, Probe]:
    """A nearer word is a likelier head under any decoder, so distance is always among them."""
    distance = probe.but(method=DISTANCE)
    own = probe.controls().items()
    return {DISTANCE: distance} | {
        name: one for name, one in own if one.settings.method != distance.settings.method
    }


def measure_arcs(probes: Sequence[Probe], stimuli: Sequence[Stimulus]) -> list[pd.DataFrame]:
    """For each probe, a row per stimulus. That of one without a target is empty."""
    with_arc = {row: one for row, one in enumerate(stimuli) if one.target}
    given = [*with_arc.values()]
    parsed = parse_together(probes, [one.text for one in given], [one.place for one in given])
    frames = []
    for probe, result in zip(probes, parsed, strict=True):
        rows = [_row(probe, *pair) for pair in zip(given, result.sentences, strict=True)]
        frame = pd.DataFrame(rows, [*with_arc]).reindex(range(len(stimuli)))
        frames.append(frame.astype({"head_id": "Int64"}))
    return frames


def _row(probe: Probe, stimulus: Stimulus, induced: Parse) -> dict[str, Any]:
    assert stimulus.target and induced.impact
    marginals = arc_probabilities(probe.settings.decoder, induced.impact, stimulus.text)
    target = stimulus.target - 1

    def as_head(word: int | None) -> float:
        return np.nan if word is None else marginals[target, word - 1 if word else target]

    def linked(word: int | None) -> float:
        if not word:
            return as_head(word)
        forth, back = as_head(word), marginals[word - 1, target]
        both = 0 if probe.settings.decoder.is_acyclic else forth * back
        return forth + back - both

    head = int(induced.heads[target])
    return {
        "head_id": head,
        "head": stimulus.form(head),
        "head_probability": as_head(head),
        "correct": head == stimulus.expected,
        "linked": head == stimulus.expected
        or bool(stimulus.expected and induced.heads[stimulus.expected - 1] == stimulus.target),
        "expected_probability": as_head(stimulus.expected),
        "distractor_probability": as_head(stimulus.distractor),
        "expected_link_probability": linked(stimulus.expected),
        "distractor_link_probability": linked(stimulus.distractor),
    }
