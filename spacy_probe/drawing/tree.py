"""Two parses of a sentence, one above the words and one below, with displaCy's arcs."""

from collections import defaultdict

import numpy as np
from spacy.displacy.render import DependencyRenderer

from .scene import MUTED, STYLES, Path, Scene, Text, text_width
from .view import UNDRAWN_HEADS, Parse, View

_WORD_SIZE, _LABEL_SIZE, _NOTE_SIZE = 15, 10.5, 11
_MARGIN, _GAP, _PORT = 18, 12, 6  # around all; between words; between arc ends at one word
_ARROW = 5


def arc_levels(heads: np.ndarray) -> dict[int, int]:
    """For each word (from 0) with a head: its arc's height, above every shorter arc it overlaps.

    displaCy has this too, but breaks ties in an order that changes from run to run.
    """
    tallest = [0] * len(heads)
    levels = {}
    spans = [
        (*sorted((word, head - 1)), word) for word, head in enumerate(heads.tolist()) if head > 0
    ]
    for start, end, word in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        levels[word] = 1 + max(tallest[start:end], default=tallest[start])
        tallest[start : max(end, start + 1)] = [levels[word]] * max(end - start, 1)
    return levels


class _Side:
    """The arcs of one parse. Each end gets its own place on its word, so no two lines merge."""

    def __init__(self, parse: Parse, verdicts: list[str]) -> None:
        self.parse, self.verdicts = parse, verdicts
        self.levels = arc_levels(parse.heads)
        self.step = 19 if parse.labels else 13
        self.top = max(self.levels.values(), default=0) + 1
        self.height = self.top * self.step + 16
        ends = defaultdict(list)
        for word, head in enumerate(parse.heads.tolist()):
            if head < 1:
                ends[word].append((0.0, word, True))
                continue
            # Left to right: leftward arcs from low to high, the root, rightward ones downwards.
            lean = (1 if head - 1 > word else -1) / self.levels[word]
            ends[word].append((lean, word, True))
            ends[head - 1].append((-lean, word, False))
        self.ports = {
            (word, is_tip): _PORT * (rank - (len(here) - 1) / 2)
            for here in ends.values()
            for rank, (_, word, is_tip) in enumerate(sorted(here))
        }
        self.widths = [_PORT * len(ends[word]) for word in range(len(parse.heads))]

    def room_for_labels(self, word: int) -> float:
        """The least distance between the centres of this word and the next."""
        heads, labels = self.parse.heads, self.parse.labels
        between = [d for d, other in ((word, word + 1), (word + 1, word)) if heads[d] == other + 1]
        if labels is None or not between:
            return 0
        inset = max(self.widths[word] + self.widths[word + 1] - 2 * _PORT, 0) / 2
        return max(text_width(labels[d], _LABEL_SIZE) for d in between) + inset + 6

    def draw(self, scene: Scene, centres: np.ndarray, base: float, up: int, mirror: int) -> None:
        """`up` is -1 above the words and 1 below; `mirror` is -1 for right-to-left."""
        displacy = DependencyRenderer({"compact": True})
        for word, head in enumerate(self.parse.heads.tolist()):
            style = STYLES[self.verdicts[word]]
            tip = round(centres[word] + mirror * self.ports[word, True])
            y = round(base + up * self.step * self.levels.get(word, self.top))
            if head > 0:
                tail = round(centres[head - 1] + mirror * self.ports[word, False])
                line = displacy.get_arc(tail, round(base), y, tip)
                label = self.parse.labels[word] if self.parse.labels else ""
                at = ((tip + tail) / 2, y - 4)
            else:
                line, label = f"M{tip},{y} {tip},{base:g}", UNDRAWN_HEADS[head]
                at = (tip, y - 4 if up < 0 else y + 11)
            back = base + up * _ARROW
            arrow = f"M{tip},{base - up * 2:g} {tip - 3},{back:g} {tip + 3},{back:g}Z"
            scene.marks += [Path(line, style, word=word + 1), Path(arrow, style, True, word + 1)]
            if label:
                scene.marks.append(Text(*at, label, _LABEL_SIZE, style.colour, word=word + 1))


def tree_scene(view: View) -> Scene:
    above = view.above and _Side(view.above, ["plain"] * len(view.words))
    below = view.below and _Side(view.below, view.verdicts())
    sides = [side for side in (above, below) if side]
    widths = [
        max(text_width(word, _WORD_SIZE), 14, *(side.widths[position] for side in sides))
        for position, word in enumerate(view.words)
    ]
    steps = [
        max((widths[w] + widths[w + 1]) / 2 + _GAP, 0, *(s.room_for_labels(w) for s in sides))
        for w in range(len(widths) - 1)
    ]
    centres = _MARGIN + widths[0] / 2 + np.cumsum([0, *steps])
    scene = Scene("displacy tree", centres[-1] + widths[-1] / 2 + _MARGIN)
    line = _MARGIN + (above.height if above else 0) + 20  # the words' baseline
    bottom = line + 10 + (below.height if below else 0)
    scene.height = _legend(scene, view, bottom + 16) + _MARGIN
    mirror = -1 if view.right_to_left else 1
    if view.right_to_left:
        centres = scene.width - centres
    for position, (word, x) in enumerate(zip(view.words, centres, strict=True), start=1):
        scene.marks.append(Text(x, line, word, _WORD_SIZE, word=position))
    if above:
        above.draw(scene, centres, line - 20, -1, mirror)
    if below:
        below.draw(scene, centres, line + 10, 1, mirror)
    return scene


def _legend(scene: Scene, view: View, y: float) -> float:
    """Name the two parses and the line styles, widening the scene if need be."""
    note = view.caption
    scene.marks.append(Text(_MARGIN, y, note, _NOTE_SIZE, MUTED, "start"))
    x = float(_MARGIN)
    if view.above and view.below:
        y += 17
        for verdict in ("correct", "reversed", "wrong"):
            name = view.verdict_name(verdict)
            scene.marks.append(Path(f"M{x:g},{y - 4} {x + 24:g},{y - 4}", STYLES[verdict]))
            scene.marks.append(Text(x + 29, y, name, _NOTE_SIZE, MUTED, "start"))
            x += round(44 + text_width(name, _NOTE_SIZE))
    scene.width = max(scene.width, x, text_width(note, _NOTE_SIZE) + 2 * _MARGIN)
    return y
