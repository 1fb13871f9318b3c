"""A model inside a saved pipeline, in spacy-transformers' format."""

from typing import Any

import srsly
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim

from ..config.layering import Section
from ..models import AutoProbedModel, Checkpoint

_NEED_NO_FILES = {"random_seed", "spacing"}


def pack_model(checkpoint: Checkpoint) -> bytes:
    # safetensors refuses tied weights, so the shim is shown copies.
    hook = checkpoint.model.register_state_dict_post_hook(_untie)
    try:
        weights = _shim(checkpoint.tokenizer, checkpoint.model).to_bytes()
    finally:
        hook.remove()
    return srsly.msgpack_dumps([checkpoint.provenance(), weights])


def source_of_version_1(data: bytes, configured: Section) -> Section:
    """The `model` settings of a pipeline that recorded only the name and the seed among them."""
    provenance = srsly.msgpack_loads(data)[0]
    source = configured | {key: provenance[key] for key in ("name", "random_seed")}
    return {key: value for key, value in source.items() if value is not None}


def unpack_model(data: bytes, saved: Section, wanted: Section) -> Checkpoint | None:
    """The model for the settings `wanted`, or None if that of `saved` cannot give it."""
    changed = {key for key in saved | wanted if saved.get(key) != wanted.get(key)}
    if changed - _NEED_NO_FILES:
        return None
    provenance, weights = srsly.msgpack_loads(data)
    loaded = _shim(None, None).from_bytes(weights)._hfmodel
    if "spacing" in wanted:
        provenance["spacing"] = wanted["spacing"]
    checkpoint = Checkpoint(loaded.tokenizer, loaded.transformer.eval(), **provenance)
    return checkpoint.randomised(wanted["random_seed"]) if "random_seed" in changed else checkpoint


def _shim(tokenizer: Any, transformer: Any) -> Any:
    # The tokenizer is saved as tokenizer.json; the shim's copy of a vocabulary file is unused.
    return HFShim(HFObjects(tokenizer, transformer, b""), model_cls=AutoProbedModel)


def _untie(module: Any, state: dict[str, Any], *unused: Any) -> None:
    seen = set()
    for name, weight in state.items():
        if weight.data_ptr() in seen:
            state[name] = weight.clone()
        seen.add(weight.data_ptr())
