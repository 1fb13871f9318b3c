"""What spaCy's entry points load. spaCy imports this on every start, so it imports little."""

from typing import TYPE_CHECKING, Any

import spacy
from spacy.language import Language
from thinc.api import Model

from . import registry
from .pipeline.extensions import register_extensions

if TYPE_CHECKING:
    from .pipeline.component import SaliencyParser

spacy.registry.probe_methods = registry.methods  # type: ignore[attr-defined]
spacy.registry.probe_decoders = registry.decoders  # type: ignore[attr-defined]
register_extensions()


@spacy.registry.architectures("spacy_probe.MaskedLM.v1")
def make_masked_lm(
    name: Any = None,
    revision: str | None = None,
    random_seed: int | None = None,
    tokenizer_config: dict[str, Any] | None = None,
) -> Model:
    """Any Hugging Face masked LM. It loads on first use, so a saved pipeline needs no network."""
    from .pipeline.masked_lm import MaskedLM

    source = {
        "name": name,
        "revision": revision,
        "random_seed": random_seed,
        "tokenizer_config": tokenizer_config,
    }
    return MaskedLM({key: value for key, value in source.items() if value is not None})


@Language.factory(
    "saliency_parser",
    assigns=["token._.induced_head", "span._.impact", "doc._.probes"],
    default_config={
        "model": {"@architectures": "spacy_probe.MaskedLM.v1"},
        "protocol": None,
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
    model: Model,
    protocol: str | None,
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
        "method": method,
        "decoder": decoder,
        "precision": precision,
        "token_budget": token_budget,
    }
    return SaliencyParser(name, nlp.lang or "xx", model, options, overwrite)  # type: ignore[arg-type]
