"""Putting a probe's tree and tags into spaCy's own attributes, and telling later that it did.

A probe's records say what it filled. That is still the probe's for as long as it equals them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span, Token

from .storage import PROBES, Record, records_of, set_parse, stored_tree

TREE, TAGS = "tree", "tags"  # what a probe may fill: token.head with token.dep_, and token.pos_


def fill_tree(doc: Doc, name: str) -> None:
    records = [records_of(token, PROBES)[name] for token in doc]
    set_parse(doc, np.array([record["head"] for record in records]), [*map(_dep, records)])


def fill_tags(doc: Doc, name: str) -> None:
    for token in doc:
        token.pos_ = _pos(records_of(token, PROBES)[name])


def fill_only_sentences(doc: Doc, spans: Sequence[Span]) -> None:
    if doc.has_annotation("DEP"):  # an earlier probe's; roots first, so that spaCy drops its edges
        for label in ("ROOT", ""):
            set_parse(doc, np.zeros(len(doc), np.int64), [label] * len(doc))
    starts: Any = np.full(len(doc), -1)
    starts[[span.start for span in spans]] = 1
    doc.from_array(["SENT_START"], starts.astype(np.uint64))


def has_own_parse(doc: Doc) -> bool:
    """Whether `token.head` holds anything that no probe put there."""
    return not all(map(tree_filler, parsed_sentences(doc)))


def has_own_tags(doc: Doc) -> bool:
    """Whether `token.pos_` holds anything that no probe put there."""
    if not (len(doc) and doc.has_annotation("POS")):
        return False
    return not _fillers(doc[:], TAGS, lambda token, record: token.pos_ == _pos(record))


def parsed_sentences(doc: Doc) -> list[Span]:
    arcs = doc.to_array(["HEAD", "DEP"])
    if not arcs.any():
        return []
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    return [sentence for sentence in sentences if arcs[sentence.start : sentence.end].any()]


def tree_filler(sentence: Span) -> Record | None:
    """The first record of the probe whose tree `token.head` holds, if it holds one's."""
    heads = [token.head.i - token.i for token in sentence]
    for name in _fillers(sentence, TREE, lambda token, record: token.dep_ == _dep(record)):
        tree = stored_tree(sentence[0], PROBES, name)
        # Retokenising moves the heads, and so does cutting a sentence.
        if tree is None or not tree.is_whole or heads == [r["head"] for r in tree.records]:
            return records_of(sentence[0], PROBES)[name]
    return None


def _fillers(span: Span, part: str, agrees: Callable[[Token, Record], bool]) -> list[str]:
    """The probes that filled this part, and agree with each token that was not retokenised since.

    Before format version 3 a record did not say, and any probe may have filled the tree.
    """

    def is_untouched(token: Token, name: str) -> bool:
        record = records_of(token, PROBES).get(name)
        if record is None or record["text"] != token.text:
            return True
        return part in record.get("filled", [TREE]) and agrees(token, record)

    firsts = reversed(records_of(span[0], PROBES).items())
    names = [name for name, first in firsts if part in first.get("filled", [TREE])]
    return [name for name in names if all(is_untouched(token, name) for token in span)]


def _dep(record: Record) -> str:
    """spaCy's name for a root is in capitals."""
    return record.get("dep", "dep") if record["head"] else "ROOT"


def _pos(record: Record) -> str:
    """`token.pos_` takes only the tags that spaCy knows."""
    if record["text"].isspace():
        return "SPACE"
    return record["upos"] if record["upos"] in UNIVERSAL_TAGS else "X"
