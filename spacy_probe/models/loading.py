"""Loading a masked language model, and telling it apart from every other."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from ..errors import ModelUnavailable, ProbeError

_CONFIG_NOISE = ("_name_or_path", "transformers_version", "architectures", "dtype")


@dataclass
class Checkpoint:
    """A Hugging Face masked LM in float32, with its tokenizer and its provenance."""

    tokenizer: Any
    model: Any
    name: str
    revision: str | None = None
    has_lm_head: bool = True
    random_seed: int | None = None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the weights and the configuration, whatever name they go by."""
        config = self.model.config.to_dict()
        config = {key: value for key, value in config.items() if key not in _CONFIG_NOISE}
        header = json.dumps([config, self.tokenizer.mask_token_id], sort_keys=True, default=str)
        digest = hashlib.sha256(header.encode())
        trained = self.model if self.has_lm_head else self.model.base_model
        for weight in trained.parameters():
            digest.update(weight.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def provenance(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "revision": self.revision,
            "has_lm_head": self.has_lm_head,
            "random_seed": self.random_seed,
        }


def load_checkpoint(
    name: str,
    revision: str | None = None,
    random_seed: int | None = None,
    tokenizer_config: Mapping[str, Any] | None = None,
) -> Checkpoint:
    """Load by hub name or folder. With `random_seed`, keep the architecture but not the weights."""
    # transformers takes seconds to import, so not before a model is wanted.
    import transformers as hf

    source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        with _quiet(hf.logging):
            config = hf.AutoConfig.from_pretrained(name, **source)
            if type(config) not in hf.MODEL_FOR_MASKED_LM_MAPPING or not _is_encoder(config):
                raise ProbeError(
                    f"{name!r} is a {config.model_type} model that is not a masked language model."
                    " Choose a bidirectional encoder such as google-bert/bert-base-cased."
                )
            options = {"add_prefix_space": True, **(tokenizer_config or {}), **source}
            tokenizer = hf.AutoTokenizer.from_pretrained(name, **options)
            model, report = hf.AutoModelForMaskedLM.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True, **source
            )
    except ProbeError:
        raise
    except Exception as error:  # the hub, JSON, tokenizers and safetensors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(
            f"Cannot load the model {name!r}. Check the name or folder; without a network, give"
            f" a folder that holds the model. Cause: {cause}"
        ) from error

    missing = sorted(report["missing_keys"])
    if lacking := [key for key in missing if key.startswith(f"{model.base_model_prefix}.")]:
        raise ProbeError(f"{name!r} lacks weights of its encoder, such as {lacking[0]}.")
    has_vocabulary = len(tokenizer) > len(tokenizer.all_special_ids)
    if tokenizer.mask_token_id is None or not tokenizer.is_fast or not has_vocabulary:
        raise ProbeError(f"{name!r} needs a tokenizer.json with a vocabulary and a mask token.")
    if random_seed is not None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(random_seed)
            model = hf.AutoModelForMaskedLM.from_config(config, dtype=torch.float32)
    has_lm_head = not missing or random_seed is not None
    return Checkpoint(tokenizer, model, name, _commit(name, revision), has_lm_head, random_seed)


def _is_encoder(config: Any) -> bool:
    return not (getattr(config, "is_decoder", False) or config.is_encoder_decoder)


def _commit(name: str, revision: str | None) -> str | None:
    """The hub commit that was just loaded. A folder has none."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return None
    config_file = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config_file).parent.name if isinstance(config_file, str) else revision


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hold back transformers' loading report: `load_checkpoint` acts on what matters in it."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
