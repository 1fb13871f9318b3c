"""Config files: the protocols that ship with the package, users' files, and dotted overrides."""

import configparser
import dataclasses
import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from confection import Config, ConfigValidationError

from ..common.files import StrPath
from ..errors import ProbeError, require_choice
from ..treebank.sources import read_sources

Section = dict[str, Any]

# A bare name in one of these places stands for a section with that one key.
_SHORTHANDS = {"model": "name", "method": "@probe_methods", "decoder": "@probe_decoders"}


def protocols() -> list[str]:
    files = (resources.files("spacy_probe.configs") / "protocols").iterdir()
    return sorted(file.name.removesuffix(".cfg") for file in files if file.name.endswith(".cfg"))


def shipped(*parts: str) -> str:
    return resources.files("spacy_probe.configs").joinpath(*parts).read_text(encoding="utf-8")


def read_config(path: StrPath, sections: tuple[str, ...]) -> Section:
    if not Path(path).is_file():
        raise ProbeError(f"There is no config file {path}.")
    try:
        config = dict(Config().from_str("\n".join(read_sources(path)[0].lines)))
    except (configparser.Error, ConfigValidationError) as error:
        raise ProbeError(f"{path} is not a valid config: {' '.join(str(error).split())}") from None
    if not config:
        raise ProbeError(f"{path} sets nothing. Its sections may be: {', '.join(sections)}.")
    for name in config:
        require_choice(f"section in {path}:", name, sections)
    return {name: config.get(name, {}) for name in sections}


def protocol_config(protocol: str) -> Section:
    require_choice("protocol", protocol, protocols())
    return Config().from_str(shipped("protocols", f"{protocol}.cfg"))


def layered_config(protocol: str | None, config: StrPath | None, *more: Section) -> Section:
    """The `probe` and `scoring` sections. Each layer overrides those before it."""
    layers = [] if protocol is None else [protocol_config(protocol)]
    if config is not None:
        layers.append(read_config(config, ("probe", "scoring")))
    merged: Section = {"probe": {}, "scoring": {}}
    for layer in (*layers, *more):
        merged = merge(merged, layer)
    return merged


def nested(overrides: Mapping[str, Any]) -> Section:
    """`method.layer` and `scoring.heads` as sections. All but `scoring` lie under `probe`."""
    section: Section = {}
    for dotted, value in overrides.items():
        keys = dotted.split(".")
        for key in reversed(keys if keys[0] in ("probe", "scoring") else ["probe", *keys]):
            value = {key: value}
        section = merge(section, value)
    return section


def require_known(section: Mapping[str, Any], name: str, known: Any) -> None:
    """Refuse a key that is not among `known`, which may be a dataclass."""
    names = [f.name for f in dataclasses.fields(known)] if isinstance(known, type) else known
    if not isinstance(section, Mapping):
        raise ProbeError(f"{name} must be a section with some of: {', '.join(names)}.")
    for key in section:
        require_choice(f"{name} setting", key, names)


def merge(base: Section, layer: Mapping[str, Any]) -> Section:
    """Sections merge, but naming another method or decoder drops the old one's options."""
    merged = dict(base)
    for key, value in layer.items():
        if key in _SHORTHANDS and isinstance(value, str | os.PathLike):
            value = {_SHORTHANDS[key]: os.fspath(value)}
        if isinstance(value, Mapping):
            old = merged.get(key)
            old = old if isinstance(old, Mapping) else {}
            renamed = any(k.startswith("@") and old.get(k) != v for k, v in value.items())
            value = merge({} if renamed else dict(old), value)
        merged[key] = value
    return merged
