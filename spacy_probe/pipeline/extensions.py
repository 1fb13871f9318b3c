"""The attributes under `._`, each a view of what `storage` keeps."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token
from spacy.tokens.underscore import Underscore

from ..common.supervision import Supervision
from .storage import GOLD, PROBES, StoredTree, probe_names, stored_tree, stored_trees


class ProbeResult(NamedTuple):
    """One probe's view of a Doc."""

    heads: list[Token | None]  # per token; a root is its own head
    sentences: list[Span]
    impacts: list[np.ndarray]  # per sentence
    relations: list[str | None]  # per token
    upos: list[str | None]  # per token
    supervision: Supervision | None  # None if the Doc was stored without it


def induced_head(token: Token) -> Token | None:
    tree = stored_tree(token, PROBES)
    return tree.head(token) if tree else None


def gold_head(token: Token) -> Token | None:
    tree = stored_tree(token, GOLD)
    return tree.head(token) if tree else None


def induced_dep(token: Token) -> str | None:
    return _label(token, PROBES, "dep")


def induced_pos(token: Token) -> str | None:
    return _label(token, PROBES, "upos")


def gold_dep(token: Token) -> str | None:
    return _label(token, GOLD, "dep")


def _label(token: Token, slot: str, key: str) -> str | None:
    tree = stored_tree(token, slot)
    return tree.records[token.i - tree.span.start].get(key) if tree else None


def impact(span: Span) -> np.ndarray | None:
    return _part(span, StoredTree.impact)


def arc_probabilities(span: Span) -> np.ndarray | None:
    return _part(span, StoredTree.arc_probabilities)


def _part(span: Span, read: Callable[[StoredTree], np.ndarray | None]) -> np.ndarray | None:
    """A matrix of a sentence or a part of one. None for a span that crosses sentences."""
    tree = stored_tree(span[0], PROBES) if len(span) else None
    if tree is None or span.end > tree.span.end or (matrix := read(tree)) is None:
        return None
    part = slice(span.start - tree.span.start, span.end - tree.span.start)
    return matrix[part, part]


def probes(doc: Doc) -> dict[str, ProbeResult]:
    results = {}
    for name in probe_names(doc):
        trees = list(stored_trees(doc, PROBES, name))
        heads = {token.i: tree.head(token) for tree in trees for token in tree.span}
        kept = {at: r for tree in trees for at, r in enumerate(tree.records, tree.span.start)}
        results[name] = ProbeResult(
            [heads.get(position) for position in range(len(doc))],
            [tree.span for tree in trees],
            [tree.impact() for tree in trees],
            [kept.get(position, {}).get("dep") for position in range(len(doc))],
            [kept.get(position, {}).get("upos") for position in range(len(doc))],
            trees[0].supervision if trees else None,
        )
    return results


_OWNERS: dict[Callable[[Any], Any], type[Doc | Span | Token]] = {
    induced_head: Token,
    induced_dep: Token,
    induced_pos: Token,
    gold_head: Token,
    gold_dep: Token,
    impact: Span,
    arc_probabilities: Span,
    probes: Doc,
}


def register_extensions() -> None:
    """Register each attribute whose name is free. A user's own attribute of that name stays."""
    for slot in (PROBES, GOLD):
        _register(Token, slot, default=None)
    for getter, owner in _OWNERS.items():
        _register(owner, getter.__name__, getter=getter)


def offer_extensions() -> None:
    """All that merely being installed does: Docs that hold our records can be read.

    spaCy refuses to register a name twice, so taking `impact` on start-up would make a user's own
    `set_extension("impact")` fail. A name is therefore taken only when it is read on such a Doc.
    """
    for slot in (PROBES, GOLD):
        _register(Token, slot, default=None)
    for getter in _OWNERS:
        setattr(Underscore, getter.__name__, property(partial(_register_when_read, getter)))


def _register_when_read(getter: Callable[[Any], Any], underscore: Underscore) -> None:
    name, owner, item = getter.__name__, _OWNERS[getter], underscore._obj
    if not underscore.has(name) and isinstance(item, owner) and _holds_records(item.doc):
        _register(owner, name, getter=getter)
    raise AttributeError(name)  # Python goes on to spaCy's own look-up


def _holds_records(doc: Doc) -> bool:
    prefixes = (("._.", PROBES), ("._.", GOLD))
    return any(isinstance(key, tuple) and key[:2] in prefixes for key in doc.user_data)


def _register(owner: type[Doc | Span | Token], name: str, **how: Any) -> None:
    if not owner.has_extension(name):
        owner.set_extension(name, **how)
