"""Any tree on a Doc in one shape, whether it is gold, a probe's or a trained parser's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..errors import ProbeError, require_choice
from .storage import GOLD, PROBES, StoredTree, probe_names, records_of, stored_tree, stored_trees

PARSER = "parser"  # the name of `token.head`, unless a probe has taken that name
INDUCED_LABELS = ("ROOT", "dep")
UNKNOWN = -1  # a head that is not annotated, or lies outside the words in question


class Tree(NamedTuple):
    """One sentence. `heads` and `labels` have an entry for each of its tokens."""

    span: Span
    heads: list[int]  # positions in the Doc, a root's being its own, or UNKNOWN
    labels: list[str] | None = None
    stored: StoredTree | None = None

    @property
    def is_whole(self) -> bool:
        return UNKNOWN not in self.heads and (self.stored is None or self.stored.is_whole)

    @property
    def fitted_to_gold(self) -> bool:
        return self.stored is not None and self.stored.records[0].get("fitted_to_gold", False)

    @property
    def was_seen(self) -> bool:
        """Whether the probe was fitted to this very sentence's gold tree."""
        return self.stored is not None and self.stored.records[0].get("seen", False)

    def numbered(self, tokens: Sequence[Token]) -> np.ndarray:
        """Heads as in CoNLL-U for a sentence of just these tokens, else UNKNOWN.

        A word under a whitespace token that is left out hangs on that token's head instead.
        """
        doc, start = self.span.doc, self.span.start
        ids = {token.i: number for number, token in enumerate(tokens, start=1)}

        def number(position: int) -> int:
            for _ in self.heads:  # bounded, because a probe's arcs may form a cycle
                head = self.heads[position - start]
                if head == position:
                    return 0
                if head in ids or not (start <= head < self.span.end and doc[head].text.isspace()):
                    return ids.get(head, UNKNOWN)
                position = head
            return UNKNOWN

        return np.array([number(token.i) for token in tokens], np.int64)

    def relations(self, tokens: Sequence[Token]) -> list[str] | None:
        return self.labels and [self.labels[token.i - self.span.start] for token in tokens]


def words_of(span: Span) -> list[Token]:
    """Without whitespace tokens, which neither CoNLL-U nor a picture has a place for.

    `token.is_space` would not do: it is never true under a bare `Vocab()`, as DocBins are read.
    """
    return [token for token in span if not token.text.isspace()]


def find_trees(doc: Doc, name: str) -> list[Tree]:
    """The trees of "gold", "parser" or a probe. A sentence that has none is left out."""
    if name == "gold":
        return [_stored(tree) for tree in stored_trees(doc, GOLD) if tree.heads() is not None]
    found = [*map(_stored, stored_trees(doc, PROBES, name))]
    if not found and name == PARSER and not _started_as_gold(doc) and has_own_parse(doc):
        return spacy_trees(doc)
    return found


def require_name(doc: Doc, name: str, setting: str) -> None:
    """Refuse a name that means no tree on this Doc."""
    if name == "gold" and not find_trees(doc, name):
        raise ProbeError(
            f"The Doc {doc.text[:40]!r} has no whole gold tree. Gold comes from `read_conllu`;"
            f" a trained pipeline's `token.head` is called {PARSER!r}."
        )
    if name == PARSER and not find_trees(doc, name):
        cause = (
            "was filled with gold, some of which a parser leaves in place. Parse the Docs of"
            " `read_conllu(path, vocab, bare=True)` instead."
            if _started_as_gold(doc)
            else "is empty, or holds a probe's heads."
        )
        raise ProbeError(
            f"The Doc {doc.text[:40]!r} has no trained parser's tree: its `token.head` {cause}"
        )
    require_choice(setting, name, ["gold", PARSER, *probe_names(doc)])


def default_name(doc: Doc) -> str:
    """The latest probe, or else a trained parser, or else gold."""
    names = probe_names(doc)
    return names[-1] if names else PARSER if find_trees(doc, PARSER) else "gold"


def spacy_trees(doc: Doc) -> list[Tree]:
    """`token.head`, whoever set it. A token with neither head nor label is not a root."""
    return [
        Tree(
            sentence,
            [token.head.i if token.dep or token.head != token else UNKNOWN for token in sentence],
            [token.dep_ for token in sentence],
        )
        for sentence in _parsed_sentences(doc)
    ]


def has_own_parse(doc: Doc) -> bool:
    """Whether `token.head` holds anything that no probe put there."""
    return not all(map(_is_induced, _parsed_sentences(doc)))


def _parsed_sentences(doc: Doc) -> list[Span]:
    arcs = doc.to_array(["HEAD", "DEP"])
    if not arcs.any():
        return []
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    return [sentence for sentence in sentences if arcs[sentence.start : sentence.end].any()]


def _is_induced(sentence: Span) -> bool:
    """It has a probe's labels, and its heads too unless it was retokenised since."""
    if any(token.dep_ not in INDUCED_LABELS for token in sentence):
        return False
    heads = [token.head.i for token in sentence]
    trees = [stored_tree(sentence[0], PROBES, name) for name in records_of(sentence[0], PROBES)]
    return any(tree is None or _stored(tree).heads == heads for tree in trees)


def _started_as_gold(doc: Doc) -> bool:
    """Whether `read_conllu` put gold in `token.head`.

    spaCy's parser leaves the old head on each word that it makes a root. Its output on such a Doc
    is therefore part gold, and there is no telling which part.
    """
    firsts = (tree.records[0] for tree in stored_trees(doc, GOLD))
    return any(first["head"] is not None and not first.get("bare") for first in firsts)


def _stored(tree: StoredTree) -> Tree:
    span, records = tree.span, tree.records
    targets = (position + r["head"] for position, r in enumerate(records, start=span.start))
    heads = [target if span.start <= target < span.end else UNKNOWN for target in targets]
    return Tree(span, heads, [r["dep"] for r in records] if "dep" in records[0] else None, tree)
