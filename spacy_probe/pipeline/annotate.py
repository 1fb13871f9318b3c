"""What a probe does to a Doc: it stores its trees, and may fill spaCy's own parse."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..common.impact import Impact
from ..decoders import Decoder
from ..decoders.stored import to_json
from .extensions import register_extensions
from .storage import (
    PROBES,
    impact_records,
    offsets,
    records_of,
    set_parse,
    span_text,
    store,
    treebank_spans,
)
from .trees import INDUCED_LABELS, has_own_parse

__all__ = ["annotate", "mark_fitted_to_gold", "may_fill", "span_text", "treebank_spans"]

_STRUCTURE = {"token.head", "token.dep", "token.is_sent_start", "token.sent_start", "doc.sents"}


class Parse(Protocol):
    @property
    def impact(self) -> Impact: ...

    @property
    def heads(self) -> np.ndarray: ...


def may_fill(nlp: Language, name: str) -> bool:
    """False if a later pipe parses or splits sentences: it would take what we fill as given."""
    order = nlp.component_names
    later = order[order.index(name) + 1 :] if name in order else []
    running = (other for other in later if other not in nlp.disabled)
    return all(_STRUCTURE.isdisjoint(nlp.get_pipe_meta(other).assigns) for other in running)


def annotate(
    doc: Doc,
    name: str,
    spans: Sequence[Span],
    parses: Sequence[Parse],
    decoder: Decoder,
    *,
    overwrite: bool,
    fill: bool,
) -> None:
    """Store a parse for each span, which together make up the Doc.

    With `fill`, `token.head` follows this probe, as `induced_head` does; or only the sentence
    starts do, if the decoder gives no tree. A parse that no probe made stays, unless `overwrite`.
    """
    register_extensions()
    if not spans:
        return
    replace = fill and ((overwrite and decoder.gives_tree) or not has_own_parse(doc))
    block = to_json(decoder)
    for span, parse in zip(spans, parses, strict=True):
        store(span, PROBES, name, parse.heads, impact_records(parse.impact, block))
    if replace and decoder.gives_tree:
        heads = np.concatenate([offsets(parse.heads) for parse in parses])
        root, other = INDUCED_LABELS
        set_parse(doc, heads, [other if head else root for head in heads.tolist()])
    elif replace:
        _set_only_sentences(doc, spans)


def mark_fitted_to_gold(spans: Sequence[Span], name: str, seen: Sequence[bool]) -> None:
    """After `annotate`. `seen`: whether each sentence's own gold tree was among those fitted to."""
    for span, was_seen in zip(spans, seen, strict=True):
        for token in span:  # on each, so that any part of the sentence keeps the mark
            records_of(token, PROBES)[name].update(fitted_to_gold=True, seen=bool(was_seen))


def _set_only_sentences(doc: Doc, spans: Sequence[Span]) -> None:
    if doc.has_annotation("DEP"):  # an earlier probe's; roots first, so that spaCy drops its edges
        for label in ("ROOT", ""):
            set_parse(doc, np.zeros(len(doc), np.int64), [label] * len(doc))
    starts: Any = np.full(len(doc), -1)
    starts[[span.start for span in spans]] = 1
    doc.from_array(["SENT_START"], starts.astype(np.uint64))
