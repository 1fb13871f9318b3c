"""The attributes under `._`, each a view of what `storage` keeps."""

from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from .storage import GOLD, PROBES, probe_names, stored_tree, stored_trees


class ProbeResult(NamedTuple):
    """One probe's view of a Doc."""

    heads: list[Token | None]  # per token; a root is its own head
    sentences: list[Span]
    impacts: list[np.ndarray]  # per sentence


def induced_head(token: Token) -> Token | None:
    tree = stored_tree(token, PROBES)
    return tree.head(token) if tree else None


def gold_head(token: Token) -> Token | None:
    tree = stored_tree(token, GOLD)
    return tree.head(token) if tree else None


def gold_dep(token: Token) -> str | None:
    tree = stored_tree(token, GOLD)
    return tree.records[token.i - tree.span.start]["dep"] if tree else None


def impact(span: Span) -> np.ndarray | None:
    """The matrix of a sentence or a part of one. None for a span that crosses sentences."""
    tree = stored_tree(span[0], PROBES) if len(span) else None
    if tree is None or span.end > tree.span.end:
        return None
    part = slice(span.start - tree.span.start, span.end - tree.span.start)
    return tree.impact()[part, part]


def probes(doc: Doc) -> dict[str, ProbeResult]:
    results = {}
    for name in probe_names(doc):
        trees = list(stored_trees(doc, PROBES, name))
        heads = {token.i: tree.head(token) for tree in trees for token in tree.span}
        results[name] = ProbeResult(
            [heads.get(position) for position in range(len(doc))],
            [tree.span for tree in trees],
            [tree.impact() for tree in trees],
        )
    return results


def register_extensions() -> None:
    for slot in (PROBES, GOLD):
        Token.set_extension(slot, default=None, force=True)
    for getter in (induced_head, gold_head, gold_dep):
        Token.set_extension(getter.__name__, getter=getter, force=True)
    Span.set_extension("impact", getter=impact, force=True)
    Doc.set_extension("probes", getter=probes, force=True)
