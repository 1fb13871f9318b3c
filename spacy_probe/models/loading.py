"""Loading a language model by hub name or folder, and refusing one that would run as another."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch

from ..errors import ModelUnavailable, ProbeError, require_choice
from .adapters import ADAPTER_CONFIG, Adapter
from .architectures import HEADLESS, AutoProbedModel, kind_of
from .checkpoint import Checkpoint
from .heads import borrow_head
from .vocabulary import SPACINGS

LARGE = 300_000_000  # parameters, from which bfloat16 holds the weights only in that type
# Saved with many checkpoints, and no part of what the encoder learned.
_IDLE = {"pooler", "position_ids", "token_type_ids", "inv_freq", "masked_bias", "_weight"}
_CAUSAL_MASKS = ("attn.bias", "attention.bias")


def load_checkpoint(
    name: str,
    revision: str | None = None,
    random_seed: int | None = None,
    tokenizer_config: Mapping[str, Any] | None = None,
    spacing: str = "natural",
    lm_head: str | None = None,
) -> Checkpoint:
    """Load in float32. With `random_seed`, keep the architecture but not the weights.

    `spacing="every_word"` puts a space before each word, however the sentence is written.
    `lm_head` names the model whose language-model head a fine-tuned one borrows.
    """
    return load_for("float32", name, revision, random_seed, tokenizer_config, spacing, lm_head)


def load_for(
    precision: str,
    name: str,
    revision: str | None = None,
    random_seed: int | None = None,
    tokenizer_config: Mapping[str, Any] | None = None,
    spacing: str = "natural",
    lm_head: str | None = None,
) -> Checkpoint:
    """`load_checkpoint`, except that a large model that will run in bfloat16 is held in it."""
    require_choice("spacing", spacing, SPACINGS)
    if lm_head is not None and random_seed is not None:
        raise ProbeError("A model with random weights cannot have a borrowed lm_head.")
    if revision is not None and Path(name).is_dir():
        raise ProbeError(
            f"{name!r} is a folder, which has no revision {revision!r}. Leave the revision out,"
            " and name a folder for each checkpoint, or name the model on the hub."
        )
    with _reading(name):
        adapter = Adapter.find(name, revision)
        with adapter.base() if adapter else nullcontext((name, revision)) as base:
            config = _read("AutoConfig", *base)
            kind = kind_of(config)
            _check_config(name, config)
            source = (name, revision) if adapter and adapter.has_tokenizer() else base
            tokenizer = _read("AutoTokenizer", *source, tokenizer_config)
            _check_tokenizer(name, tokenizer, kind)
            compact = precision == "bfloat16" and AutoProbedModel.parameter_count(config) >= LARGE
            dtype = torch.bfloat16 if compact else torch.float32
            if random_seed is None:
                model, has_lm_head = _trained(name, *base, config, dtype)
            else:
                model, has_lm_head = AutoProbedModel.random(config, random_seed, dtype), True
        if adapter and random_seed is None:
            adapter.merge_into(model)
    has_lm_head = kind not in HEADLESS and (has_lm_head or lm_head is not None)
    commit = _commit(name, revision)
    checkpoint = Checkpoint(tokenizer, model, name, commit, has_lm_head, random_seed, spacing)
    if lm_head is not None:
        borrow_head(checkpoint, load_for(precision, str(lm_head)))
    return checkpoint


def _read(
    auto_class: str, name: str, revision: str | None, options: Mapping[str, Any] | None = None
) -> Any:
    import transformers as hf

    options = {**(options or {}), "revision": revision, "trust_remote_code": False}
    return getattr(hf, auto_class).from_pretrained(name, **options)


def _trained(
    name: str, base: str, revision: str | None, config: Any, dtype: torch.dtype
) -> tuple[Any, bool]:
    """The model with the weights of `base`, and whether those include its head."""
    options = {"revision": revision, "trust_remote_code": False, "output_loading_info": True}
    model, report = AutoProbedModel.from_pretrained(base, config, dtype=dtype, **options)
    _check_weights(name, model, report)
    return model, not report["missing_keys"]


def _check_config(name: str, config: Any) -> None:
    if any(getattr(c, "quantization_config", None) for c in (config, config.get_text_config())):
        raise ProbeError(
            f"{name!r} is a quantised checkpoint, whose layers cannot be probed. Name the model"
            " that it was made from. In bfloat16, that takes half the usual memory."
        )


def _check_tokenizer(name: str, tokenizer: Any, kind: str) -> None:
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ProbeError(f"{name!r} needs a tokenizer.json with a vocabulary.")
    if kind == "masked" and tokenizer.mask_token_id is None:
        raise ProbeError(f"The tokenizer of {name!r} has no mask token.")


def _check_weights(name: str, model: Any, report: Mapping[str, Any]) -> None:
    """The encoder must find all its weights in the files, and use all that they hold for it."""
    parts = {part for part, _ in model.base_model.named_children()}

    def is_the_encoders(key: str) -> bool:
        return key.split(".")[0] in {model.base_model_prefix, *parts}

    if lacking := sorted(filter(is_the_encoders, report["missing_keys"])):
        raise ProbeError(f"{name!r} lacks weights of its encoder, such as {lacking[0]}.")
    for key in sorted(filter(is_the_encoders, report["unexpected_keys"])):
        if _IDLE.isdisjoint(key.split(".")) and not key.endswith(_CAUSAL_MASKS):
            raise ProbeError(
                f"{name!r} has encoder weights that transformers' {model.config.model_type} code"
                f" leaves unused, such as {key}, so it would run as another model."
            )


def _commit(name: str, revision: str | None) -> str | None:
    """The hub commit that was just loaded. A folder has none."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return None
    for file in ("config.json", ADAPTER_CONFIG):
        if isinstance(path := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(path).parent.name
    return revision


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Show a download's progress, but not transformers' loading report: we act on that."""
    from huggingface_hub import utils as hub
    from transformers import logging

    verbosity, own_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    download_bars = not hub.are_progress_bars_disabled()
    logging.set_verbosity_error()
    if own_bars:
        logging.disable_progress_bar()  # which also turns off the hub's
        if download_bars:
            hub.enable_progress_bars()
    try:
        yield
    except ProbeError:
        raise
    except Exception as error:  # the hub, JSON, tokenizers and safetensors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(
            f"Cannot load the model {name!r}. Check the name or folder; without a network, give"
            f" a folder that holds the model. Cause: {cause}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if own_bars:
            logging.enable_progress_bar()
            if not download_bars:
                hub.disable_progress_bars()
