"""What spaCy's entry points load. spaCy imports this on every start, so it imports little."""

from typing import TYPE_CHECKING, Any

import spacy
from spacy.language import Language

from . import registry
from .pipeline.extensions import offer_extensions

if TYPE_CHECKING:
    from .pipeline.component import SaliencyParser

spacy.registry.probe_methods = registry.Blocks("methods")  # type: ignore[attr-defined]
spacy.registry.probe_decoders = registry.Blocks("decoders")  # type: ignore[attr-defined]
offer_extensions()


@spacy.registry.architectures("spacy_probe.MaskedLM.v1")
def make_masked_lm(
    name: Any = None,
    revision: str | None = None,
    random_seed: int | None = None,
    tokenizer_config: dict[str, Any] | None = None,
    lm_head: Any = None,
    spacing: str | None = None,
) -> dict[str, Any]:
    """A config's `model` block, for any Hugging Face model. The probe loads it on first use."""
    return {
        "name": name,
        "revision": revision,
        "random_seed": random_seed,
        "tokenizer_config": tokenizer_config,
        "lm_head": lm_head,
        "spacing": spacing,
    }


@Language.factory(
    "saliency_parser",
    assigns=[
        "token._.induced_head",
        "token._.induced_dep",
        "token._.induced_pos",
        "span._.impact",
        "span._.arc_probabilities",
        "doc._.probes",
    ],
    default_config={
        "model": {"@architectures": "spacy_probe.MaskedLM.v1"},
        "protocol": None,
        "fitted": None,
        "method": None,
        "decoder": None,
        "precision": None,
        "token_budget": None,
        "overwrite": False,
    },
)
def make_saliency_parser(
    nlp: Language,
    name: str,
    model: Any,
    protocol: str | None,
    fitted: str | None,
    method: Any,
    decoder: Any,
    precision: str | None,
    token_budget: int | None,
    overwrite: bool,
) -> "SaliencyParser":
    """A setting left at None comes from the protocol, or else is the default."""
    from .pipeline.component import SaliencyParser

    options = {
        "protocol": protocol,
        "fitted": fitted,
        "method": method,
        "decoder": decoder,
        "precision": precision,
        "token_budget": token_budget,
    }
    source = model if isinstance(model, dict) else {"name": model}
    return SaliencyParser(nlp, name, source, options, overwrite)
