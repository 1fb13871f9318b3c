"""Lending a model to users, who may then hook it or edit it in any way.

The fast paths skip most of a model's modules and keep copies of its weights, so they would miss
such changes. A model that is lent therefore runs through its own code from then on. The mark is on
the model itself, so that it holds for every encoder of that model, in any process.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MARK = "_lent_by_spacy_probe"
_HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")


def lend(model: Any) -> Any:
    """The same model, in float32."""
    if not is_lent(model):
        model.float().set_attn_implementation("eager")
        setattr(model, _MARK, True)
    return model


def is_lent(model: Any) -> bool:
    return _MARK in vars(model)


def hooks_of(modules: Iterable[torch.nn.Module]) -> list[tuple[int, str]]:
    """For each hook that a user set: the number of its module, and its name."""
    return [
        (number, getattr(hook, "__qualname__", type(hook).__qualname__))
        for number, module in enumerate(modules)
        for kind in _HOOKS
        for hook in getattr(module, kind).values()
        if not _is_recorder(hook)
    ]


def drop_recorders(model: Any) -> None:
    """Remove the hooks by which transformers records each layer. Its next pass sets them again.

    They then come after a user's hooks, and so record what those return. They do not pickle either.
    """
    for module in model.modules():
        for key in [key for key, hook in module._forward_hooks.items() if _is_recorder(hook)]:
            del module._forward_hooks[key]
        vars(module).pop("_output_capturing_hooks_installed", None)


def _is_recorder(hook: object) -> bool:
    return getattr(hook, "__module__", None) == "transformers.utils.output_capturing"
