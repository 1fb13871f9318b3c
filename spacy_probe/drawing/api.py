"""Pictures of Docs and Spans, and export of any sentence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, Span

from ..common.files import StrPath, write_file
from ..errors import ProbeError, require_choice
from ..pipeline.storage import GOLD, PROBES, probe_names, stored_tree
from .heatmap import heatmap_scene
from .scene import Scene
from .tikz import to_tikz
from .tree import tree_scene
from .view import Parse, View

Drawable = Doc | Span | Iterable[Doc | Span]


class Markup(str):
    """SVG, or several in HTML. Jupyter shows it as a picture."""

    views: Sequence[View]
    layout: Callable[[View], Scene]

    @classmethod
    def of(cls, views: Sequence[View], heatmap: bool = False) -> "Markup":
        layout = heatmap_scene if heatmap else tree_scene
        pictures = [layout(view).svg() for view in views]
        markup = cls(pictures[0] if len(pictures) == 1 else "\n".join(map(_scrolling, pictures)))
        markup.views, markup.layout = views, layout
        return markup

    def _repr_html_(self) -> str:
        return _scrolling(self)

    def save(self, path: StrPath) -> None:
        """By the extension: `.svg`, `.pdf`, `.html`, or for trees `.tex` (tikz-dependency)."""
        kind = file_kind(path, self.layout is heatmap_scene)
        if not self.views:
            raise ProbeError("There is no sentence to draw.")
        content: str | bytes
        if kind == ".pdf":
            from .pdf import to_pdf

            content = to_pdf([*map(self.layout, self.views)])
        elif kind == ".tex":
            content = "\n".join(map(to_tikz, self.views))
        elif kind == ".html":
            content = f'<!DOCTYPE html>\n<meta charset="utf-8"><title>spacy-probe</title>\n{self}\n'
        else:
            content = _stacked([*map(self.layout, self.views)]) + "\n"
        write_file(path, content)


def file_kind(path: StrPath, heatmap: bool) -> str:
    kind = Path(path).suffix.lower() if str(path) != "-" else ".svg"
    require_choice("extension", kind, (".svg", ".pdf", ".html", *[".tex"] * (not heatmap)))
    return kind


def render(docs: Drawable, probe: str | None = None, against: str | None = "gold") -> Markup:
    """Each sentence with `probe`'s arcs below (by default the latest) and `against`'s above.

    `against` is "gold", which is left out where there is none, another probe's name, or None.
    """
    return Markup.of([*_views(docs, probe, against)])


def render_heatmap(
    docs: Drawable, probe: str | None = None, against: str | None = "gold"
) -> Markup:
    """Each sentence's impact matrix, with the arcs that `render` would draw marked on it."""
    return Markup.of([*_views(docs, probe, against)], heatmap=True)


def _scrolling(svg: str) -> str:
    return f'<div style="overflow-x: auto">{svg}</div>'


def _stacked(scenes: list[Scene]) -> str:
    if len(scenes) == 1:
        return scenes[0].svg()
    tops = np.cumsum([0, *(scene.height for scene in scenes)])
    parts = (
        f'<g transform="translate(0 {y:.0f})">{s.svg()}</g>'
        for s, y in zip(scenes, tops, strict=False)
    )
    size = f'width="{max(scene.width for scene in scenes):.0f}" height="{tops[-1]:.0f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'


def _views(docs: Drawable, probe: str | None, against: str | None) -> Iterator[View]:
    for item in [docs] if isinstance(docs, Doc | Span) else docs:
        if not isinstance(item, Doc | Span):
            raise ProbeError(f"Expected a Doc or a Span, not {type(item).__name__}.")
        span = item[:]
        names = probe_names(span.doc)
        for name in (probe, against) if len(span) else ():
            if name not in (None, "gold"):
                require_choice("probe", name, names)
        below = probe or (names[-1] if names else None)
        position = span.start
        while position < span.end:
            token = span.doc[position]
            tree = stored_tree(token, PROBES, below) or stored_tree(token, GOLD)
            if tree is None:
                raise ProbeError(
                    f"There is no tree at {token.text!r}. Run the saliency_parser first, and again"
                    " after retokenising."
                )
            part = span.doc[position : min(tree.span.end, span.end)]
            position = part.end
            if not part.text.isspace():
                yield _view(part, below, against)


def _view(span: Span, below: str | None, above: str | None) -> View:
    tokens = [token for token in span if not token.is_space]
    ids = {token.i: number for number, token in enumerate(tokens, start=1)}

    def parse(name: str | None) -> Parse | None:
        tree = stored_tree(tokens[0], GOLD if name == "gold" else PROBES, name) if name else None
        if tree is None or tree.heads() is None or tree.span.end <= tokens[-1].i:
            return None
        targets = [tree.head(token) for token in tokens]
        heads = [
            0 if head is not None and head.i == token.i else ids.get(getattr(head, "i", -1), -1)
            for token, head in zip(tokens, targets, strict=True)
        ]
        labels = [tree.records[token.i - tree.span.start].get("dep") or "" for token in tokens]
        return Parse(str(name), np.array(heads), labels if name == "gold" else None, name == "gold")

    tree = stored_tree(span[0], PROBES, below)
    impact = None
    if tree:
        rows = [token.i - tree.span.start for token in tokens]
        impact = tree.impact()[np.ix_(rows, rows)]
    return View([token.text for token in tokens], parse(below), parse(above), impact)
