"""What a picture shows of a Doc or a Span."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.tokens import Doc, Span

from ..common.words import Text
from ..errors import ProbeError
from ..pipeline.trees import UNKNOWN, Tree, default_name, find_trees, require_name, words_of
from .view import NamedParse, View

Drawable = Doc | Span | Iterable[Doc | Span]
AUTO = "gold, if there is any"


def doc_views(
    docs: Drawable, probe: str | None, against: str | None, shade: bool = False
) -> Iterator[View]:
    """A view for each of the sentences of the tree below."""
    for item in [docs] if isinstance(docs, Doc | Span) else docs:
        if not isinstance(item, Doc | Span):
            raise ProbeError(f"Expected a Doc or a Span, not {type(item).__name__}.")
        if len(item):
            yield from _span_views(item[:], probe, against, shade)


def _span_views(span: Span, probe: str | None, against: str | None, shade: bool) -> Iterator[View]:
    for name in (probe, against):
        if name and name != AUTO:
            require_name(span.doc, name, "probe")
    below, above = probe or default_name(span.doc), "gold" if against == AUTO else against
    lower = _by_token(span.doc, below)
    upper = _by_token(span.doc, above) if above else {}
    if probe is None and below == above == "gold":
        lower, upper = {}, lower
    position = span.start
    while position < span.end:
        tree = lower.get(position) or (upper.get(position) if above == "gold" else None)
        if tree is None:
            raise ProbeError(
                f"There is no tree at {span.doc[position].text!r}. Run the saliency_parser first,"
                " and again after retokenising."
            )
        part = span.doc[position : min(tree.span.end, span.end)]
        position = part.end
        if words := words_of(part):
            if against not in (None, AUTO) and any(word.i not in upper for word in words):
                raise ProbeError(f"There is no {against} tree for {part.text[:40]!r}.")
            yield View(
                Text.of([word.text for word in words]).words,
                _parse(below, lower, part, shade),
                _parse(str(above), upper, part, shade),
            )


def _by_token(doc: Doc, name: str) -> dict[int, Tree]:
    return {token.i: tree for tree in find_trees(doc, name) for token in tree.span}


def _parse(name: str, trees: dict[int, Tree], part: Span, shade: bool) -> NamedParse | None:
    """The arcs of a picture's words, which another system may have split into other sentences."""
    words = words_of(part)
    if any(word.i not in trees for word in words):
        return None
    first = trees[words[0].i]
    tree = first if words[-1].i < first.span.end else _joined(trees, part)
    shades = _shades(trees, part) if shade and first.is_induced else None
    return NamedParse(name, tree.parse(words), first.supervision, name == "gold", shades)


def _joined(trees: dict[int, Tree], part: Span) -> Tree:
    """Several sentences' trees as one, which has no impact matrix."""
    heads, labels, upos = [], [], []
    for token in part:
        tree = trees.get(token.i) or Tree(part.doc[token.i : token.i + 1], [UNKNOWN])
        at = token.i - tree.span.start
        heads.append(tree.heads[at])
        labels.append(tree.labels[at] if tree.labels else "")
        upos.append(tree.upos[at] if tree.upos else "")
    return Tree(part, heads, labels if any(labels) else None, upos=upos if any(upos) else None)


def _shades(trees: dict[int, Tree], part: Span) -> np.ndarray:
    """(words,): the probability of each arc of a probe."""
    matrices: dict[int, np.ndarray] = {}
    shades = []
    for word in words_of(part):
        tree = trees[word.i]
        start = tree.span.start
        if start not in matrices:
            if tree.stored is None or (matrix := tree.stored.arc_probabilities()) is None:
                raise ProbeError(f"{part.text[:40]!r} has no arc probabilities. Parse it again.")
            matrices[start] = matrix
        shades.append(matrices[start][word.i - start, tree.heads[word.i - start] - start])
    return np.array(shades)
