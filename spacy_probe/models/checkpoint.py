"""A model with its tokenizer, its provenance, and what tells it from every other."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from ..errors import ProbeError, require_choice
from .architectures import HEADLESS, T5_MASK, AutoProbedModel, kind_of
from .lending import drop_recorders, hooks_of, is_lent, lend
from .likeness import alike, signature_of, sketch_of
from .pieces import MAX_PIECES
from .vocabulary import SPACINGS, Vocabulary

_CONFIG_NOISE = ("_name_or_path", "transformers_version", "architectures", "dtype")
_HASHED_AT_ONCE = 2**22  # values; bounds the float32 copy of weights that are held in bfloat16


@dataclass(frozen=True)
class Outline:
    """What methods need to know of a model before any pass is run."""

    model_type: str
    layers: int
    heads: int  # 0 for a model without attention
    hidden: int
    window: int  # the most pieces that it reads at once
    causal: bool
    mask_id: int | None


class Checkpoint:
    """A Hugging Face language model. `Checkpoint(tokenizer, model, **provenance())` rebuilds it."""

    def __init__(
        self,
        tokenizer: Any,
        model: Any,
        name: str,
        revision: str | None = None,
        has_lm_head: bool = True,
        random_seed: int | None = None,
        spacing: str | None = None,
        lm_head: str | None = None,
    ) -> None:
        if spacing is None:  # the provenance of a pipeline in format 1
            _drop_prefix_space(tokenizer)
        self.tokenizer, self.model = tokenizer, model
        self.name, self.revision, self.random_seed = name, revision, random_seed
        self.has_lm_head, self.lm_head = has_lm_head, lm_head
        self.spacing = "natural" if spacing is None else spacing
        require_choice("spacing", self.spacing, SPACINGS)

    def provenance(self) -> dict[str, Any]:
        names = ("name", "revision", "has_lm_head", "random_seed", "spacing", "lm_head")
        return {name: getattr(self, name) for name in names}

    def randomised(self, seed: int) -> "Checkpoint":
        """The same architecture and tokenizer, with freshly initialised weights."""
        if self.lm_head is not None:
            raise ProbeError("A model with random weights cannot have a borrowed lm_head.")
        model = AutoProbedModel.random(self.model.config, seed, self.model.dtype)
        changes: dict[str, Any] = {
            "random_seed": seed,
            "has_lm_head": kind_of(model.config) not in HEADLESS,
        }
        return Checkpoint(self.tokenizer, model, **self.provenance() | changes)

    @cached_property
    def outline(self) -> Outline:
        config, kind = self.model.config.get_text_config(), kind_of(self.model.config)
        mask = T5_MASK if kind == "encoder" else self.tokenizer.mask_token
        return Outline(
            model_type=self.model.config.model_type,
            layers=config.num_hidden_layers,
            heads=getattr(config, "num_attention_heads", 0),
            hidden=config.hidden_size,
            window=self._window(),
            causal=kind == "causal",
            mask_id=None
            if kind == "causal" or not mask
            else self.tokenizer.convert_tokens_to_ids(mask),
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        vocabulary = Vocabulary.of(self.tokenizer, self.spacing)
        if not self.outline.causal:
            return vocabulary
        # Without a start token nothing predicts the first word, and it becomes the attention sink.
        tokenizer, config = self.tokenizer, self.model.config.get_text_config()
        starts = [
            *vocabulary.opening,
            tokenizer.bos_token_id,
            getattr(config, "bos_token_id", None),
        ]
        starts += [tokenizer.eos_token_id, tokenizer.pad_token_id]
        real = (piece for piece in starts if isinstance(piece, int) and 0 <= piece < len(tokenizer))
        if (start := next(real, None)) is None:
            raise ProbeError(f"{self.name!r} has no special token that could start a sentence.")
        return replace(vocabulary, opening=[start], closing=[])

    @property
    def fingerprint(self) -> str:
        """A digest of the weights and the configuration, whatever name they go by.

        That of a lent model is taken anew each time, and also covers where it has hooks.
        """
        return self._digest() if self.may_have_changed() else self._first_digest

    @cached_property
    def sketch(self) -> str:
        """A digest of a sample of the weights below the head. Training changes it, but the name,
        the head, bfloat16 and the version of transformers do not.
        """
        return sketch_of(self.model.base_model.parameters())

    @cached_property
    def signature(self) -> np.ndarray:
        """A sample of the weights below the head, to be stored for `resembles`."""
        return signature_of(self.model.base_model.parameters())

    def resembles(self, signature: np.ndarray) -> bool:
        """Whether this is the model that had that signature: perhaps rounded, but not trained."""
        return alike(self.signature, signature)

    def may_have_changed(self) -> bool:
        """Whether the model is lent. One that shows hooks or edited weights counts as lent too."""
        if not is_lent(self.model):
            modules, weights, sample = self._as_first_used
            if hooks_of(modules) or signature_of(weights).tobytes() != sample:
                lend(self.model)
        return is_lent(self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        """The weights travel along, for a machine that lacks the files."""
        drop_recorders(self.model)
        return Checkpoint, (self.tokenizer, self.model, *self.provenance().values())

    @cached_property
    def _as_first_used(self) -> tuple[list[torch.nn.Module], list[torch.Tensor], bytes]:
        weights = list(self.model.parameters())
        return list(self.model.modules()), weights, signature_of(weights).tobytes()

    @cached_property
    def _first_digest(self) -> str:
        return self._digest()

    def _digest(self) -> str:
        config = self.model.config.to_dict()
        config = {key: value for key, value in config.items() if key not in _CONFIG_NOISE}
        described = [config, self.outline.mask_id, *hooks_of(self.model.modules())]
        header = json.dumps(described, sort_keys=True, default=str)
        digest = hashlib.sha256(header.encode())
        trained = self.model if self.has_lm_head else self.model.base_model
        for weight in trained.parameters():
            for part in weight.detach().flatten().split(_HASHED_AT_ONCE):
                digest.update(part.cpu().float().numpy().data)
        return digest.hexdigest()

    def _window(self) -> int:
        limit = min(self.tokenizer.model_max_length, 2 * MAX_PIECES)  # 1e30 where none is set
        positions = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        if not positions or positions < 0:
            return int(limit)
        # RoBERTa and its kin number positions from just after the padding index.
        embeddings = getattr(self.model.base_model, "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        return int(min(limit, positions - (0 if padding is None else padding + 1)))


def _drop_prefix_space(tokenizer: Any) -> None:
    """Format 1 saved every byte-level tokenizer with a space forced before the first word."""
    from tokenizers.pre_tokenizers import ByteLevel

    if isinstance(pre_tokenizer := tokenizer.backend_tokenizer.pre_tokenizer, ByteLevel):
        pre_tokenizer.add_prefix_space = False
        tokenizer.add_prefix_space = tokenizer.init_kwargs["add_prefix_space"] = False
