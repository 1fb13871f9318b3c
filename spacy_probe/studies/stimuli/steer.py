"""`steer`: does a model use the arc that a probe reads in it?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...common.files import StrPath
from ...compute.runner import Runner
from ...errors import ProbeError
from ...methods.base import require_lm_head
from ...methods.pushing import KINDS, SIZE
from ...methods.steering import Steering, Trial
from ...probe import Probe
from ...report.charts import Chart
from ...treebank.stimuli import Layout, Stimulus, Table, read_stimuli
from ...treebank.stimuli.table import Names
from . import study
from .figures import steering_figure
from .intervals import Scale
from .layers import Train, Training, weights_of
from .methods import steering_methods
from .results import Results, results_kind
from .summary import (
    YES_OR_NO,
    Measure,
    contrast_conditions,
    differences,
    item_means,
    paired_contrasts,
    summarise,
    with_holm,
)
from .systems import Scored, name_systems
from .trials import trial_of
from .wording import contrast_table, steering_table
from .words import first_words, named_words

MAX_WORDS = 10_000  # that each layer's probe is fitted to
_MEASURES = {
    "effect": Measure(Scale.BITS, tested=True),
    **dict.fromkeys(("on_distractor", "reading_changed"), YES_OR_NO),
}
_UNUSED = ("method", "decoder", "protocol", "fitted")  # the probes are fitted to `train`


@dataclass(frozen=True, repr=False)
class SteeringResults(Results):
    tests: pd.DataFrame  # the steered push minus each control, by layer and condition
    probes: pd.DataFrame  # each layer's probe's accuracy, beside a control and a baseline

    kind = results_kind("steer")

    @property
    def table(self) -> pd.DataFrame:
        return steering_table(self.summary, self.tests, self.probes)

    @property
    def figure(self) -> Chart:
        caption = (
            "The effect is the change in the log odds of the critical word over the foil, with 95%"
            f" intervals over items. {self.caption}"
        )
        return steering_figure(self.summary, self.probes, caption)

    def sections(self) -> dict[str, pd.DataFrame]:
        title = (
            "The change in the log odds of the critical word over the foil, in bits, with 95%"
            " intervals over items.\nEach p is for the steered push against that control, by Holm:"
        )
        steered = self.contrasts[self.contrasts["kind"] == KINDS[0]]
        steered = steered.assign(model=steered["model"] + ", layer " + steered["layer"].map(str))
        return {title: self.table, "Contrasts:": contrast_table(steered, {"effect": "effect"})}

    def methods(self) -> dict[str, str]:
        return steering_methods(self.record)


def steer(
    table: StrPath | pd.DataFrame,
    output: StrPath | None = None,
    *,
    train: Train,
    gold: bool = False,
    layers: Sequence[int] | None = None,
    foil: str | None = None,
    size: float = SIZE,
    max_words: int = MAX_WORDS,
    seed: int = 0,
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
) -> SteeringResults:
    """Fit a probe to each layer, and push the layer until it hangs the target on the distractor.

    The effect is the change in the log odds of `critical` over `foil`. The probes are self-trained
    on `train`, or with `gold` fitted to its trees. The other options are those of `stimuli`.
    """
    if isinstance(size, bool) or not (isinstance(size, int | float) and 0 <= size < math.inf):
        raise ProbeError(f"size must be a number from 0 up, not {size!r}.")
    if type(seed) is not int or seed < 0:
        raise ProbeError(f"seed must be a whole number from 0 up, not {seed!r}.")
    lang = study.table_language(table, lang)
    layout = Layout(columns or {}, only or {}, by, sheet, encoding)
    rows, given = read_stimuli(table, layout, lang, words, steering=True, foil=foil)
    pairs = paired_contrasts(rows.design, contrasts)
    training = Training.read(train, lang, gold, max_words, seed)
    sources = [treebank.path for treebank in training.treebanks]
    SteeringResults.check(output, [*study.input_files(rows, options), *sources])
    probes = study.open_probes(model, lang, cache, runner, options, _UNUSED)
    probes[0].runner.say(first_words(given))
    if not training.held_out:
        rows.design.notes.append(
            "The probes' accuracy is unknown: `train` has under ten gold trees."
        )

    measured = [_steer(probe, rows, given, training, layers, size, lang) for probe in probes]
    systems = name_systems([system for system, _ in measured])
    found = named_words(given).assign(foil_word=[one.foil for one in given])
    parts, values, gains = [], [], []
    for system in systems:
        for layer, of_layer in system.rows.groupby("layer"):
            by_kind = {}
            for kind, own in of_layer.groupby("kind", sort=False):
                own, labels = own.reset_index(drop=True), {"model": system.name, "layer": layer}
                parts.append(study.labelled(found.join(own), model=system.name))
                by_kind[kind] = item_means(rows.design, own, _MEASURES, **labels, kind=kind)
                values += by_kind[kind]
            for control in KINDS[1:]:
                gains += differences(by_kind[KINDS[0]][:1], by_kind[control], against=control)
    accuracy = [
        study.labelled(a, model=s.name) for s, (_, a) in zip(systems, measured, strict=True)
    ]
    settings = {"words": words or "auto", "size": size, "seed": seed, "gold": gold}
    return SteeringResults(
        record=study.record(SteeringResults, rows, lang, systems, **settings),
        items=study.beside_input(rows, parts),
        summary=summarise(values),
        contrasts=contrast_conditions([own for own in values if own.name == "effect"], pairs),
        tests=with_holm(summarise(gains, "difference", family=True), ["model", "against"]),
        probes=pd.concat(accuracy, ignore_index=True),
    ).saved(output)


def _steer(
    probe: Probe,
    table: Table,
    given: Sequence[Stimulus],
    training: Training,
    layers: Sequence[int] | None,
    size: float,
    lang: str,
) -> tuple[Scored, pd.DataFrame]:
    """One model's row for each stimulus, layer and kind of push; and its probes' accuracy."""
    encoder, at = probe.encoder, {one.place: one for one in given}
    require_lm_head(encoder, "steering")
    prepared = table.each(lambda place, _: trial_of(at[place], encoder))
    by_layer, accuracy = training.fit(probe, layers)

    trials: dict[tuple[str, ...], list[Trial]] = {}
    for trial in dict.fromkeys(trial for trial, _ in prepared):
        trials.setdefault(trial.text.words, []).append(trial)
    passes = Steering(*weights_of(by_layer), trials, size, training.seed)
    results = probe.runner.run(encoder, [passes], [trial.text for trial, _ in prepared], [*at])
    rows = []
    for stimulus, (trial, word_ids), measured in zip(given, prepared, results, strict=True):
        assert measured
        number = trials[trial.text.words].index(trial)
        for index, layer in enumerate(by_layer):
            own = {name: array[number, index] for name, array in measured[passes].items()}
            heads = [0 if h == trial.arc.target else word_ids[h] for h in own["head"].astype(int)]
            rows += [{"layer": layer} | row for row in _rows(stimulus, own, heads)]
    texts, fitted = [one.text for one in given], [*by_layer.values()]
    return Scored.of_layers(fitted, pd.DataFrame(rows), texts, lang), accuracy


def _rows(stimulus: Stimulus, arrays: Mapping[str, Any], heads: list[int]) -> list[dict[str, Any]]:
    """Each array has the unchanged value first, and then one for each of `KINDS`."""
    log_odds = arrays["log_odds"].astype(float)
    return [
        {
            "kind": kind,
            "effect": log_odds[at] - log_odds[0],
            "log_odds_before": log_odds[0],
            "log_odds": log_odds[at],
            "size": float(arrays["size"][at]),
            "head_before": stimulus.form(heads[0]),
            "head": stimulus.form(heads[at]),
            "head_id": heads[at],
            "distractor_probability": float(arrays["probability"][at]),
            "on_distractor": heads[at] == stimulus.distractor,
            "reading_changed": heads[at] != heads[0],
        }
        for at, kind in enumerate(KINDS, start=1)
    ]
