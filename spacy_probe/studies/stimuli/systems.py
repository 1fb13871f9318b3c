"""The models and controls of a study: who each is, what it gave, and at last its name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ...common.supervision import Level, Supervision
from ...common.words import Words
from ...config.labels import gold_note, model_options
from ...config.settings import DEFAULTS, Settings
from ...config.supervision import supervision_of
from ...evaluation.identity import Identity, display_names
from ...probe import FittedProbe, Probe

NO_PROBE = Supervision(Level.NONE, "Only the model's own probabilities were read, and no trees.")


@dataclass(frozen=True, eq=False)
class Scored:
    identity: Identity
    record: dict[str, Any]  # the model, and the probe's settings if there is one
    rows: pd.DataFrame  # one for each of the table's
    controls: tuple["Scored", ...] = ()
    name: str = ""  # a model has none until `name_systems`

    @property
    def kind(self) -> str:
        return self.identity.kind

    @classmethod
    def of_model(cls, probe: Probe, rows: pd.DataFrame) -> Self:
        """The probe's model, for results that no probe has a part in."""
        return cls(model_identity(probe), model_record(probe), rows)

    @classmethod
    def of_probe(cls, probe: Probe, rows: pd.DataFrame, texts: Sequence[Words], lang: str) -> Self:
        record = probe.describe() | {"causal": probe.encoder.causal}
        identity = Identity.of(record, supervision_of(record, texts, lang), probe.label)
        return cls(identity, record, rows)

    @classmethod
    def of_layers(
        cls, probes: Sequence[FittedProbe], rows: pd.DataFrame, texts: Sequence[Words], lang: str
    ) -> Self:
        """A model with a probe for each layer, all fitted alike."""
        record = probes[0].describe()
        label = f"{model_label(probes[0].settings)}, {probes[0].weights.kind} probes"
        identity = Identity.of(record, supervision_of(record, texts, lang), label)
        fits = [probe.weights.record for probe in probes]
        return cls(identity, record | {"settings": record["settings"] | {"fitted": fits}}, rows)

    def as_control(self, key: str, probe: Probe) -> Self:
        name = key + gold_note(False, probe.fitted_to_gold)
        return replace(self, identity=self.identity.as_control(key), name=name)


def model_record(probe: Probe) -> dict[str, Any]:
    encoder = probe.encoder
    model = probe.but(method="distance").describe()["model"]
    return {"model": model, "precision": encoder.precision, "causal": encoder.causal}


def model_identity(probe: Probe) -> Identity:
    return Identity.of(model_record(probe), NO_PROBE, model_label(probe.settings))


def model_label(settings: Settings) -> str:
    precision = f", {settings.precision}" * (settings.precision != DEFAULTS["precision"])
    return Path(settings.model["name"]).name + model_options(settings.model) + precision


def name_systems(models: Sequence[Scored]) -> list[Scored]:
    """The models, then the controls. A control that is the same for every model stands once."""
    named = []
    controls: dict[str, Scored] = {}
    for model, name in zip(models, display_names([one.identity for one in models]), strict=True):
        own = []
        for control in model.controls:
            is_shared = all(any(_same(control, its) for its in one.controls) for one in models)
            full = control.name if is_shared else f"{control.name} ({name})"
            own.append(controls.setdefault(full, replace(control, name=full)))
        named.append(replace(model, name=name, controls=tuple(own)))
    return [*named, *controls.values()]


def _same(one: Scored, other: Scored) -> bool:
    return one.name == other.name and one.rows.equals(other.rows)


def supervision_record(by_model: Mapping[str, Supervision]) -> dict[str, str]:
    """The highest level. Where the models differ, the text speaks of each by name."""
    texts = [f"{name}: {own.text}" for name, own in by_model.items()]
    if len(set(by_model.values())) == 1:
        texts = [next(iter(by_model.values())).text]
    level = Level.highest(own.level for own in by_model.values())
    return Supervision(level, " ".join(texts)).to_json()
