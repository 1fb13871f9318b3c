"""Which head do models choose in a linguist's own sentences, and how surely?"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..common.files import StrPath
from ..common.parse import Parse
from ..common.results import check_results, json_kind, write_results
from ..compute.runner import Runner
from ..config.labels import gold_note
from ..decoders import arc_probabilities
from ..errors import ProbeError
from ..evaluation.storage import to_json
from ..evaluation.tables import format_table
from ..probe import Probe, parse_together
from ..report.charts import Chart
from ..treebank.stimuli import Stimulus, read_stimuli, shipped_sets, stimuli_path, stimuli_sheet
from ..treebank.stimuli_sheet import Sheet, column_key
from .stimuli_output import condition_figure, condition_table
from .stimuli_summary import System, contrast_conditions, summarise

FORMAT_VERSION = 1
DISTANCE = "distance"
STIMULI = json_kind("results for stimuli", "stimuli.json", "format_version", "stimuli", "probes")
FILES = (
    *("items.csv", "controls.csv", "summary.csv", "contrasts.csv"),
    *("table.md", "table.tex", "figure.pdf", "figure.svg"),
)


@dataclass(frozen=True)
class StimuliResults:
    items: pd.DataFrame  # a row per stimulus and model
    controls: pd.DataFrame  # the same for the controls
    summary: pd.DataFrame  # a row per system, condition and measure
    contrasts: pd.DataFrame  # a row per system, pair of conditions and measure
    record: dict[str, Any]

    @property
    def table(self) -> pd.DataFrame:
        """The summary for reading: percentages with intervals."""
        return condition_table(self.summary)

    @property
    def figure(self) -> Chart:
        return condition_figure(self.summary)

    def save(self, folder: StrPath) -> None:
        frames = ("items", "controls", "summary", "contrasts")
        files: dict[str, str | bytes] = {
            STIMULI.marker: to_json(self.record),
            **{f"{name}.csv": format_table(getattr(self, name), "csv") for name in frames},
            **{f"table.{format}": format_table(self.table, format) for format in ("md", "tex")},
            "figure.pdf": self.figure.pdf(),
            "figure.svg": self.figure.svg(),
        }
        write_results(folder, STIMULI, files, [self.record["stimuli"]["path"]])


def stimuli(
    table: StrPath | pd.DataFrame,
    output: StrPath | None = None,
    *,
    model: Any = None,
    lang: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    runner: Runner | None = None,
    **options: Any,
) -> StimuliResults:
    """Run one model, or a list of them, on a table of stimuli. `options` are those of `evaluate`.

    `table` is a CSV, TSV or xlsx file, a DataFrame, or the name of a shipped set.
    """
    path = None if isinstance(table, pd.DataFrame) else stimuli_path(table)
    lang = lang or ("en" if path in shipped_sets().values() else "xx")
    rows = stimuli_sheet(table, sheet, encoding)
    given = read_stimuli(rows, lang)
    if output is not None:
        check_results(output, STIMULI, FILES, [path, options.get("config")])
    if runner and cache:
        raise ProbeError(
            "Give the cache to the Runner, as in Runner(cache=...), or give no Runner."
        )
    runner = runner or Runner(cache=cache)
    models = model if isinstance(model, list | tuple) else [model]
    probes = [Probe.of(lang, runner, model=one, **options) for one in models or [None]]
    for probe in probes:
        probe.require_no_gold_root()

    labels, records, measured = [], [], []
    for probe in probes:  # one after the other, so that each model loads once
        measured.append(_measure(probe, given))
        labels.append(probe.label)
        records.append(probe.describe())
    if len(set(labels)) < len(labels):
        labels = [f"{number}: {label}" for number, label in enumerate(labels, start=1)]
    systems = _systems(dict(zip(labels, measured, strict=True)))
    checksum = path and hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
    results = StimuliResults(
        items=_beside_input(rows, [system for system in systems if system.kind == "model"]),
        controls=_beside_input(rows, [system for system in systems if system.kind == "control"]),
        summary=summarise(given, systems),
        contrasts=contrast_conditions(given, systems),
        record={
            "format_version": FORMAT_VERSION,
            "stimuli": {"path": path and str(path), "md5": checksum, "lang": lang},
            "probes": dict(zip(labels, records, strict=True)),
        },
    )
    if output is not None:
        results.save(output)
    return results


Measured = tuple[pd.DataFrame, dict[str, pd.DataFrame]]


def _measure(probe: Probe, given: Sequence[Stimulus]) -> Measured:
    """A row per stimulus for the probe, and the same for each of its controls by name."""
    distance = probe.but(method="distance")
    controls = {DISTANCE: distance} | {
        name + gold_note(False, control.fitted_to_gold): control
        for name, control in probe.controls().items()
        if control.settings.method != distance.settings.method
    }
    probes = [probe, *controls.values()]
    parsed = parse_together(probes, [one.text for one in given], [one.place for one in given])
    own, *others = (
        pd.DataFrame([_row(one, *pair) for pair in zip(given, result.sentences, strict=True)])
        for one, result in zip(probes, parsed, strict=True)
    )
    return own, dict(zip(controls, others, strict=True))


def _row(probe: Probe, stimulus: Stimulus, induced: Parse) -> dict[str, Any]:
    marginals = arc_probabilities(probe.settings.decoder, induced.impact, stimulus.text)
    forms, target = ["root", *stimulus.text.words], stimulus.target - 1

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
        "target_id": stimulus.target,
        "expected_id": stimulus.expected,
        "distractor_id": stimulus.distractor,
        "head_id": head,
        "head": forms[head],
        "head_probability": as_head(head),
        "correct": head == stimulus.expected,
        "linked": head == stimulus.expected
        or bool(stimulus.expected and induced.heads[stimulus.expected - 1] == stimulus.target),
        "expected_probability": as_head(stimulus.expected),
        "distractor_probability": as_head(stimulus.distractor),
        "expected_link_probability": linked(stimulus.expected),
        "distractor_link_probability": linked(stimulus.distractor),
    }


def _systems(measured: Mapping[str, Measured]) -> list[System]:
    """The models, then the controls. A control that is the same for every model stands once."""
    models, controls = [], {}
    for label, (own, others) in measured.items():
        names = []
        for name, frame in others.items():
            shared = all(frame.equals(theirs.get(name)) for _, theirs in measured.values())
            names.append(name if shared else f"{name} ({label})")
            controls[names[-1]] = System(names[-1], "control", frame)
        models.append(System(label, "model", own, tuple(names)))
    return [*models, *controls.values()]


def _beside_input(sheet: Sheet, systems: Sequence[System]) -> pd.DataFrame:
    """The user's columns, then ours. One of theirs that has a taken name gets `_input` added."""
    taken, names = {"model", *systems[0].rows.columns}, []
    for name in sheet.columns:
        while column_key(name) in taken:
            name += "_input"
        taken.add(column_key(name))
        names.append(name)
    theirs = pd.DataFrame([*sheet.rows.values()], columns=names)
    parts = [theirs.assign(model=system.name).join(system.rows) for system in systems]
    return pd.concat(parts, ignore_index=True).astype({"distractor_id": "Int64"})
