"""The settings of a probe: defaults, then a protocol, a config file, options and overrides."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .. import registry
from ..common.files import StrPath
from ..decoders import Decoder
from ..errors import ProbeError, require_choice, require_positive
from ..methods import Method
from ..methods.fitted import Fitted, Weights
from ..methods.fitted.weights import SELF_TRAINED, SUPERVISED
from ..models import load_checkpoint
from ..models.linear import PRECISIONS
from .layering import Section, layered_config, merge, nested, require_known

DEFAULTS: Section = {
    "model": {},
    "method": "saliency",
    "decoder": "eisner",
    "precision": "float32",
    "token_budget": None,
    "fitted": None,
}
_MODELS = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
_MODEL_SETTINGS = list(inspect.signature(load_checkpoint).parameters)


@dataclass(frozen=True)
class Settings:
    model: Section  # the arguments of `load_checkpoint`
    method: Method
    decoder: Decoder
    precision: str
    token_budget: int | None
    scoring: Section  # the conventions that a protocol or config asks for
    protocol: str | None

    def describe(self) -> Section:
        return {
            "protocol": self.protocol,
            "method": registry.methods.describe(self.method),
            "decoder": registry.decoders.describe(self.decoder),
            "precision": self.precision,
        }


def load_settings(
    lang: str = "xx",
    *,
    protocol: str | None = None,
    config: StrPath | None = None,
    overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> Settings:
    """`options` are the keys of the `[probe]` section. None leaves one unset."""
    given = {"probe": {key: value for key, value in options.items() if value is not None}}
    merged = layered_config(protocol, config, given, nested(overrides or {}))
    require_known(merged["probe"], "probe", list(DEFAULTS))
    defaults, weights = merge({}, DEFAULTS), None
    if (fitted := merged["probe"].get("fitted")) is not None:
        if protocol not in (None, SELF_TRAINED, SUPERVISED):
            raise ProbeError(f"A fitted probe takes the place of the protocol {protocol!r}.")
        protocol, merged = None, layered_config(None, config, given, nested(overrides or {}))
        weights = fitted if isinstance(fitted, Weights) else Weights.load(fitted)
        defaults = merge(defaults, _fitted_defaults(fitted, weights, merged["probe"]))
    probe = merge(defaults, merged["probe"])
    method = registry.methods.build(probe["method"])
    if weights is not None:
        if not isinstance(method, Fitted):
            raise ProbeError("A fitted probe is a method of its own. Leave `method` out.")
        method = replace(method, weights=weights)
    require_choice("precision", probe["precision"], PRECISIONS)
    if probe["precision"] == "int8" and not isinstance(method, Fitted):
        raise ProbeError(
            "int8 is for fitted probes only. The other methods measure differences that are"
            " smaller than its rounding: choose float32 or bfloat16."
        )
    if probe["token_budget"] is not None:
        require_positive("token_budget", probe["token_budget"])
    return Settings(
        model=_model(probe["model"], lang),
        method=method,
        decoder=registry.decoders.build(probe["decoder"]),
        precision=probe["precision"],
        token_budget=probe["token_budget"],
        scoring=merged["scoring"],
        protocol=protocol,
    )


def _fitted_defaults(fitted: StrPath | Weights, weights: Weights, given: Section) -> Section:
    """A fitted probe names its own model and decoder."""
    folder = None if isinstance(fitted, Weights) else os.fspath(fitted)
    method = {registry.methods.marker: "fitted", "folder": folder, "kind": weights.kind}
    model = weights.model
    name = given.get("model", {}).get("name") or model["name"]
    if os.path.isdir(name) or name != model["name"]:
        model.pop("revision", None)  # it belongs to the hub's copy
    return {"model": model, "method": method, "decoder": weights.record["decoder"]}


def _model(section: Section, lang: str) -> Section:
    require_known(section, "model", _MODEL_SETTINGS)
    model = {key: value for key, value in section.items() if value is not None}
    model.setdefault("name", _MODELS.get(lang, _MULTILINGUAL))
    return model | {key: str(model[key]) for key in ("name", "revision", "lm_head") if key in model}
