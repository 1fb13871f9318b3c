"""BERT, RoBERTa, XLM-R, CamemBERT and DistilBERT, which differ only in their parts' names."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...registry import families
from ..linear import FrozenLinear
from ..rows import Repeats, Rows
from .base import Family


@dataclass(frozen=True)
class _Names:
    """Where an architecture keeps its parts."""

    layers: str = "encoder.layer"
    query_key_value: tuple[str, ...] = tuple(
        f"attention.self.{part}" for part in ("query", "key", "value")
    )
    linears: tuple[str, ...] = ("attention.output.dense", "intermediate.dense", "output.dense")
    norms: tuple[str, ...] = ("attention.output.LayerNorm", "output.LayerNorm")
    head: tuple[str, ...] = ("lm_head.dense", "lm_head.layer_norm")
    activation: str = "hidden_act"


_NAMES = {
    "bert": _Names(head=("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm")),
    "roberta": _Names(),
    "xlm-roberta": _Names(),
    "camembert": _Names(),
    "distilbert": _Names(
        layers="transformer.layer",
        query_key_value=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        linears=("attention.out_lin", "ffn.lin1", "ffn.lin2"),
        norms=("sa_layer_norm", "output_layer_norm"),
        head=("vocab_transform", "vocab_layer_norm"),
        activation="activation",
    ),
}


class _Layer:
    """A layer's parts, with one product for the scaled queries, the keys and the values."""

    def __init__(self, module: Any, names: _Names, heads: int) -> None:
        parts = [module.get_submodule(name) for name in names.query_key_value]
        weight, bias = torch.cat([p.weight for p in parts]), torch.cat([p.bias for p in parts])
        hidden = len(parts[0].bias)
        for values in (weight, bias):
            values[:hidden] *= (hidden // heads) ** -0.5
        self.project = FrozenLinear(weight, bias, parts[0].precision)
        self.merge, self.expand, self.contract = map(module.get_submodule, names.linears)
        self.first_norm, self.second_norm = map(module.get_submodule, names.norms)


class Bert(Family):
    scale = 1.0

    def __init__(self, model: Any, dtype: torch.dtype, causal: bool) -> None:
        super().__init__(model, dtype, causal)
        names = _NAMES[self.config.model_type]
        modules = self.base.get_submodule(names.layers)
        self.layers = [_Layer(module, names, self.heads) for module in modules]
        self.head_dense, self.head_norm = map(self.frozen.get_submodule, names.head)

    @classmethod
    def fits(cls, config: Any) -> bool:
        return (
            getattr(config, _NAMES[config.model_type].activation) == "gelu"
            and getattr(config, "position_embedding_type", "absolute") == "absolute"
            and not getattr(config, "is_decoder", False)
        )

    def enter(self, embeddings: Tensor, rows: Rows) -> Tensor:
        return rows.unpad(self.base.embeddings(input_ids=None, inputs_embeds=rows.pad(embeddings)))

    def project(
        self, layer: int, states: Tensor, rows: Rows, repeats: Repeats | None
    ) -> tuple[Tensor, ...]:
        projected = self.layers[layer].project.multiply(states, repeats=repeats)
        return projected.unflatten(-1, (3, self.heads, -1)).unbind(1)

    def finish(
        self, layer: int, states: Tensor, context: Tensor, repeats: Repeats | None
    ) -> Tensor:
        parts = self.layers[layer]
        states = parts.first_norm(parts.merge.added_to(states, context))
        inner = parts.expand.multiply(states, "gelu")
        return parts.second_norm(parts.contract.added_to(states, inner))

    def before_vocabulary(self, top: Tensor) -> Tensor:
        return self.head_norm(F.gelu(self.head_dense(top)))


for _model_type in _NAMES:
    families.register(_model_type, func=Bert)
