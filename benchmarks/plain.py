"""The methods as plain loops over stock transformers: the baseline and the tests' oracle.

One pass per row, float32, whole-vocabulary logits, every ordered pair. Do not tune this file.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from captum.attr import Saliency
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer


class Plain:
    """Both papers' methods, on a masked language model."""

    model_class: Any = AutoModelForMaskedLM

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = self.model_class.from_pretrained(name, dtype=torch.float32).eval()

    def encode(self, words: list[str]) -> tuple[torch.Tensor, np.ndarray]:
        """Piece ids of the words set a space apart, and each piece's word, or -1 for none."""
        text = " ".join(words)
        encoding = self.tokenizer(
            text, return_offsets_mapping=True, return_special_tokens_mask=True
        )
        word_ends = np.cumsum([len(word) + 1 for word in words]) - 1
        owners = np.searchsorted(word_ends, [end for _, end in encoding["offset_mapping"]])
        owners[np.array(encoding["special_tokens_mask"], bool)] = -1
        return torch.tensor(encoding["input_ids"]), owners

    def rows(self, method: str, owners: np.ndarray) -> list[int]:
        """The positions that the method loops over."""
        return [p for p, owner in enumerate(owners) if owner >= 0 or method != "saliency"]

    def saliency(self, ids: torch.Tensor, owners: np.ndarray, position: int) -> np.ndarray:
        hidden = torch.where(torch.arange(len(ids)) == position, self.tokenizer.mask_token_id, ids)
        return self._gradient_norms(hidden, position, ids[position].item())

    def perturbed_masking(self, ids: torch.Tensor, owners: np.ndarray, position: int) -> np.ndarray:
        same_word = torch.from_numpy((owners[:, None] == owners) & (owners >= 0))
        variants = torch.where(same_word | same_word[position], self.tokenizer.mask_token_id, ids)
        with torch.no_grad():
            seen = self.model.base_model(variants).last_hidden_state[:, position]
        return (seen - seen[position]).norm(dim=1).numpy()

    def matrix(self, method: str | Callable[..., Any], words: list[str]) -> np.ndarray:
        """`method` names one of the two above, or is a function like them."""
        ids, owners = self.encode(words)
        row = getattr(self, method) if isinstance(method, str) else method
        by_piece = np.zeros((len(ids), len(ids)))
        for position in self.rows(method if isinstance(method, str) else "saliency", owners):
            by_piece[position] = row(ids, owners, position)
        result = np.zeros((len(words), len(words)))
        for i, j in np.ndindex(result.shape):
            if i != j:
                result[i, j] = by_piece[owners == i][:, owners == j].mean()
        return result

    def _gradient_norms(self, ids: torch.Tensor, position: int, piece: Any) -> np.ndarray:
        inputs = self.model.get_input_embeddings()(ids).detach().unsqueeze(0).requires_grad_()

        def logits(embeddings: torch.Tensor) -> torch.Tensor:
            return self.model(inputs_embeds=embeddings).logits[:, position]

        return Saliency(logits).attribute(inputs, target=piece)[0].norm(dim=1).numpy()


class PlainCausal(Plain):
    """Saliency on a causal model: after a start token, each piece is predicted one place early."""

    model_class = AutoModelForCausalLM

    def encode(self, words: list[str]) -> tuple[torch.Tensor, np.ndarray]:
        ids, owners = super().encode(words)
        start = self.tokenizer.bos_token_id if owners[0] >= 0 else ids[0]
        return torch.tensor([start, *ids.numpy()[owners >= 0]]), np.r_[-1, owners[owners >= 0]]

    def saliency(self, ids: torch.Tensor, owners: np.ndarray, position: int) -> np.ndarray:
        return self._gradient_norms(ids, position - 1, ids[position].item())

    def matrix(self, method: str | Callable[..., Any], words: list[str]) -> np.ndarray:
        triangle = super().matrix(method, words)
        return triangle + triangle.T
