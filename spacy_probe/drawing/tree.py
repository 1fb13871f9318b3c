"""Two parses of a sentence, one above the words and one below, with displaCy's arcs."""

from spacy.displacy.render import DependencyRenderer

from .layout import LABEL_SIZE, TAG_ROW, WORD_SIZE, Arcs, place_words
from .scene import MUTED, NOTE_SIZE, NOTE_STEP, STYLES, Label, Path, Scene, text_width
from .view import UNDRAWN_HEADS, View

MARGIN, ARROW = 18, 5
_ABOVE, _BELOW = -1, 1


def tree_scene(view: View) -> Scene:
    sides = {_ABOVE: view.upper, _BELOW: view.lower}
    arcs = {down: Arcs(side) for down, side in sides.items() if side}
    heights = {down: arcs[down].height if down in arcs else 0 for down in sides}
    centres, halves = place_words(view.words, [*arcs.values()])
    scene = Scene("displacy tree", centres[-1] + halves[-1] + 2 * MARGIN)
    line = MARGIN + heights[_ABOVE] + 20  # the words' baseline
    y = _key(scene, view, line + heights[_BELOW] + 26)
    scene.height = scene.add_notes(view.caption, MARGIN, y)
    mirror, edge = (-1, round(scene.width)) if view.right_to_left else (1, 0)
    centres = [edge + mirror * (MARGIN + centre) for centre in centres]
    for position, (word, x) in enumerate(zip(view.words, centres, strict=True), start=1):
        scene.marks.append(Label(x, line, word, WORD_SIZE, word=position))
    for down, own in arcs.items():
        _draw(scene, own, centres, line - 5 + 15 * down, down, mirror)
    return scene


def _draw(scene: Scene, arcs: Arcs, centres: list[int], edge: int, down: int, mirror: int) -> None:
    """From the words' `edge` outwards: word classes, then arcs. `mirror` is -1 from the right."""
    displacy, side = DependencyRenderer({"compact": True}), arcs.side
    base = edge + down * TAG_ROW * bool(side.tags)
    for word, head in enumerate(side.heads):
        style = STYLES[side.verdicts[word]]._replace(opacity=side.opacities[word])
        tip = tail = centres[word] + mirror * arcs.tips[word]
        y = base + down * arcs.step * (arcs.levels[word] or arcs.top)
        if head > 0:
            tail = centres[head - 1] + mirror * arcs.tails[word]
            line = displacy.get_arc(tail, base, y, tip)
            name = side.labels[word] if side.labels else ""
        else:
            line, name = f"M{tip},{y} {tip},{base}", UNDRAWN_HEADS[head]
        back = base + down * ARROW
        arrow = f"M{tip},{base - down * 2} {tip - 3},{back} {tip + 3},{back}Z"
        marks: list[Path | Label] = [Path(line, style), Path(arrow, style, filled=True)]
        if name:
            at = ((tip + tail) / 2, y + (11 if down == _BELOW else -4))
            marks.append(Label(*at, name, LABEL_SIZE, style.colour))
        if side.tags:
            marks.append(
                Label(centres[word], edge + 4 + 3 * down, side.tags[word], LABEL_SIZE, MUTED)
            )
        scene.marks += [mark._replace(word=word + 1) for mark in marks]


def _key(scene: Scene, view: View, y: int) -> int:
    """Name the line styles, widening the scene if need be. Returns the next line's baseline."""
    x = MARGIN
    for verdict, name in view.key.items():
        scene.marks.append(Path(f"M{x},{y - 4} {x + 24},{y - 4}", STYLES[verdict]))
        scene.marks.append(Label(x + 29, y, name, NOTE_SIZE, MUTED, "start"))
        x += round(44 + text_width(name, NOTE_SIZE))
    scene.width = max(scene.width, x)
    return y + NOTE_STEP * bool(view.key)
