"""`noun_chunks` for UD's relations, in any language.

spaCy's own rules go by the labels of its trained pipelines, so that its English ones find no `obj`,
and most languages have none.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token

from ..errors import ProbeError
from ..treebank.sentence import main_relation
from .filling import parsed_sentences, tree_filler

Chunks = Iterator[tuple[int, int, int]]  # start, end and label

_NOMINALS = ("NOUN", "PROPN", "PRON")
_MODIFIERS = {"det", "amod", "nummod", "compound", "flat", "fixed", "clf", "goeswith"}
_OF_MODIFIERS = {"advmod", "conj"}  # "a very old and grey heron"
_LINKS = {"case", "mark", "cc", "punct", "dep"}  # inside a chunk, but never at its edge
_PHRASES = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "vocative", "expl", "dislocated"}
_CLAUSES = {"root", "csubj", "ccomp", "xcomp", "advcl", "acl", "parataxis", "list", "orphan"}
_OTHERS = {"aux", "cop", "discourse", "reparandum"}
_UD = _MODIFIERS | _OF_MODIFIERS | _LINKS | _PHRASES | _CLAUSES | _OTHERS
_HEADS = _PHRASES | _CLAUSES | {"conj"}


@dataclass(frozen=True)
class NounChunks:
    """Stands in for a language's `noun_chunks`, to which it leaves every tree but a probe's.

    displaCy and a plain DocBin drop a Doc's records. In a pipeline whose trees all come from a
    probe, the UD rules therefore apply to any tree that they fit: that is `by_default`.
    """

    languages_own: Callable[[Doc | Span], Chunks] | None
    by_default: bool

    @classmethod
    def over(cls, iterator: Any, by_default: bool) -> "NounChunks":
        return cls(iterator.languages_own if isinstance(iterator, cls) else iterator, by_default)

    def __call__(self, doclike: Doc | Span) -> Chunks:
        doc = doclike.doc
        fillers = [*map(tree_filler, parsed_sentences(doc))]
        is_induced = bool(fillers) and all(fillers)
        if is_induced or (fillers and self.by_default and {*map(_relation, doc)} <= _UD):
            is_unlabelled = any(filler and "dep" not in filler for filler in fillers)
            if is_unlabelled or not doc.has_annotation("POS"):
                raise ProbeError(
                    "`noun_chunks` needs relations and word classes, and this probe gives only"
                    ' heads. Use a labelled one, such as config={"protocol": "supervised"}.'
                )
            return ud_noun_chunks(doclike)
        if self.languages_own is None:
            raise NotImplementedError(Errors.E894.format(lang=doc.vocab.lang))
        return self.languages_own(doclike)


def ud_noun_chunks(doclike: Doc | Span) -> Chunks:
    """Each nominal with the modifiers that stand next to it, on either side.

    As in spaCy, a chunk holds no adposition of its own, no second conjunct and no clause. It holds
    another nominal only as a possessor or as part of a compound or a name.
    """
    label = doclike.doc.vocab.strings.add("NP")
    heads = [token for token in doclike if token.pos_ in _NOMINALS and _relation(token) in _HEADS]
    taken: set[int] = set()
    chunks = []
    for head in sorted(heads, key=lambda token: sum(1 for _ in token.ancestors)):
        if head.i not in taken:
            members = {token.i for token in _members(head)} - taken
            start, end = _edge(head, members, -1), _edge(head, members, 1) + 1
            taken.update(range(start, end))
            chunks.append((start, end, label))
    return iter(sorted(chunks))


def _members(word: Token, is_modifier: bool = False) -> Iterator[Token]:
    yield word
    for child in word.children:
        relation = _relation(child)
        is_possessor = child.dep_.endswith(":poss")
        if relation in _MODIFIERS or is_possessor or (is_modifier and relation in _OF_MODIFIERS):
            yield from _members(child, True)


def _edge(head: Token, members: set[int], step: int) -> int:
    """The furthest member in one direction that only members and their links part from the head."""
    doc, edge = head.doc, head.i
    for position in range(head.i + step, len(doc) if step > 0 else -1, step):
        token = doc[position]
        is_link = _relation(token) in _LINKS and token.head.i in members
        if position in members:
            edge = position
        elif not (token.text.isspace() or (is_link and token.pos_ not in _NOMINALS)):
            break
    return edge


def _relation(token: Token) -> str:
    return main_relation(token.dep_).lower()
