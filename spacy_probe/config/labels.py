"""Short names that tell one probe from every other."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from .. import registry
from ..errors import ProbeError
from ..methods.fitted import Fitted
from ..methods.fitted.weights import SELF_TRAINED, STUDENT, SUPERVISED
from .settings import DEFAULTS, Settings, load_settings

GIVEN_ROOT, FITTED_TO_GOLD = " (given the gold root)", " (fitted to gold trees)"
_WORDING = {"random_seed": "random weights, seed", "lm_head": "LM head of"}


def gold_note(given_root: bool, fitted_to_gold: bool) -> str:
    """What follows the name of anything that read gold, wherever it is shown."""
    return GIVEN_ROOT * given_root + FITTED_TO_GOLD * fitted_to_gold


def label(settings: Settings) -> str:
    """The model, the protocol or else the method and decoder, and whatever else is unusual."""
    method, protocol = settings.method, settings.protocol
    name = _recipe(method, protocol)
    if isinstance(method, Fitted) and not protocol:
        protocol = SELF_TRAINED
        folder = f" ({Path(method.folder).resolve().name})" if method.folder else ""
        name = (method.weights.label if method.weights else method.kind) + folder
        name += "" if method.part == STUDENT else f": {method.part}"
    usual = load_settings(protocol=protocol, model=settings.model["name"])
    parts = [Path(settings.model["name"]).name + model_options(settings.model, usual.model), name]
    own = (
        method.weights.record["decoder"] if isinstance(method, Fitted) and method.weights else None
    )
    decoder = registry.decoders.build(own or usual.decoder)
    if protocol is None or settings.decoder != decoder:
        parts.append(registry.decoders.label(settings.decoder, decoder))
    if settings.precision != DEFAULTS["precision"]:
        parts.append(settings.precision)
    return ", ".join(parts)


def recorded_recipe(settings: Mapping[str, Any], without: Collection[str]) -> str:
    """The name of the method in what `Settings.describe` gave, less some of its options."""
    block = settings["method"]
    if block.get(registry.methods.marker) == "fitted":
        (fit,) = settings["fitted"]
        kind = SUPERVISED if fit["fitted_to_gold"] else SELF_TRAINED
        name = f"taught by {Path(fit['teacher']).name}" if fit["teacher"] else kind
        return name + ("" if block["part"] == STUDENT else f": {block['part']}")
    return _recipe(_built(registry.methods, block), settings.get("protocol"), without)


def recorded_decoder(settings: Mapping[str, Any]) -> str:
    return registry.decoders.label(_built(registry.decoders, settings.get("decoder", {})))


def _built(parts: registry.Parts, block: Mapping[str, Any]) -> Any:
    """Just its name, for a part that was registered by code that is not loaded now."""
    try:
        return parts.build(block)
    except ProbeError:
        return block.get(parts.marker, "")


def _recipe(method: Any, protocol: str | None, without: Collection[str] = ()) -> str:
    """The method; or the protocol, with the method only where it is not the protocol's own."""
    if protocol is None:
        return registry.methods.label(method, without=without)
    usual = load_settings(protocol=protocol).method
    changed = registry.methods.label(method, usual, without)
    return protocol if changed == registry.methods.name(usual) else f"{protocol} with {changed}"


def model_options(model: Mapping[str, Any], usual: Mapping[str, Any] | None = None) -> str:
    """The model's settings other than its name, in brackets. Empty if there are none."""
    options = [
        f"{_WORDING.get(key, key)} {Path(value).name if key == 'lm_head' else value}"
        for key, value in model.items()
        if key != "name" and value != (usual or {}).get(key)
    ]
    return f" ({'; '.join(options)})" if options else ""
