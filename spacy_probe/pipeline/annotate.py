"""What a probe does to a Doc: it stores its parses, and may fill spaCy's own attributes."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..common.parse import Parse
from ..common.supervision import Supervision
from ..decoders import Decoder
from ..decoders.stored import to_json
from ..treebank.splitting import require_words, split_sentences
from . import filling
from .extensions import register_extensions
from .filling import TAGS, TREE
from .storage import PROBES, parse_records, store, treebank_spans

_ASSIGNED = {
    TREE: {"token.head", "token.dep", "token.is_sent_start", "token.sent_start", "doc.sents"},
    TAGS: {"token.pos"},
}


def sentences_of(doc: Doc, lang: str) -> list[Span]:
    """A treebank's own sentences come first: `doc.sents` is derived from its gold heads."""
    if (read := treebank_spans(doc)) is not None:
        return read
    require_words(doc, lang)
    return list(doc.sents) if doc.has_annotation("SENT_START") else split_sentences(doc, lang)


def may_fill(nlp: Language, name: str) -> list[str]:
    """Not what a later pipe assigns: a parser, for one, would take our sentences as given."""
    order = nlp.component_names
    later = order[order.index(name) + 1 :] if name in order else []
    running = (other for other in later if other not in nlp.disabled)
    assigned = {attribute for other in running for attribute in nlp.get_pipe_meta(other).assigns}
    return [part for part, attributes in _ASSIGNED.items() if attributes.isdisjoint(assigned)]


class Annotator(NamedTuple):
    """One probe's way of marking Docs."""

    name: str
    decoder: Decoder
    supervision: Supervision
    fills: Sequence[str] = (TREE, TAGS)
    overwrite: bool = False

    def __call__(
        self, doc: Doc, spans: Sequence[Span], parses: Sequence[Parse], seen: Sequence[bool]
    ) -> None:
        """Store a parse for each span, which together make up the Doc.

        `seen`: whether the probe was fitted to that sentence's gold tree. What it `fills` follows
        this probe, as `induced_head` does; but only the sentence starts do if the decoder gives no
        tree. What no probe made stays, unless `overwrite`.
        """
        register_extensions()
        if not spans:
            return
        is_tree, is_tagged = self.decoder.gives_tree, parses[0].upos is not None
        is_free = TREE in self.fills and (
            (self.overwrite and is_tree) or not filling.has_own_parse(doc)
        )
        filled = [TREE] if is_free and is_tree else []
        if is_tagged and TAGS in self.fills and (self.overwrite or not filling.has_own_tags(doc)):
            filled.append(TAGS)

        block, shared = to_json(self.decoder), {"supervision": self.supervision.to_json()}
        for span, parse, was_seen in zip(spans, parses, seen, strict=True):
            records = parse_records(parse, block, shared | {"filled": filled, "seen": was_seen})
            store(span, PROBES, self.name, parse.heads, records)
        if TREE in filled:
            filling.fill_tree(doc, self.name)
        elif is_free:
            filling.fill_only_sentences(doc, spans)
        if TAGS in filled:
            filling.fill_tags(doc, self.name)
