"""The registries of methods and decoders, and the way between parts and their config blocks.

spaCy imports this module on every start, so the built-in parts load on first look-up.
"""

import dataclasses
import hashlib
import importlib
import inspect
from collections.abc import Collection, Mapping
from typing import Any

import catalogue

from .errors import ProbeError, require_choice

_CHECKED_TYPES = {
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    bool: ((bool,), "true or false"),
}


class Parts(catalogue.Registry):
    """Dataclasses by name. Other packages add theirs through `spacy_probe_<kind>` entry points."""

    def __init__(self, kind: str) -> None:
        super().__init__(("spacy_probe", kind), entry_points=True)
        self.kind = kind
        self.marker = f"@probe_{kind}"

    def get_all(self) -> dict[str, Any]:
        importlib.import_module(f"spacy_probe.{self.kind}")
        return super().get_all()

    def __contains__(self, name: str) -> bool:
        return name in self.get_all()

    def get(self, name: str) -> Any:
        importlib.import_module(f"spacy_probe.{self.kind}")
        return super().get(name)

    def build(self, spec: Any) -> Any:
        """The part that a name or a block describes. A ready part passes through."""
        if dataclasses.is_dataclass(spec):
            return spec
        block = {self.marker: spec} if isinstance(spec, str) else spec
        if not isinstance(block, Mapping) or self.marker not in block:
            raise ProbeError(f"Expected a name or a block with {self.marker!r}, not {spec!r}.")
        options = dict(block)
        name = options.pop(self.marker)
        require_choice(self.kind.removesuffix("s"), name, sorted(self.get_all()))
        factory = self.get(name)
        signature = inspect.signature(factory)
        for option, value in options.items():
            require_choice(f"{name} option", option, signature.parameters)
            kinds, wording = _CHECKED_TYPES.get(signature.parameters[option].annotation, (None, ""))
            if kinds and type(value) not in kinds:
                raise ProbeError(f"The {name} option {option} must be {wording}, not {value!r}.")
        try:
            signature.bind(**options)
        except TypeError as error:
            raise ProbeError(f"{name}: {error}.") from None
        return factory(**options)

    def name(self, part: Any) -> str:
        names = (name for name, factory in self.get_all().items() if factory is type(part))
        return next(names, type(part).__qualname__)

    def describe(self, part: Any) -> Any:
        """The block, with every option spelt out, that builds this part again.

        An array has no place in a config, so it is described by a digest of its content.
        """
        if isinstance(part, Mapping):
            return {key: self.describe(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [self.describe(value) for value in part]
        if hasattr(part, "tolist"):
            values = part.tolist()
            digest = hashlib.sha256(repr(values).encode()).hexdigest()
            return f"array {digest[:12]}" if isinstance(values, list) else values
        if not dataclasses.is_dataclass(part):
            return part
        options = {field.name: getattr(part, field.name) for field in _options(part)}
        return {self.marker: self.name(part), **self.describe(options)}

    def label(self, part: Any, usual: Any = None, without: Collection[str] = ()) -> str:
        """`name(option=value)`, with the options that differ from `usual`'s or the defaults."""
        if isinstance(part, list | tuple):
            return f"[{', '.join(map(self.label, part))}]"
        if not dataclasses.is_dataclass(part):
            return str(self.describe(part))
        unusual = []
        for field in _options(part):
            value = getattr(part, field.name)
            expected = getattr(usual, field.name) if type(usual) is type(part) else field.default
            if field.name not in without and self.label(value) != self.label(expected):
                unusual.append(f"{field.name}={self.label(value, expected)}")
        return self.name(part) + (f"({', '.join(unusual)})" if unusual else "")


class Blocks(Parts):
    """The same names as spaCy's config system sees them: a block resolves to itself.

    If spaCy built the part, its class's defaults would take the place of the protocol's options.
    """

    def get(self, name: str) -> Any:
        def block(**options: Any) -> dict[str, Any]:
            given = {key: value for key, value in options.items() if value is not None}
            return {self.marker: name, **given}

        unset = [
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Any)
            for option in inspect.signature(super().get(name)).parameters
        ]
        block.__signature__ = inspect.Signature(unset)  # type: ignore[attr-defined]
        return block


def _options(part: Any) -> list[dataclasses.Field]:
    return [field for field in dataclasses.fields(part) if field.init and _is_option(field)]


def _is_option(field: dataclasses.Field) -> bool:
    """A field whose metadata says otherwise holds what its part loaded, not a setting."""
    return field.metadata.get("option", True)


methods = Parts("methods")
decoders = Parts("decoders")
families = catalogue.create("spacy_probe", "families", entry_points=True)
