"""`stimuli`: which head do models choose in a linguist's own sentences, and how surely?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...common.files import StrPath
from ...compute.runner import Runner
from ...config.supervision import supervision_of
from ...errors import require_choice
from ...probe import Probe
from ...report.charts import Chart
from ...treebank.stimuli import Layout, Stimulus, Table, read_stimuli
from ...treebank.stimuli.table import Names
from ..surprisal import COLUMNS, word_surprisals
from . import study
from .arcs import controls_of, measure_arcs
from .figures import condition_figure
from .intervals import Scale
from .methods import stimuli_methods
from .results import Results, results_kind
from .summary import (
    YES_OR_NO,
    Measure,
    Values,
    contrast_conditions,
    differences,
    item_means,
    paired_contrasts,
    summarise,
)
from .systems import Scored, name_systems, supervision_record
from .wording import HEADINGS, condition_table, contrast_table
from .words import first_words, named_words

_PREFERENCES = {"preference": "probability", "link_preference": "link_probability"}
_IN_TABLES = [name for name in HEADINGS if name != "linked" and name not in _PREFERENCES]
_DRAWN = ("expected_probability", "expected_link_probability", "surprisal")


@dataclass(frozen=True, repr=False)
class StimuliResults(Results):
    controls: pd.DataFrame  # as `items`, for the controls

    kind = results_kind("stimuli")
    version: ClassVar[int] = 2

    @property
    def table(self) -> pd.DataFrame:
        return condition_table(self.summary, {name: HEADINGS[name] for name in _IN_TABLES})

    @property
    def figure(self) -> Chart:
        return self.draw()

    def draw(self, measures: Sequence[str] = (), controls: Sequence[str] | None = None) -> Chart:
        """The figure, with other measures or other controls than the usual."""
        summary, known = self.summary, [*dict.fromkeys(self.summary["measure"])]
        available = [*dict.fromkeys(summary.loc[summary["kind"] == "control", "model"])]
        controls = available[:1] if controls is None else controls
        for name in measures:
            require_choice("measure", name, known)
        for name in controls:
            require_choice("control", name, available)
        panels = {name: HEADINGS[name] for name in measures or _DRAWN if name in known}
        shown = summary[(summary["kind"] == "model") | summary["model"].isin(controls)]
        caption = f"Means with 95% intervals over items. {self.caption}"
        paired = not self.contrasts.empty
        return condition_figure(shown, self.record["conditions"], panels, caption, paired)

    def sections(self) -> dict[str, pd.DataFrame]:
        measures = {name: HEADINGS[name] for name in ("expected_probability", "surprisal")}
        units = "in percent or bits, with 95% intervals over items"
        return {
            f"Means, {units}:": self.table,
            "Contrasts:": contrast_table(self.contrasts, measures),
        }

    def methods(self) -> dict[str, str]:
        return stimuli_methods(self.record, set(self.summary["measure"]))

    @classmethod
    def migrated(cls, record: dict[str, Any], summary: pd.DataFrame) -> dict[str, Any]:
        """Version 1 had one factor, and stated no supervision."""
        if record["format_version"] > 1:
            return record
        probes = {name: supervision_of(probe) for name, probe in record["probes"].items()}
        note = "These intervals are bootstraps, which are too narrow for a few items. Run it again."
        return record | {
            "format_version": cls.version,
            "factors": ["condition"],
            "conditions": {name: [name] for name in summary["condition"]},
            "notes": [note],
            "supervision": supervision_record(probes),
            "probes": {
                name: probe | {"supervision": probes[name].to_json()}
                for name, probe in record["probes"].items()
            },
        }


def stimuli(
    table: StrPath | pd.DataFrame,
    output: StrPath | None = None,
    *,
    model: Any = None,
    lang: str | None = None,
    words: str | None = None,
    columns: Mapping[str, Names] | None = None,
    only: Mapping[str, Any] | None = None,
    by: Names = (),
    contrasts: Sequence[Sequence[str]] = (),
    sheet: str | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    runner: Runner | None = None,
    **options: Any,
) -> StimuliResults:
    """Run one model, or a list of them, on a table of stimuli. `options` are those of `evaluate`.

    `table` is a file, a folder, a DataFrame, or the name of a shipped set. `columns` maps roles to
    its columns, `only` keeps some rows, `by` names the factors, and `contrasts` are planned pairs
    of conditions; see docs/stimuli.md.
    """
    lang = study.table_language(table, lang)
    layout = Layout(columns or {}, only or {}, by, sheet, encoding)
    rows, given = read_stimuli(table, layout, lang, words)
    pairs = paired_contrasts(rows.design, contrasts)
    StimuliResults.check(output, study.input_files(rows, options))
    probes = study.open_probes(model, lang, cache, runner, options)
    for probe in probes:
        probe.require_no_gold_root()
    probes[0].runner.say(first_words(given))

    # One after the other, so that each model loads once.
    systems = name_systems([_measure(probe, given, rows, lang) for probe in probes])
    values = {one.name: _values(rows, one) for one in systems}
    for one in systems:
        for control in one.controls:
            gain = {"model": f"{one.name} minus {control.name}", "kind": "gain"}
            values[gain["model"]] = differences(values[one.name], values[control.name], **gain)
    all_values = [each for own in values.values() for each in own]
    found = named_words(given)
    parts = [study.labelled(found.join(one.rows), model=one.name) for one in systems]
    everything, count = study.beside_input(rows, parts), len(probes) * len(given)
    return StimuliResults(
        record=study.record(StimuliResults, rows, lang, systems, words=words or "auto"),
        items=everything[:count],
        controls=everything[count:].drop(columns=COLUMNS, errors="ignore").reset_index(drop=True),
        summary=summarise(all_values),
        contrasts=contrast_conditions(all_values, pairs),
    ).saved(output)


def _measure(probe: Probe, given: Sequence[Stimulus], table: Table, lang: str) -> Scored:
    texts = [one.text for one in given]
    if not any(one.target for one in given):
        return Scored.of_model(probe, _critical_surprisal(probe, given))
    controls = controls_of(probe)
    own, *others = measure_arcs([probe, *controls.values()], given)
    if any(one.critical for one in given):
        if probe.encoder.checkpoint.has_lm_head:
            own = own.join(_critical_surprisal(probe, given))
        else:
            name = probe.encoder.checkpoint.name
            table.design.notes.append(f"{name} has no language-model head, and so no surprisal.")
    beside = [
        Scored.of_probe(control, rows, texts, lang).as_control(name, control)
        for (name, control), rows in zip(controls.items(), others, strict=True)
    ]
    return replace(Scored.of_probe(probe, own, texts, lang), controls=tuple(beside))


def _critical_surprisal(probe: Probe, given: Sequence[Stimulus]) -> pd.DataFrame:
    asked = {row: one for row, one in enumerate(given) if one.critical}
    texts, places = zip(*((one.text, one.place) for one in asked.values()), strict=True)
    values = np.full((len(given), len(COLUMNS)), np.nan)
    for (row, one), found in zip(asked.items(), word_surprisals(probe, texts, places), strict=True):
        values[row] = found[(one.critical or 0) - 1]
    return pd.DataFrame(values, columns=COLUMNS)


def _values(table: Table, system: Scored) -> list[Values]:
    rows, measures = system.rows.copy(), {}
    if "head" in rows:
        is_sure = bool(rows["head_probability"].median() > 0.5)  # of one head, as a rule
        share = Measure(Scale.SHARE, decisive=is_sure)
        for answer, probability in (("correct", "probability"), ("linked", "link_probability")):
            measures[answer] = YES_OR_NO
            measures |= {f"{role}_{probability}": share for role in ("expected", "distractor")}
        for name, probability in _PREFERENCES.items():
            rows[name] = rows[f"expected_{probability}"] - rows[f"distractor_{probability}"]
            measures[name] = share._replace(scale=Scale.DIFFERENCE, tested=True)
    measures["surprisal"] = Measure(Scale.BITS)
    return item_means(table.design, rows, measures, model=system.name, kind=system.kind)
