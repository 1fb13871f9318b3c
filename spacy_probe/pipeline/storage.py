"""How trees and matrices are kept on a Doc.

Each token holds a small JSON-safe record per tree, with relative positions only. Token-level
data is what survives `DocBin`, `Span.as_doc` and `Doc.from_docs`. A record also holds its
token's text, so a sentence that was retokenised is recognised, and then shows nothing.
"""

import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..common.impact import Impact
from ..common.parse import Parse
from ..common.supervision import Supervision
from ..common.words import Text
from ..errors import ProbeError

FORMAT_VERSION = 3  # docs/formats.md says what each version lacks
PROBES, GOLD = "probe_records", "gold_records"  # token extensions, each {tree's name: record}

Record = dict[str, Any]


class StoredTree(NamedTuple):
    """A stored sentence, or as much of it as the Doc still has."""

    span: Span
    records: list[Record]

    @property
    def is_whole(self) -> bool:
        return len(self.records) == self.records[0]["size"]

    def head(self, token: Token) -> Token | None:
        offset = self.records[token.i - self.span.start]["head"]
        inside = offset is not None and self.span.start <= token.i + offset < self.span.end
        return token.nbor(offset) if inside else None

    def heads(self) -> np.ndarray | None:
        """As in CoNLL-U, or None if there are none. A head outside the Doc becomes 0."""
        if self.records[0]["head"] is None:
            return None
        ids = np.arange(1, len(self.records) + 1)
        heads = ids + [record["head"] for record in self.records]
        return np.where((heads == ids) | (heads < 1) | (heads > len(ids)), 0, heads)

    def column(self, key: str) -> list[str] | None:
        """Each token's "dep" or "upos", or None if the tree has none."""
        return [record[key] for record in self.records] if self.records[0].get(key) else None

    @property
    def supervision(self) -> Supervision | None:
        """None for gold. Before version 3, a Doc recorded only that a probe was fitted to gold."""
        first = self.records[0]
        if "supervision" in first:
            return Supervision(**first["supervision"])
        from ..treebank.writer import FITTED_TO_GOLD  # spaCy imports this module on every start

        return FITTED_TO_GOLD if first.get("fitted_to_gold") else None

    def impact(self) -> np.ndarray:
        rows = [np.frombuffer(a2b_base64(r["impact"]), "<f4") for r in self.records]
        first = self.records[0]["position"]
        return np.stack(rows)[:, first : first + len(rows)]

    def arc_probabilities(self) -> np.ndarray | None:
        """None for a sentence that was cut, and for one stored without its decoder."""
        if not self.is_whole or "decoder" not in self.records[0]:
            return None
        from ..decoders import arc_probabilities
        from ..decoders.stored import from_json

        starts = [record["start"] for record in self.records]
        impact = Impact(self.impact(), None if None in starts else np.array(starts, np.float32))
        decoder = from_json(self.records[0]["decoder"])
        return arc_probabilities(decoder, impact, span_text(self.span))


def span_text(span: Span) -> Text:
    """All that a probe may see of a sentence, blank tokens included."""
    tokens = [*span]
    return Text.of([token.text for token in tokens], [bool(token.whitespace_) for token in tokens])


def records_of(token: Token, slot: str) -> dict[str, Record]:
    return token.doc.user_data.get(_key(token, slot)) or {}


def _key(token: Token, slot: str) -> Any:
    """Where spaCy keeps `token._.<slot>`. Going through `token._` is several times slower."""
    return "._.", slot, token.idx, None


def store(
    span: Span, slot: str, name: str, heads: np.ndarray | None, extras: Sequence[Record]
) -> None:
    """Keep a tree as the latest on each token, with one extra dict for each."""
    tokens, user_data = [*span], span.doc.user_data
    texts = [token.text for token in tokens]
    sentence = zlib.crc32(" ".join(texts).encode(errors="replace"))
    relative = [None] * len(span) if heads is None else offsets(heads).tolist()
    for position, token in enumerate(tokens):
        record = {
            "version": FORMAT_VERSION,
            "text": texts[position],
            "sentence": sentence,
            "size": len(tokens),
            "position": position,
            "head": relative[position],
            **extras[position],
        }
        key = _key(token, slot)
        records = dict(user_data.get(key) or ())  # a copy, since Docs may share the old one
        records.pop(name, None)
        records[name] = record
        user_data[key] = records


def parse_records(parse: Parse, decoder: str | None, shared: Record) -> list[Record]:
    """What each token keeps of a probe's parse. `decoder` is its config block as JSON.

    Every token gets what is `shared`, so that any part of the sentence still has it.
    """
    assert parse.impact is not None
    rows = np.ascontiguousarray(parse.impact.matrix, "<f4")
    starts = [None] * len(rows) if parse.impact.start is None else parse.impact.start.tolist()
    records: list[Record] = [
        {"impact": b2a_base64(row, newline=False).decode(), "start": start, **shared}
        for row, start in zip(rows, starts, strict=True)
    ]
    for key, labels in (("dep", parse.relations), ("upos", parse.upos)):
        for record, label in zip(records, labels or (), strict=False):
            record[key] = str(label)
    records[0]["decoder"] = decoder
    return records


def stored_tree(token: Token, slot: str, name: str | None = None) -> StoredTree | None:
    """The tree of the token's sentence, by default the latest. None if absent or stale."""
    own = records_of(token, slot)
    name = next(reversed(own), "") if name is None else name
    if name not in own:
        return None
    if own[name]["version"] > FORMAT_VERSION:
        raise ProbeError("This Doc was written by a later spacy-probe. Upgrade to read it.")
    start = token.i - own[name]["position"]
    span = token.doc[max(start, 0) : start + own[name]["size"]]
    records = []
    for other in span:
        record = records_of(other, slot).get(name, {})
        found = (record.get("text"), record.get("sentence"), record.get("position"))
        if found != (other.text, own[name]["sentence"], other.i - start):
            return None
        records.append(record)
    return StoredTree(span, records)


def stored_trees(doc: Doc, slot: str, name: str | None = None) -> Iterator[StoredTree]:
    position = 0
    while position < len(doc):
        tree = stored_tree(doc[position], slot, name)
        position = tree.span.end if tree else position + 1
        if tree:
            yield tree


def treebank_spans(doc: Doc) -> list[Span] | None:
    """The sentences that `read_conllu` gave, if they make up the Doc."""
    if not (len(doc) and records_of(doc[0], GOLD)):
        return None
    spans = [tree.span for tree in stored_trees(doc, GOLD)]
    return spans if sum(map(len, spans)) == len(doc) else None


def probe_names(doc: Doc) -> list[str]:
    """The latest comes last."""
    return list(dict.fromkeys(name for token in doc for name in records_of(token, PROBES)))


def set_parse(doc: Doc, heads: np.ndarray, relations: Sequence[str]) -> None:
    """Fill `token.head` and `token.dep_`. `heads` are offsets, and 0 for a root."""
    keys = {relation: doc.vocab.strings.add(relation) for relation in set(relations)}
    labels = np.array([keys[relation] for relation in relations], np.uint64)
    columns: Any = np.column_stack([heads.astype(np.uint64), labels])
    doc.from_array(["HEAD", "DEP"], columns)


def offsets(heads: np.ndarray) -> np.ndarray:
    """CoNLL-U heads as spaCy's relative ones."""
    return np.where(heads > 0, heads - np.arange(1, len(heads) + 1), 0)
