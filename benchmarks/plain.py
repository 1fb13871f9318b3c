"""Both papers' methods as plain loops over stock transformers: the baseline and the tests' oracle.

One pass per row, float32, whole-vocabulary logits, every ordered pair. Do not tune this file.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from captum.attr import Saliency
from transformers import AutoModelForMaskedLM, AutoTokenizer


class Plain:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.model = AutoModelForMaskedLM.from_pretrained(name, dtype=torch.float32).eval()

    def encode(self, words: list[str]) -> tuple[torch.Tensor, np.ndarray]:
        """Piece ids, and each piece's word, or -1 for a special token."""
        encoding = self.tokenizer(words, is_split_into_words=True)
        owners = [-1 if owner is None else owner for owner in encoding.word_ids()]
        return torch.tensor(encoding["input_ids"]), np.array(owners)

    def rows(self, method: str, owners: np.ndarray) -> list[int]:
        """The positions that the method loops over."""
        return [p for p, owner in enumerate(owners) if owner >= 0 or method != "saliency"]

    def saliency(self, ids: torch.Tensor, owners: np.ndarray, position: int) -> np.ndarray:
        hidden = torch.where(torch.arange(len(ids)) == position, self.tokenizer.mask_token_id, ids)
        inputs = self.model.get_input_embeddings()(hidden).detach().unsqueeze(0).requires_grad_()

        def logits(embeddings: torch.Tensor) -> torch.Tensor:
            return self.model(inputs_embeds=embeddings).logits[:, position]

        return (
            Saliency(logits).attribute(inputs, target=ids[position].item())[0].norm(dim=1).numpy()
        )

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
