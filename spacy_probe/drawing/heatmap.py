"""The impact matrix, with both parses' arcs marked on it."""

from collections import defaultdict

import numpy as np

from ..common.matrices import off_diagonal
from ..errors import ProbeError
from ..evaluation.wording import supervision_text
from .scene import INK, Label, Path, Scene, Style, text_width
from .view import View

CELL, SIZE, LONGEST, _MARGIN = 16, 11, 18, 10
SHADES = [
    "#{:02x}{:02x}{:02x}".format(*np.rint(rgb).astype(int))
    for rgb in np.linspace((250, 252, 255), (45, 125, 200), 16)
]
ABOVE, BELOW, DIAGONAL = Style(INK), Style("#e8420f"), "#dddddd"
KEY = "row: dependent; column: head; darker: more impact"


def shades(impact: np.ndarray) -> np.ndarray:
    """(words, words) indices into `SHADES`. Each row is scaled to its own largest impact."""
    values = off_diagonal(np.maximum(impact, 0))
    peaks = np.maximum(values.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return np.rint(values / peaks * (len(SHADES) - 1)).astype(np.uint8)


def heatmap_scene(view: View) -> Scene:
    """Rows are dependents and columns are heads, which run in the sentence's direction."""
    impact = view.below and view.below.parse.impact
    if not impact:
        raise ProbeError("There is no impact matrix here. Run the saliency_parser first.")
    words = [word if len(word) <= LONGEST else word[: LONGEST - 1] + "…" for word in view.words]
    label = round(max(text_width(word, SIZE) for word in words))
    top, side = _MARGIN + label + 5, CELL * len(words)
    width = top + side + _MARGIN + label // 2
    scene = Scene("heatmap", width)
    mirror, edge = (-1, width - top) if view.right_to_left else (1, top)
    towards, away = ("start", "end")[::mirror]
    lefts = [
        edge + mirror * (column * CELL + CELL // 2) - CELL // 2 for column in range(len(words))
    ]
    cells = defaultdict(list)  # each a stroke as wide as it is long, the shortest square in SVG
    for i, row in enumerate(shades(impact.matrix).tolist()):
        for j, shade in enumerate(row):
            stroke = f"M{lefts[j]},{top + i * CELL + CELL // 2}h{CELL}"
            cells[DIAGONAL if i == j else SHADES[shade]].append(stroke)
    scene.marks += [Path("".join(cells[colour]), Style(colour, (), CELL)) for colour in cells]
    marked = [(one, mark) for one, mark in ((view.above, _frame), (view.below, _dot)) if one]
    for i, word in enumerate(words):
        x, y = lefts[i] + CELL // 2 + 2 * mirror, top + i * CELL
        scene.marks += [
            Label(x, top - 5, word, SIZE, anchor=towards, angle=60 * mirror),
            Label(edge - 5 * mirror, y + 12, word, SIZE, anchor=away, word=i + 1),
        ]
        for one, mark in marked:
            if (head := int(one.parse.heads[i])) >= 0:
                column = (head or i + 1) - 1  # a root is marked on the diagonal
                scene.marks.append(mark(lefts[column], y)._replace(word=i + 1))

    y = top + side + 18
    for one, mark in marked:
        scene.marks.append(mark(_MARGIN, y - 12))
        notes = [one.name, *([supervision_text(one.supervision)] if one.supervision else [])]
        y = round(scene.add_notes(notes, _MARGIN + CELL + 4, y))
    scene.height = scene.add_notes([KEY], _MARGIN, y)
    return scene


def _frame(x: int, y: int) -> Path:
    left, top, right, bottom = x + 1, y + 1, x + CELL - 1, y + CELL - 1
    return Path(f"M{left},{top} {right},{top} {right},{bottom} {left},{bottom}Z", ABOVE)


def _dot(x: int, y: int) -> Path:
    x, y = x + CELL // 2, y + CELL // 2
    return Path(f"M{x - 5},{y} {x},{y - 5} {x + 5},{y} {x},{y + 5}Z", BELOW, True)
