"""One tuned forward pass per architecture, registered under its `model_type`."""

from typing import Any

import catalogue
import torch

from ...registry import families
from ..architectures import kind_of
from ..lending import is_lent
from ..network import Network
from ..stock import StockNetwork
from . import bert, gpt2, gpt_neox, llama, modernbert  # noqa: F401
from .base import Family

__all__ = ["Family", "family_of", "network_for"]


def family_of(model_type: str) -> type[Family] | None:
    try:
        return families.get(model_type)
    except catalogue.RegistryError:
        return None


def network_for(model: Any, dtype: torch.dtype, causal: bool) -> Network:
    """The model's family if it has one that fits, else its stock code."""
    family, config = family_of(model.config.model_type), model.config
    if family and family.fits(config) and not is_lent(model) and kind_of(config) != "two-way":
        return family(model, dtype, causal)
    return StockNetwork(model, dtype, causal)
