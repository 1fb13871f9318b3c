"""One tuned forward pass per architecture, registered under its `model_type`."""

from typing import Any

import catalogue
import torch

from ...registry import families
from ..network import Network
from ..stock import StockNetwork
from . import bert, gpt2, gpt_neox, llama, modernbert  # noqa: F401
from .base import Family

__all__ = ["Family", "network_for"]


def network_for(model: Any, dtype: torch.dtype, causal: bool) -> Network:
    """The model's family if it has one that fits, else its stock code."""
    try:
        family = families.get(model.config.model_type)
    except catalogue.RegistryError:
        return StockNetwork(model, dtype, causal)
    return (family if family.fits(model.config) else StockNetwork)(model, dtype, causal)
