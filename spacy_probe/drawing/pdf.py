"""Scenes as a vector PDF with its fonts embedded, one page each."""

import io
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib import font_manager, style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from ..common.escaping import printable
from ..common.words import is_blank
from ..errors import ProbeError
from .scene import Path, Scene, Text

_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}


def to_pdf(scenes: Sequence[Scene]) -> bytes:
    text = "".join(m.text for scene in scenes for m in scene.marks if isinstance(m, Text))
    settings = {"font.family": _families(text), "text.parse_math": False}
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


def _families(text: str) -> list[str]:
    """DejaVu Sans, which comes with matplotlib, and installed fonts for whatever it lacks."""
    families = ["DejaVu Sans"]
    missing = {ord(character) for character in text if not is_blank(character)}
    missing -= _coverage(font_manager.findfont(families[0]))
    installed = font_manager.findSystemFonts() if missing else []
    for file in sorted(installed, key=lambda f: ("Regular" not in f, "Sans" not in f, f)):
        if missing and missing & _coverage(file):
            missing -= _coverage(file)
            font_manager.fontManager.addfont(file)
            families.append(font_manager.get_font(file).family_name)
    if missing:
        raise ProbeError(
            f"No installed font has {chr(min(missing))!r}, so a PDF would show a box. Install one,"
            " such as Noto Sans for that script, or write SVG."
        )
    return families


@cache
def _coverage(file: str) -> set[int]:
    try:
        font = font_manager.get_font(file)
    except (OSError, RuntimeError):  # not a font that FreeType can open
        return set()
    return set(font.get_charmap()) if font.scalable else set()
