"""Short names that tell one probe from every other."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from .. import registry
from ..methods.fitted import Fitted
from ..methods.fitted.weights import STUDENT
from .settings import DEFAULTS, SELF_TRAINED, Settings, load_settings

GIVEN_ROOT, FITTED_TO_GOLD = " (given the gold root)", " (fitted to gold trees)"
_WORDING = {"random_seed": "random weights, seed", "lm_head": "LM head of"}


def gold_note(given_root: bool, fitted_to_gold: bool) -> str:
    """What follows the name of anything that read gold, wherever it is shown."""
    return GIVEN_ROOT * given_root + FITTED_TO_GOLD * fitted_to_gold


def label(settings: Settings) -> str:
    """The model, the protocol or else the method and decoder, and whatever else is unusual."""
    protocol = settings.protocol or (SELF_TRAINED if isinstance(settings.method, Fitted) else None)
    usual = load_settings(protocol=protocol, model=settings.model["name"])
    parts = [Path(settings.model["name"]).name + model_options(settings.model, usual.model)]
    parts.append(recipe(settings))
    if protocol is None or settings.decoder != usual.decoder:
        parts.append(registry.decoders.label(settings.decoder, usual.decoder))
    if settings.precision != DEFAULTS["precision"]:
        parts.append(settings.precision)
    return ", ".join(parts)


def recipe(settings: Settings, without: Collection[str] = ()) -> str:
    """The method; or the protocol, with the method only where it is not the protocol's own."""
    method = settings.method
    if isinstance(method, Fitted) and (method.folder or method.held):
        name = f" ({Path(method.folder).resolve().name})" if method.folder else ""
        return method.weights.label + name + ("" if method.part == STUDENT else f": {method.part}")
    if settings.protocol is None:
        return registry.methods.label(method, without=without)
    usual = load_settings(protocol=settings.protocol, model=settings.model["name"]).method
    changed = registry.methods.label(method, usual, without)
    is_usual = changed == registry.methods.name(usual)
    return settings.protocol if is_usual else f"{settings.protocol} with {changed}"


def model_options(model: Mapping[str, Any], usual: Mapping[str, Any] | None = None) -> str:
    """The model's settings other than its name, in brackets. Empty if there are none."""
    options = [
        f"{_WORDING.get(key, key)} {Path(value).name if key == 'lm_head' else value}"
        for key, value in model.items()
        if key != "name" and value != (usual or {}).get(key)
    ]
    return f" ({'; '.join(options)})" if options else ""
