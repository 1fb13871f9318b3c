"""Any tree on a Doc in one shape, whether it is gold, a probe's or a trained parser's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..common.impact import Impact
from ..common.parse import Parse
from ..common.supervision import Supervision
from ..errors import ProbeError, require_choice
from .filling import has_own_parse, has_own_tags, parsed_sentences
from .storage import GOLD, PROBES, StoredTree, probe_names, stored_trees

PARSER = "parser"  # the name of `token.head`, unless a probe has taken that name
UNKNOWN = -1  # a head that is not annotated, or lies outside the words in question


class Tree(NamedTuple):
    """One sentence. `heads`, `labels` and `upos` have an entry for each of its tokens."""

    span: Span
    heads: list[int]  # positions in the Doc, a root's being its own, or UNKNOWN
    labels: list[str] | None = None
    stored: StoredTree | None = None
    upos: list[str] | None = None

    @property
    def is_whole(self) -> bool:
        return UNKNOWN not in self.heads and (self.stored is None or self.stored.is_whole)

    @property
    def is_induced(self) -> bool:
        """Whether it is a probe's, and so has an impact matrix."""
        return self.stored is not None and "impact" in self.stored.records[0]

    @property
    def supervision(self) -> Supervision | None:
        """A probe's, as far as the Doc recorded it."""
        return None if self.stored is None else self.stored.supervision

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

    def parse(self, tokens: Sequence[Token]) -> Parse:
        """The tree of a sentence of just these tokens, with heads as in `numbered`."""
        heads, at = self.numbered(tokens), [token.i - self.span.start for token in tokens]
        impact = self.stored.impact()[np.ix_(at, at)] if self.stored and self.is_induced else None
        relations = self.relations(tokens)
        if relations is not None:
            arcs = zip(heads.tolist(), relations, strict=True)
            relations = [(label or "dep") if head else "root" for head, label in arcs]
        upos = self.upos and [self.upos[position] or "_" for position in at]
        return Parse(heads, None if impact is None else Impact(impact), relations, upos)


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
    is_tagged = has_own_tags(doc)
    return [
        Tree(
            sentence,
            [token.head.i if token.dep or token.head != token else UNKNOWN for token in sentence],
            [token.dep_ for token in sentence],
            upos=[token.pos_ for token in sentence] if is_tagged else None,
        )
        for sentence in parsed_sentences(doc)
    ]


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
    return Tree(span, heads, tree.column("dep"), tree, tree.column("upos") or _gold_tags(tree))


def _gold_tags(tree: StoredTree) -> list[str] | None:
    """Before version 3, only the CoNLL-U lines on a sentence's first token held them."""
    rows = [line.split("\t") for line in tree.records[0].get("rows", ())]
    return [row[3] for row in rows if row[0].isdigit()][: len(tree.records)] or None
