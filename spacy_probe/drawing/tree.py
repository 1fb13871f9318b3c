"""Two parses of a sentence, one above the words and one below, with displaCy's arcs."""

from spacy.displacy.render import DependencyRenderer

from .layout import BARE_STEP, LABEL_SIZE, LABELLED_STEP, WORD_SIZE, Arcs, place_words
from .scene import MUTED, STYLES, Path, Scene, Text, text_width
from .view import UNDRAWN_HEADS, View

NOTE_SIZE, MARGIN, ARROW = 11, 18, 5


class _Side:
    """One parse's arcs, above the words or below them."""

    def __init__(self, arcs: Arcs, verdicts: list[str]) -> None:
        self.arcs, self.verdicts = arcs, verdicts
        self.step = LABELLED_STEP if arcs.parse.labels else BARE_STEP
        self.top = max(arcs.levels) + 1
        self.height = self.top * self.step + 16

    def draw(self, scene: Scene, centres: list[int], base: int, up: int, mirror: int) -> None:
        """`up` is -1 above the words and 1 below; `mirror` is -1 for right-to-left."""
        displacy, arcs, parse = DependencyRenderer({"compact": True}), self.arcs, self.arcs.parse
        for word, head in enumerate(arcs.heads):
            style = STYLES[self.verdicts[word]]._replace(opacity=parse.opacity(word))
            tip = centres[word] + mirror * arcs.tips[word]
            y = base + up * self.step * (arcs.levels[word] or self.top)
            if head > 0:
                tail = centres[head - 1] + mirror * arcs.tails[word]
                line = displacy.get_arc(tail, base, y, tip)
                label = parse.labels[word] if parse.labels else ""
                at = ((tip + tail) / 2, y - 4)
            else:
                line, label = f"M{tip},{y} {tip},{base}", UNDRAWN_HEADS[head]
                at = (tip, y - 4 if up < 0 else y + 11)
            back = base + up * ARROW
            arrow = f"M{tip},{base - up * 2} {tip - 3},{back} {tip + 3},{back}Z"
            scene.marks += [Path(line, style, word=word + 1), Path(arrow, style, True, word + 1)]
            if label:
                scene.marks.append(Text(*at, label, LABEL_SIZE, style.colour, word=word + 1))


def tree_scene(view: View) -> Scene:
    above = view.above and _Side(Arcs(view.above), ["plain"] * len(view.words))
    below = view.below and _Side(Arcs(view.below), view.verdicts())
    centres, halves = place_words(view.words, [side.arcs for side in (above, below) if side])
    scene = Scene("displacy tree", centres[-1] + halves[-1] + 2 * MARGIN)
    line = MARGIN + (above.height if above else 0) + 20  # the words' baseline
    bottom = line + 10 + (below.height if below else 0)
    scene.height = _legend(scene, view, bottom + 16) + MARGIN
    mirror, edge = (-1, round(scene.width)) if view.right_to_left else (1, 0)
    centres = [edge + mirror * (MARGIN + centre) for centre in centres]
    for position, (word, x) in enumerate(zip(view.words, centres, strict=True), start=1):
        scene.marks.append(Text(x, line, word, WORD_SIZE, word=position))
    if above:
        above.draw(scene, centres, line - 20, -1, mirror)
    if below:
        below.draw(scene, centres, line + 10, 1, mirror)
    return scene


def _legend(scene: Scene, view: View, y: float) -> float:
    """Name the two parses and the line styles, widening the scene if need be."""
    note = view.caption
    scene.marks.append(Text(MARGIN, y, note, NOTE_SIZE, MUTED, "start"))
    x = float(MARGIN)
    if view.above and view.below:
        y += 17
        for verdict in ("correct", "reversed", "wrong"):
            name = view.verdict_name(verdict)
            scene.marks.append(Path(f"M{x:g},{y - 4} {x + 24:g},{y - 4}", STYLES[verdict]))
            scene.marks.append(Text(x + 29, y, name, NOTE_SIZE, MUTED, "start"))
            x += round(44 + text_width(name, NOTE_SIZE))
    scene.width = max(scene.width, x, text_width(note, NOTE_SIZE) + 2 * MARGIN)
    return y
