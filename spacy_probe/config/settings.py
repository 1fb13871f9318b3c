"""The settings of a probe: defaults, then a protocol, a config file, options and overrides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import registry
from ..common.files import StrPath
from ..decoders import Decoder
from ..errors import require_choice, require_positive
from ..evaluation.scoring import Scoring
from ..methods import Method
from ..models.linear import PRECISIONS
from .layering import layered_config, nested, require_known, scoring_of

_MODELS = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
_MODEL_SETTINGS = ("name", "revision", "random_seed", "tokenizer_config")


@dataclass(frozen=True)
class Settings:
    model: dict[str, Any]  # the arguments of `load_checkpoint`
    method: Method
    decoder: Decoder
    precision: str
    token_budget: int | None
    scoring: Scoring
    protocol: str | None

    def describe(self) -> dict[str, Any]:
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
    defaults = {
        "model": _MODELS.get(lang, _MULTILINGUAL),
        "method": "saliency",
        "decoder": "eisner",
        "precision": "float32",
        "token_budget": None,
    }
    given = {"probe": {key: value for key, value in options.items() if value is not None}}
    merged = layered_config(
        protocol, config, given, nested(overrides or {}), defaults={"probe": defaults}
    )
    probe = merged["probe"]
    require_known(probe, "probe", list(defaults))
    require_known(probe["model"], "model", _MODEL_SETTINGS)
    require_choice("precision", probe["precision"], PRECISIONS)
    if (budget := probe.get("token_budget")) is not None:
        require_positive("token_budget", budget)
    return Settings(
        model={**probe["model"], "name": str(probe["model"]["name"])},
        method=registry.methods.build(probe["method"]),
        decoder=registry.decoders.build(probe["decoder"]),
        precision=probe["precision"],
        token_budget=budget,
        scoring=scoring_of(merged),
        protocol=protocol,
    )
