"""Matching fitted weights with models, and finding those that ship for a model."""

from functools import cache
from importlib import resources
from pathlib import Path

from ...errors import ProbeError
from ...models import Encoder
from .weights import RECORD, SIGNATURE, SUPERVISED, Weights


def belongs_to(weights: Weights, encoder: Encoder) -> bool:
    """A model is known by its weights, so its folder may be renamed and its weights rounded."""
    if encoder.checkpoint.sketch == weights.record["model_sketch"]:
        return True
    return SIGNATURE in weights.arrays and encoder.checkpoint.resembles(weights.arrays[SIGNATURE])


def require_model(weights: Weights, encoder: Encoder) -> None:
    if not belongs_to(weights, encoder):
        name, given = weights.model["name"], encoder.checkpoint.name
        other = f"{name} with other weights" if name == given else f"{name}, not {given}"
        commit = weights.record.get("model_commit")
        raise ProbeError(
            f"This probe was fitted to {other}. It means nothing on another model: use the one"
            f" that it was fitted to{f' (model.revision = {commit})' * bool(commit)}, or fit this"
            " one with `spacy probe fit`."
        )


@cache
def shipped() -> list[Weights]:
    folder = Path(str(resources.files("spacy_probe.configs"))) / "fitted"
    return [Weights.load(record.parent) for record in sorted(folder.glob(f"*/{RECORD}"))]


def find_shipped(encoder: Encoder, kind: str) -> Weights | None:
    return next((w for w in shipped() if w.kind == kind and belongs_to(w, encoder)), None)


def shipped_for(encoder: Encoder, kind: str) -> Weights:
    if weights := find_shipped(encoder, kind):
        return weights
    name = encoder.checkpoint.name
    models = [weights.model["name"] for weights in shipped() if weights.kind == kind]
    if encoder.checkpoint.random_seed is not None:
        name += " with random weights"
    elif name in models:
        name = f"these weights of {name}, which differ from those that the probe was fitted to"
    command = "TREEBANK --gold" if kind == SUPERVISED else "TEXT"
    raise ProbeError(
        f"No {kind} weights ship for {name}. Fit some with `spacy probe fit {command} --model MODEL"
        f" --output DIR`, and use them with `--fitted DIR`. Weights ship for: {', '.join(models)}."
    )
