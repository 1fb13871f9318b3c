"""Pictures of Docs and Spans, and export of any sentence."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..common.files import StrPath, write_file
from ..errors import ProbeError, require_choice
from .docs import AUTO, Drawable, doc_views
from .heatmap import heatmap_scene
from .scene import Scene
from .tikz import to_tikz
from .tree import tree_scene
from .view import View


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


def render(
    docs: Drawable, probe: str | None = None, against: str | None = AUTO, shade: bool = False
) -> Markup:
    """Each sentence with `probe`'s arcs below (by default the latest) and `against`'s above.

    Either is a probe's name, "gold", or "parser" for a trained pipeline's `token.head`. `against`
    is by default gold where there is any, and may be None. `shade` fades improbable arcs.
    """
    return Markup.of([*doc_views(docs, probe, against, shade)])


def render_heatmap(docs: Drawable, probe: str | None = None, against: str | None = AUTO) -> Markup:
    """Each sentence's impact matrix, with the arcs that `render` would draw marked on it."""
    return Markup.of([*doc_views(docs, probe, against)], heatmap=True)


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
