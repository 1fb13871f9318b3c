"""The masked LM as a thinc model, around spacy-transformers' wrapper."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import srsly
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_wrapper import HFWrapper
from thinc.api import Model, get_torch_default_device
from transformers import AutoModelForMaskedLM

from ..common.impact import Impact
from ..common.words import Words
from ..compute.measuring import measure
from ..config.settings import Settings
from ..models import Checkpoint, Encoder, load_checkpoint
from ..models.encoder import guard_fork


class Request(NamedTuple):
    settings: Settings
    sentences: Sequence[Words]


class MaskedLM(Model[Request, list[Impact]]):
    """Maps sentences to impact matrices. It is frozen: there is nothing to train."""

    def __init__(self, source: dict[str, Any]) -> None:
        super().__init__("masked_lm", _forward, layers=[_wrapper(None, None)])
        self.source = source  # the arguments of `load_checkpoint`
        self.device = get_torch_default_device()
        self._checkpoint: Checkpoint | None = None
        self._encoder: tuple[object, Encoder] | None = None

    @property
    def checkpoint(self) -> Checkpoint:
        if self._checkpoint is None:
            guard_fork()
            self._checkpoint = load_checkpoint(**self.source)
            self.layers[0] = _wrapper(self._checkpoint.tokenizer, self._checkpoint.model)
        return self._checkpoint

    def encoder(self, settings: Settings) -> Encoder:
        key = (settings.precision, settings.token_budget)
        if self._encoder is None or self._encoder[0] != key:
            self._encoder = key, Encoder(self.checkpoint, key[0], self.device, key[1])
        return self._encoder[1]

    def to_bytes(self) -> bytes:
        provenance = self.checkpoint.provenance()
        # safetensors refuses tied weights, so the shim is shown copies.
        hook = self.checkpoint.model.register_state_dict_post_hook(_untie)
        try:
            return srsly.msgpack_dumps([provenance, self.layers[0].shims[0].to_bytes()])
        finally:
            hook.remove()

    def from_bytes(self, bytes_data: bytes) -> "MaskedLM":
        provenance, weights = srsly.msgpack_loads(bytes_data)
        loaded = self.layers[0].shims[0].from_bytes(weights)._hfmodel  # type: ignore[attr-defined]
        self._checkpoint = Checkpoint(loaded.tokenizer, loaded.transformer.eval(), **provenance)
        self._encoder = None
        return self


def _forward(model: Any, request: Request, is_train: bool) -> tuple[list[Impact], Callable]:
    encoder = model.encoder(request.settings)
    (impacts,) = measure(encoder, [request.settings.method], request.sentences).impacts
    return impacts, lambda gradient: None


def _wrapper(tokenizer: Any, transformer: Any) -> Model:
    # The tokenizer is saved as tokenizer.json; the wrapper's copy of a vocabulary file is unused.
    return HFWrapper(HFObjects(tokenizer, transformer, b""), model_cls=AutoModelForMaskedLM)


def _untie(module: Any, state: dict[str, Any], *unused: Any) -> None:
    state.update({name: weight.clone() for name, weight in state.items()})
