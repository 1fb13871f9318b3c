"""A sweep's plan spelt out: a probe for each row of its table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from ...compute.runner import Runner
from ...config.layering import Section
from ...config.settings import load_settings
from ...config.supervision import supervision_of
from ...errors import ProbeError
from ...evaluation.identity import Identity
from ...evaluation.naming import digest
from ...methods.fitted.weights import CONTROLS, FROM_PRIORS
from ...probe import Probe
from ...probe.base import RANDOM_WEIGHTS
from ...treebank import Treebank
from ..fit import fit, fit_by_layer
from .plan import Plan, Subject

_BY_LAYER = (RANDOM_WEIGHTS, CONTROLS[FROM_PRIORS])  # the controls that read the probe's own layer


class Cell(NamedTuple):
    probe: Probe
    system: Identity


class Treebanks(NamedTuple):
    test: Treebank
    dev: Treebank | None
    totals: tuple[int, int]  # their sentences before sampling


class Task(NamedTuple):
    """Rows of one model on one treebank."""

    cells: list[Cell]
    pair: Treebanks


def tasks(plan: Plan, pairs: Sequence[Treebanks], runner: Runner) -> Iterator[Task]:
    """Those that need a fit come last, so that the others can be checked before that long work."""
    for subject, pair in product(plan.subjects() if plan.methods or plan.protocols else (), pairs):
        shared: Section = {"model": subject.settings, "precision": plan.precision}
        lang, probes = pair.test.lang, []
        for method in plan.methods:
            probes.append(_variants(plan, Probe.of(lang, runner, method=method, **shared), method))
        probes += ([Probe.of(lang, runner, protocol=name, **shared)] for name in plan.protocols)
        own = ([_cell(probe, subject, pair.test) for probe in variants] for variants in probes)
        yield Task([cell for cells in own for cell in _with_controls(plan, cells)], pair)
    for folder, pair in product(plan.fitted, pairs):
        probe = Probe.of(pair.test.lang, runner, fitted=folder, precision=plan.precision)
        yield Task(_with_controls(plan, [_cell(probe, Subject({}), pair.test)]), pair)
    for subject, gold in product(plan.subjects(), (False, True)):
        fits: dict[str, dict[Any, Probe]] = {}  # by model, since "default" follows the language
        for pair in pairs if (plan.gold_train if gold else plan.self_train) else ():
            model = load_settings(pair.test.lang, model=subject.settings).model
            if model["name"] not in fits:
                fits[model["name"]] = _fitted(plan, model, gold, runner)
            cells = [_fitted_cell(*one, subject, pair.test) for one in fits[model["name"]].items()]
            yield Task(_with_controls(plan, cells), pair)


def _variants(plan: Plan, probe: Probe, given: Any) -> list[Probe]:
    """The probe at each of the plan's layers and heads, under each of its decoders."""
    method: Any = probe.settings.method
    layers: Any = plan.layers or (None if isinstance(given, dict) and "layer" in given else "all")
    varied: dict[str, list[Any]] = {}
    if hasattr(method, "layer") and layers:
        varied["layer"] = [*_all_layers(probe)] if layers == "all" else layers
    if hasattr(method, "head") and plan.heads:
        heads = range(1, probe.encoder.heads + 1) if plan.heads == "all" else plan.heads
        varied["head"] = [None, *heads]
    methods = [
        replace(method, **dict(zip(varied, values, strict=True)))
        for values in product(*varied.values())
    ]
    return [probe.but(method=m, decoder=d) for d, m in product(plan.decoders, methods)]


def _all_layers(probe: Probe) -> Iterator[int]:
    """Those that the probe's method can read in its model."""
    method: Any = probe.method
    refusals = []
    for layer in range(probe.encoder.layers + 1):
        try:
            replace(method, layer=layer).check(probe.encoder)
            yield layer
        except ProbeError as refusal:
            refusals.append(refusal)
    if len(refusals) > probe.encoder.layers:
        raise refusals[1]  # layer 1 is in every method's range, so this one names the real cause


def _fitted(plan: Plan, model: Section, gold: bool, runner: Runner) -> dict[Any, Probe]:
    """By layer, or under None for the usual mix of layers.

    Each is fitted from nothing, or the models for which a probe ships would have a head start.
    """
    inputs = plan.gold_train if gold else plan.self_train
    shared: Section = {"model": model, "precision": plan.precision, "runner": runner}
    lessons: Section = {"gold": gold, "max_words": plan.train_words}
    if plan.layers:
        layers = None if plan.layers == "all" else plan.layers
        return {**fit_by_layer(inputs, layers, **lessons, **shared)}
    return {None: Probe.of(fitted=fit(inputs, start="none", **lessons, **shared), **shared)}


def _cell(probe: Probe, subject: Subject, test: Treebank) -> Cell:
    record = probe.describe()
    # A layer that the sweep sets was not tuned, even where it happens to be the default.
    settings = record["settings"]
    untuned = record | {"settings": settings | {"method": settings["method"] | {"layer": None}}}
    supervision = supervision_of(untuned, [one.words for one in test.sentences], test.lang)
    system = Identity.of(record, supervision)
    model = replace(system.model, path=subject.series or system.model.path)
    return Cell(probe, replace(system, model=model, step=subject.step))


def _fitted_cell(layer: int | None, probe: Probe, subject: Subject, test: Treebank) -> Cell:
    """Probes that were fitted alike are one method, though each layer and step has its weights."""
    system, record = _cell(probe, subject, test).system, probe.fitted[0].record
    options = {k: v for k, v in subject.settings.items() if k not in ("name", "revision")}
    lessons = (record["data"], record["fitted_to_gold"], probe.settings.precision, layer is None)
    method = replace(system.method, id=digest(options, *lessons))
    return Cell(probe, replace(system, method=method, layer=layer))


def _with_controls(plan: Plan, cells: list[Cell]) -> list[Cell]:
    """The rows of one method, then those of their controls, each control once."""
    controls: dict[Identity, Probe] = {}
    for probe, system in cells:
        for name, control in probe.controls(plan.random_weights and not probe.fitted).items():
            layer = system.layer if name in _BY_LAYER else None
            controls.setdefault(system.as_control(name, layer), control)
    return [*cells, *(Cell(control, system) for system, control in controls.items())]
