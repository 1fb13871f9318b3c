"""Fitting probes: what to start from, which layers to read, and who teaches."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ..common.files import StrPath
from ..config.settings import load_settings
from ..config.supervision import tuning_of
from ..errors import ProbeError
from ..fitting import MAX_WORDS, Fit, Lessons, Sample, fit_weights
from ..methods.base import require_index
from ..methods.fitted import Weights
from ..methods.fitted.passes import Layers, middle_layers
from ..methods.fitted.shipped import find_shipped, require_model, shipped_for
from ..methods.fitted.weights import SELF_TRAINED, SUPERVISED, TEACHER
from ..models import Encoder
from ..treebank import Treebank
from .base import Probe
from .fitted import FittedProbe

NO_START = "none"
Start = StrPath | Weights | None


def fit_probe(
    probe: Probe,
    treebanks: Sequence[Treebank],
    *,
    gold: bool = False,
    teacher: Probe | None = None,
    start: Start = None,
    layers: Sequence[int] | None = None,
    hidden_layer: int = 0,
    max_words: int = MAX_WORDS,
    seed: int = 0,
) -> FittedProbe:
    """A probe of the same model, self-trained on these words or fitted to their gold trees.

    `start` is a shipped probe's protocol, a fitted folder or "none". By default a fit to raw text
    starts from the self-trained probe that ships for the model, and a fit to gold from nothing.
    """
    if teacher and gold:
        raise ProbeError("A probe that is fitted to gold trees has no teacher. Choose one.")
    if type(hidden_layer) is not int or hidden_layer < 0 or (hidden_layer and not gold):
        raise ProbeError("hidden_layer is a width from 0 up, and only for a fit to gold trees.")
    sample = Sample.of(treebanks, max_words, seed, gold)
    mix = _checked(layers, probe.encoder) if layers else None
    if start is None and not (gold or teacher):
        found = find_shipped(probe.encoder, SELF_TRAINED)
        first = found if found and mix in (None, found.layers) else None
    else:
        first = _named_start(start, probe.encoder)
    if first:
        _require_usable(first, gold, mix, bool(teacher or hidden_layer), probe.encoder)
        probe.runner.say(f"Starting from a {first.label} probe. `--start none` fits from nothing.")
    mix = first.layers if first else mix or middle_layers(probe.encoder.layers)
    fit = Fit(sample, [mix], _lessons(teacher, sample), first, hidden_layer)
    return _fitted(probe, fit)[0]


def fit_each_layer(
    probe: Probe, sample: Sample, layers: Sequence[int] | None, controls: bool
) -> dict[int, FittedProbe]:
    """A probe for each of the layers, by default all, from one pass and with one teacher."""
    encoder = probe.encoder
    numbers = _checked(layers, encoder, lowest=0) if layers else range(1, encoder.layers + 1)
    probes = _fitted(probe, Fit(sample, [(number,) for number in numbers], controls=controls))
    return dict(zip(numbers, probes, strict=True))


def _fitted(probe: Probe, fit: Fit) -> list[FittedProbe]:
    settings = probe.settings
    if settings.precision == "int8":
        raise ProbeError("int8 is for parsing. Fit in float32, and then use the probe in int8.")
    kept = {name: getattr(settings, name) for name in ("model", "precision", "token_budget")}
    return [
        FittedProbe(load_settings(fitted=weights, **kept), probe.runner)
        for weights in fit_weights(probe.encoder, probe.runner, settings.model, fit)
    ]


def _checked(layers: Sequence[int], encoder: Encoder, lowest: int = 1) -> Layers:
    for layer in layers:
        require_index("layer", layer, lowest, encoder.layers, encoder)
    return tuple(sorted({layer % (encoder.layers + 1) for layer in layers}))


def start_folder(start: Start) -> Path | None:
    """The folder that `start` names, if it names one."""
    is_name = start in (None, NO_START, SELF_TRAINED, SUPERVISED) or isinstance(start, Weights)
    return None if is_name else Path(cast(StrPath, start))


def _named_start(start: Start, encoder: Encoder) -> Weights | None:
    if start in (None, NO_START):
        return None
    if start in (SELF_TRAINED, SUPERVISED):
        return shipped_for(encoder, str(start))
    weights = start if isinstance(start, Weights) else Weights.load(cast(StrPath, start))
    require_model(weights, encoder)
    return weights


def _require_usable(
    start: Weights, gold: bool, mix: Layers | None, has_others: bool, encoder: Encoder
) -> None:
    if start.gold and not gold:
        raise ProbeError(
            "That probe was fitted to gold trees, so self-training cannot start from it. To train"
            " it on corrected trees, add --gold."
        )
    has_own_teacher = TEACHER in start.controls and (
        start.evidence(TEACHER).linked == middle_layers(encoder.layers)
    )
    if not (gold or has_own_teacher):
        raise ProbeError(
            "Self-training goes on with the teacher of the probe that it starts from, and this"
            " probe has none that reads the model's middle layers. Give it as --teacher instead."
        )
    if mix not in (None, start.layers):
        raise ProbeError(
            f"The probe to start from reads the layers {list(start.layers)}. Leave --layer out, or"
            " give `--start none`."
        )
    if has_others:
        raise ProbeError(
            "A fit that starts from a probe takes neither a teacher nor a hidden layer."
        )


def _lessons(teacher: Probe | None, sample: Sample) -> Lessons | None:
    if teacher is None:
        return None
    if teacher.fitted_to_gold:
        raise ProbeError("That probe was fitted to gold trees, so it cannot be a teacher.")
    record = {"model": teacher.settings.model, "tuning": tuning_of(teacher.describe())}
    return Lessons(record, teacher.measure(sample.texts))
