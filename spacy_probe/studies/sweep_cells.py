"""A sweep's plan spelt out: a probe for each row of its table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from .. import registry
from ..config import labels
from ..errors import ProbeError
from ..probe import Probe
from .sweep_plan import Plan, Subject


class Cell(NamedTuple):
    probe: Probe
    keys: dict[str, Any]  # the columns that name its row


def method_cells(plan: Plan, subject: Subject, probe: Probe) -> list[Cell]:
    """The probe at each of the plan's layers and heads, under each of its decoders."""
    method: Any = probe.settings.method
    varied: dict[str, list[Any]] = {}
    if hasattr(method, "layer"):
        varied["layer"] = _layers(probe) if plan.layers == "all" else plan.layers
    if hasattr(method, "head") and plan.heads:
        heads = range(1, probe.encoder.heads + 1) if plan.heads == "all" else plan.heads
        varied["head"] = [None, *heads]
    methods = [
        replace(method, **dict(zip(varied, values, strict=True)))
        for values in product(*varied.values())
    ]
    variants = [probe.but(method=m, decoder=d) for d, m in product(plan.decoders, methods)]
    return cells(plan, subject, variants, labels.recorded_recipe(probe.describe()["settings"], ("layer", "head")))


def cells(plan: Plan, subject: Subject, variants: list[Probe], recipe: str) -> list[Cell]:
    """The rows of a recipe's variants, then those of their controls, each control once."""
    first = variants[0]
    recipe += labels.gold_note(False, first.fitted_to_gold)
    layers, depth = _layers(first), first.encoder.layers

    def cell(probe: Probe, control: str | None = None) -> Cell:
        layer = getattr(probe.settings.method, "layer", None)
        from_start = layers[layer] if layer is not None and -len(layers) <= layer < 0 else layer
        decoder = registry.decoders.label(probe.settings.decoder)
        keys = {
            "model": subject.label(first.settings.model),
            "step": subject.step,
            "method": f"{recipe}: {control}" if control else recipe,
            "kind": "control" if control else "model",
            "control_of": recipe if control else None,
            "layer": layer,
            "depth": None if from_start is None else from_start / depth,
            "head": getattr(probe.settings.method, "head", None),
            "decoder": decoder + labels.gold_note(probe.given_root, False),
        }
        return Cell(probe, keys)

    controls = (
        cell(control, name)
        for variant in variants
        for name, control in variant.controls(plan.random_weights and not first.fitted).items()
    )
    distinct = {tuple(control.keys.values()): control for control in controls}
    return [*map(cell, variants), *distinct.values()]


def _layers(probe: Probe) -> list[int]:
    """All layers that the probe's method can read in its model."""
    method: Any = probe.method
    return [*_accepted(probe, method)] if hasattr(method, "layer") else []


def _accepted(probe: Probe, method: Any) -> Iterator[int]:
    refusals = []
    for layer in range(probe.encoder.layers + 1):
        try:
            replace(method, layer=layer).check(probe.encoder)
            yield layer
        except ProbeError as refusal:
            refusals.append(refusal)
    if len(refusals) > probe.encoder.layers:
        raise refusals[1]  # layer 1 is in every method's range, so this one names the real cause
