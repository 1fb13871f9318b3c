"""A picture as a list of paths and texts, in pixels from the top left, and its SVG."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from ..common.escaping import for_xml

LINE_WIDTH = 1.5
NOTE_SIZE, NOTE_STEP = 11, 17
NOTE_LETTERS = 64  # a line of notes may be this long, however narrow its picture
INK, MUTED = "#222222", "#666666"
FONTS = "Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', sans-serif"


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()
    width: float = LINE_WIDTH
    opacity: float = 1


# After Okabe and Ito's palette, which readers with colour blindness can tell apart.
STYLES = {
    "plain": Style(INK),
    "correct": Style("#0072b2"),
    "mislabelled": Style("#a0479a", (9, 2.5, 1.5, 2.5)),
    "reversed": Style("#b87a00", (7, 3)),
    "wrong": Style("#d5361a", (1.5, 3)),
}


class Path(NamedTuple):
    data: str  # SVG subpaths, each "Mx,y x,y ..." with an optional Z, or "Mx,yhdx"
    style: Style
    filled: bool = False
    word: int | None = None  # the dependent, from 1, whose arc this belongs to


class Label(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    colour: str = INK
    anchor: str = "middle"
    angle: float = 0  # anticlockwise
    word: int | None = None


@dataclass
class Scene:
    kind: str
    width: float = 0
    height: float = 0
    marks: list[Path | Label] = field(default_factory=list)

    def add_notes(self, notes: Iterable[str], margin: float, y: float) -> float:
        """Small print from the baseline `y` down, wrapped. Returns where a next line would be."""
        letters = max(NOTE_LETTERS, int((self.width - 2 * margin) / text_width("n", NOTE_SIZE)))
        for note in notes:
            for line in textwrap.wrap(note, letters, break_on_hyphens=False):
                self.marks.append(Label(margin, y, line, NOTE_SIZE, MUTED, "start"))
                self.width = max(self.width, text_width(line, NOTE_SIZE) + 2 * margin)
                y += NOTE_STEP
        return y

    def svg(self) -> str:
        body = []
        for word, marks in groupby(self.marks, lambda mark: mark.word):
            inner = "".join(_path(m) if isinstance(m, Path) else _text(m) for m in marks)
            body.append(inner if word is None else f'<g data-word="{word}">{inner}</g>')
        width, height = f"{self.width:.0f}", f"{self.height:.0f}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="{self.kind}" width="{width}"'
            f' height="{height}" viewBox="0 0 {width} {height}" direction="ltr"'
            f' font-family="{FONTS}" stroke-width="{LINE_WIDTH}" stroke-linejoin="round"'
            f' style="max-width: none"><rect width="100%" height="100%" fill="#fff"/>'
            f"{''.join(body)}</svg>"
        )


@lru_cache(maxsize=1 << 16)
def text_width(text: str, size: float) -> float:
    """A generous estimate that needs no font, so the layout is the same on every machine."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if combining(character):
        return 0
    if east_asian_width(character) in "WF" or character in "MWm@%—":
        return 1
    if character in "=+<>#~^&":
        return 0.84
    if character in "iljtfrI.,:;'!|()- ":
        return 0.38
    return 0.74 if character.isupper() or character == "w" else 0.62


def _path(path: Path) -> str:
    colour, dashes, width, opacity = path.style
    faded = f' opacity="{opacity:g}"' if opacity < 1 else ""
    if path.filled:
        return f'<path d="{path.data}" fill="{colour}"{faded}/>'
    dashed = f' stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else ""
    wide = f' stroke-width="{width:g}"' if width != LINE_WIDTH else ""
    return f'<path d="{path.data}" fill="none" stroke="{colour}"{dashed}{wide}{faded}/>'


def _text(text: Label) -> str:
    x, y = f"{text.x:.1f}", f"{text.y:.1f}"
    turn = f' transform="rotate({-text.angle:g} {x} {y})"' if text.angle else ""
    return (
        f'<text x="{x}" y="{y}" font-size="{text.size:g}" fill="{text.colour}"'
        f' text-anchor="{text.anchor}"{turn}>{for_xml(text.text)}</text>'
    )
