"""The impact matrix, with both parses' arcs marked on it."""

from collections import defaultdict

import numpy as np

from ..common.matrices import off_diagonal
from ..errors import ProbeError
from .scene import INK, MUTED, Path, Scene, Style, Text, text_width
from .view import View

_CELL, _SIZE, _MARGIN, _LONGEST = 16, 11, 10, 18
_SHADES = [
    "#{:02x}{:02x}{:02x}".format(*np.rint(rgb).astype(int))
    for rgb in np.linspace((250, 252, 255), (45, 125, 200), 16)
]
_ABOVE, _BELOW, _DIAGONAL = Style(INK), Style("#e8420f"), "#dddddd"


def heatmap_scene(view: View) -> Scene:
    """Rows are dependents and columns are heads. Each row is scaled to its own largest impact."""
    if view.impact is None:
        raise ProbeError("There is no impact matrix here. Run the saliency_parser first.")
    words = [word if len(word) <= _LONGEST else word[: _LONGEST - 1] + "…" for word in view.words]
    label = round(max(text_width(word, _SIZE) for word in words))
    left, top, side = _MARGIN + label + 5, _MARGIN + label + 5, _CELL * len(words)
    scene = Scene("heatmap", left + side + _MARGIN + label / 2)
    values = off_diagonal(np.maximum(view.impact, 0))
    peaks = np.maximum(values.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    cells = defaultdict(list)  # each a stroke as wide as it is long, the shortest square in SVG
    for i, row in enumerate(np.rint(values / peaks * (len(_SHADES) - 1)).astype(int).tolist()):
        for j, shade in enumerate(row):
            stroke = f"M{left + j * _CELL},{top + i * _CELL + _CELL // 2}h{_CELL}"
            cells[_DIAGONAL if i == j else _SHADES[shade]].append(stroke)
    scene.marks += [Path("".join(cells[colour]), Style(colour, (), _CELL)) for colour in cells]
    for i, word in enumerate(words):
        y = top + i * _CELL
        scene.marks += [
            Text(left + i * _CELL + 10, top - 5, word, _SIZE, anchor="start", angle=60),
            Text(left - 5, y + 12, word, _SIZE, anchor="end", word=i + 1),
        ]
        for parse, mark in ((view.above, _frame), (view.below, _dot)):
            if parse and parse.heads[i] >= 0:  # a root is marked on the diagonal
                x = left + ((int(parse.heads[i]) or i + 1) - 1) * _CELL
                scene.marks.append(mark(x, y)._replace(word=i + 1))

    y = top + side + 6
    notes = [(mark, p.name) for p, mark in ((view.above, _frame), (view.below, _dot)) if p]
    for symbol, note in (*notes, (None, "row: dependent; column: head; darker: more impact")):
        scene.marks += [symbol(_MARGIN, y)] if symbol else []
        x = _MARGIN + (_CELL + 4 if symbol else 0)
        scene.marks.append(Text(x, y + 12, note, _SIZE, MUTED, "start"))
        scene.width = max(scene.width, x + text_width(note, _SIZE) + _MARGIN)
        y += _CELL + 1
    scene.height = y + _MARGIN
    return scene


def _frame(x: int, y: int) -> Path:
    left, top, right, bottom = x + 1, y + 1, x + _CELL - 1, y + _CELL - 1
    return Path(f"M{left},{top} {right},{top} {right},{bottom} {left},{bottom}Z", _ABOVE)


def _dot(x: int, y: int) -> Path:
    x, y = x + _CELL // 2, y + _CELL // 2
    return Path(f"M{x - 5},{y} {x},{y - 5} {x + 5},{y} {x},{y + 5}Z", _BELOW, True)
