"""The kinds of model that we accept, and the transformers class that builds each.

transformers takes seconds to import, so not before a model is wanted.
"""

import copy
from typing import Any

import torch

from ..errors import ProbeError

T5_MASK = "<extra_id_0>"  # what stood for a dropped span in training
_T5_KIN = ("t5", "mt5", "umt5")
_AUTO_CLASSES = {
    "masked": "AutoModelForMaskedLM",
    "causal": "AutoModelForCausalLM",
    "encoder": "AutoModelForTextEncoding",
}


def kind_of(config: Any) -> str:
    """One of "masked", "causal", and "encoder" for a model that has no head of its own."""
    import transformers as hf

    if config.model_type in _T5_KIN:
        return "encoder"
    if not config.is_encoder_decoder:
        is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
        if type(config) in hf.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
            return "masked"
        if type(config) in hf.MODEL_FOR_CAUSAL_LM_MAPPING:
            return "causal"
    raise ProbeError(
        f"A {config.model_type} model is not a masked language model, a causal one or a T5."
        " Choose one such as google-bert/bert-base-cased or openai-community/gpt2."
    )


class AutoProbedModel:
    """Like transformers' Auto classes, for every kind of model that we accept."""

    @staticmethod
    def class_for(config: Any) -> Any:
        import transformers as hf

        return getattr(hf, _AUTO_CLASSES[kind_of(config)])

    @classmethod
    def from_config(cls, config: Any, **options: Any) -> Any:
        return cls.class_for(config).from_config(config, **options)

    @classmethod
    def random(cls, config: Any, seed: int, dtype: torch.dtype) -> Any:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.manual_seed(seed)
            return cls.from_config(copy.deepcopy(config), dtype=dtype).eval()

    @classmethod
    def parameter_count(cls, config: Any) -> int:
        with torch.device("meta"):
            return int(cls.from_config(copy.deepcopy(config)).num_parameters())
