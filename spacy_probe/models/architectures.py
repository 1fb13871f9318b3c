"""The kinds of model that we accept, and the transformers class that builds each.

transformers takes seconds to import, so not before a model is wanted.
"""

import copy
from typing import Any

import torch

from ..errors import ProbeError
from .kernels import without_hub_kernels

T5_MASK = "<extra_id_0>"  # what stood for a dropped span in training
_T5_KIN = ("t5", "mt5", "umt5")
_AUTO_CLASSES = {
    "masked": "AutoModelForMaskedLM",
    "causal": "AutoModelForCausalLM",
    "two-way": "AutoModelForCausalLM",
    "encoder": "AutoModelForTextEncoding",
}
HEADLESS = ("two-way", "encoder")


def kind_of(config: Any) -> str:
    """One of "masked", "causal", "two-way" and "encoder", which has no head of its own.

    A two-way model is a causal architecture whose words all see each other. Nothing says what its
    head was trained to predict, so that goes unused.
    """
    import transformers as hf

    if config.model_type in _T5_KIN:
        return "encoder"
    if not config.is_encoder_decoder:
        is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
        if type(config) in hf.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
            return "masked"
        if type(config) in hf.MODEL_FOR_CAUSAL_LM_MAPPING:
            return "two-way" if getattr(config, "is_causal", True) is False else "causal"
    raise ProbeError(
        f"A {config.model_type} model is not a masked language model, a causal one or a T5."
        " Choose one such as google-bert/bert-base-cased or openai-community/gpt2."
    )


class AutoProbedModel:
    """Like transformers' Auto classes, for every kind of model that we accept."""

    @staticmethod
    def from_config(config: Any, **options: Any) -> Any:
        options.pop("attn_implementation", None)
        with without_hub_kernels():
            return _auto_class(config).from_config(_made_plain(config), **options)

    @staticmethod
    def from_pretrained(name: str, config: Any, **options: Any) -> Any:
        with without_hub_kernels():
            options |= {"config": _made_plain(config), "use_kernels": False}
            return _auto_class(config).from_pretrained(name, **options)

    @classmethod
    def random(cls, config: Any, seed: int, dtype: torch.dtype) -> Any:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.manual_seed(seed)
            return cls.from_config(copy.deepcopy(config), dtype=dtype).eval()

    @classmethod
    def parameter_count(cls, config: Any) -> int:
        with torch.device("meta"):
            return int(cls.from_config(copy.deepcopy(config)).num_parameters())


def _auto_class(config: Any) -> Any:
    import transformers as hf

    return getattr(hf, _AUTO_CLASSES[kind_of(config)])


def _made_plain(config: Any) -> Any:
    """The config, less its choices of how to compute. They could name kernels on the hub."""
    config._attn_implementation = "eager"  # the others return no attention weights
    config._experts_implementation = None
    if hasattr(config, "rescale_every"):  # by which RWKV halves its weights in place, for float16
        config.rescale_every = 0
    return config
