"""Options as JSON-safe values that differ whenever their content does."""

import dataclasses
import hashlib
import pickle
from collections.abc import Mapping, Set
from enum import Enum
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import torch


def is_built_in(kind: type) -> bool:
    """Whether the class is this package's, whose changes come with a new `version`."""
    return kind.__module__.startswith("spacy_probe.")


def content_of(value: Any) -> Any:
    """An object's `repr` will not do: an array's is cut short, and others hold only an address."""
    match value:
        case None | bool() | int() | float() | str():
            return value
        case Enum() | PurePath() | np.generic() | type():
            return repr(value)
        case list() | tuple():
            return [content_of(item) for item in value]
        case Mapping():
            if all(isinstance(key, str) for key in value):
                return {key: content_of(item) for key, item in value.items()}
            return content_of(list(value.items()))
        case Set():
            return sorted((content_of(item) for item in value), key=repr)
        case torch.Tensor():
            raw = value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy()
            return [str(value.dtype), list(value.shape), _digest(raw.tobytes())]
        case np.ndarray() if value.dtype != object:
            return [str(value.dtype), list(value.shape), _digest(value.tobytes())]
        case torch.nn.Module():
            return [repr(value), content_of(value.state_dict())]
        case FunctionType():
            captured = [cell.cell_contents for cell in value.__closure__ or ()]
            captured = [item for item in captured if item is not value]
            return [code_digest(value.__code__), content_of([captured, value.__defaults__])]
    if dataclasses.is_dataclass(value):
        return [type(value).__qualname__, options_of(value)]
    try:
        return _digest(pickle.dumps(value))
    except (pickle.PicklingError, TypeError, AttributeError):  # a lock, a file, a local class
        return repr(value)


def options_of(instance: Any) -> dict[str, Any]:
    """A dataclass's fields, but for those whose metadata has `keyed` false."""
    fields = [field for field in dataclasses.fields(instance) if field.metadata.get("keyed", True)]
    return {field.name: content_of(getattr(instance, field.name)) for field in fields}


def code_digest(code: CodeType) -> str:
    return _digest(_describe(code).encode())


def _describe(constant: object) -> str:
    if isinstance(constant, CodeType):
        return repr((constant.co_code, constant.co_names, [*map(_describe, constant.co_consts)]))
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
