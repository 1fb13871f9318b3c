"""Scenes as a vector PDF with its fonts embedded, one page each."""

import io
import re
from collections.abc import Sequence

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from ..common.escaping import printable
from ..errors import ProbeError
from .fonts import families_for
from .scene import Label, Path, Scene

_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}


def to_pdf(scenes: Sequence[Scene]) -> bytes:
    text = "".join(m.text for scene in scenes for m in scene.marks if isinstance(m, Label))
    families, missing = families_for(text)
    if missing:
        raise ProbeError(
            f"No installed font has {min(missing)!r}, so a PDF would show a box. Install one,"
            " such as Noto Sans for that script, or write SVG."
        )
    settings = {"font.family": families, "text.parse_math": False}
    buffer = io.BytesIO()
    with (
        style.context(["default", settings]),
        PdfPages(buffer, metadata={"CreationDate": None}) as pdf,
    ):
        for scene in scenes:
            pdf.savefig(_figure(scene))
    return buffer.getvalue()


def _figure(scene: Scene) -> Figure:
    figure = Figure(figsize=(scene.width / 72, scene.height / 72))  # a pixel becomes a point
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, scene.width), ylim=(scene.height, 0))
    axes.set_axis_off()
    for mark in scene.marks:
        if isinstance(mark, Path):
            colour, dashes, width, opacity = mark.style
            patch = PathPatch(_outline(mark.data), fill=mark.filled, color=colour, alpha=opacity)
            patch.set_linewidth(0 if mark.filled else width)
            if dashes and not mark.filled:
                patch.set_linestyle((0, [dash / width for dash in dashes]))
            axes.add_artist(patch)
        else:
            axes.text(
                mark.x,
                mark.y,
                printable(mark.text),
                size=mark.size,
                color=mark.colour,
                horizontalalignment=_ALIGNMENT[mark.anchor],
                rotation=mark.angle,
                rotation_mode="anchor",
            )
    return figure


def _outline(data: str) -> Outline:
    parts = []
    for part in data.split("M")[1:]:
        start, _, across = part.partition("h")
        points = np.array(re.findall(r"-?[\d.]+", start), float).reshape(-1, 2)
        if across:
            points = np.vstack([points, points + (float(across), 0)])
        closed = part.endswith("Z")
        parts.append(Outline(np.vstack([points, points[:1]]) if closed else points, closed=closed))
    return Outline.make_compound_path(*parts)
