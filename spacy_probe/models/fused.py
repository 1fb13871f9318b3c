"""The tuned forward pass that BERT, RoBERTa, XLM-R and DistilBERT share."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .linear import FrozenLinear
from .stock import StockNetwork, Trace

_SOFTMAX_WIDTH = 32  # torch's bfloat16 softmax is slow on the part of a row beyond a multiple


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


_FAMILY = {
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


def is_bert_family(config: Any) -> bool:
    names = _FAMILY.get(config.model_type)
    return names is not None and getattr(config, names.activation) == "gelu"


def _attend(projected: Tensor) -> Tensor:
    """(rows, length, 3, heads, head size) to (rows, length, hidden). Queries come scaled."""
    if projected.is_cpu and projected.dtype != torch.float32:
        # On a CPU, torch's fused kernel takes several times as long as this in bfloat16.
        query, key, value = projected.permute(2, 0, 3, 1, 4).contiguous().unbind()
        length = key.shape[-2]
        scores = F.pad(query @ key.mT, (0, -length % _SOFTMAX_WIDTH), value=-torch.inf)
        context = scores.softmax(-1)[..., :length].contiguous() @ value
    else:
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        context = F.scaled_dot_product_attention(query, key, value, scale=1)
    return context.transpose(1, 2).flatten(2)


class _Layer:
    """Products run in the chosen precision; the residual stream and the norms stay in float32."""

    def __init__(self, module: Any, names: _Names, heads: int) -> None:
        parts = [module.get_submodule(name) for name in names.query_key_value]
        weight, bias = torch.cat([p.weight for p in parts]), torch.cat([p.bias for p in parts])
        hidden = len(parts[0].bias)
        for values in (weight, bias):
            values[:hidden] *= (hidden // heads) ** -0.5
        self.project = FrozenLinear(weight, bias, parts[0].dtype)
        self.merge, self.expand, self.contract = map(module.get_submodule, names.linears)
        self.first_norm, self.second_norm = map(module.get_submodule, names.norms)
        self.heads = heads

    def __call__(self, states: Tensor, read: Tensor | None = None) -> Tensor:
        """All positions' next states, or with `read` only those positions'."""
        context = _attend(self.project.multiply(states).unflatten(-1, (3, self.heads, -1)))
        if read is not None:
            context, states = context.flatten(0, 1)[read], states.flatten(0, 1)[read]
        states = self.first_norm(states + self.merge.multiply(context))
        inner = self.expand.multiply(states, gelu=True)
        return self.second_norm(states + self.contract.multiply(inner))


class FusedNetwork(StockNetwork):
    """One product for queries, keys and values; the last layer and the head only where read."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        super().__init__(model, dtype)
        names = _FAMILY[model.config.model_type]
        heads = model.config.num_attention_heads
        modules = self.model.base_model.get_submodule(names.layers)
        self.layers = [_Layer(module, names, heads) for module in modules]
        self.head_dense, self.head_norm = map(self.model.get_submodule, names.head)
        self.vocabulary = self.model.get_output_embeddings()

    def trace(self, embeddings: Tensor, read: Tensor) -> Trace:
        below = [self.model.base_model.embeddings(input_ids=None, inputs_embeds=embeddings)]
        for layer in self.layers[:-1]:
            below.append(layer(below[-1]))
        return Trace(below, self.layers[-1](below[-1], read))

    def logits(self, top: Tensor) -> Tensor:
        return self.vocabulary(self._transform(top))

    def piece_logits(self, top: Tensor, pieces: Tensor) -> Tensor:
        products = self._transform(top) * self.vocabulary.weight[pieces]
        return products.sum(-1) + self.vocabulary.bias[pieces]

    def _transform(self, top: Tensor) -> Tensor:
        return self.head_norm(F.gelu(self.head_dense(top)))
