"""Source for LaTeX's tikz-dependency package."""

import textwrap

from ..common.escaping import for_latex
from .layout import arc_levels
from .scene import NOTE_LETTERS, STYLES
from .view import UNDRAWN_HEADS, Side, View

_LINES = {
    "plain": "solid",
    "correct": "solid",
    "mislabelled": "dash dot",
    "reversed": "dashed",
    "wrong": "densely dotted",
}


def to_tikz(view: View) -> str:
    upper, lower = view.upper, view.lower
    rows = [(r"\scriptsize ", upper and upper.tags), ("", view.words)]
    rows.append((r"\scriptsize ", lower and lower.tags))
    order = -1 if view.right_to_left else 1
    key = "; ".join(f"{_LINES[verdict]}: {name}" for verdict, name in view.key.items())
    notes = [line for note in (key, *view.caption) for line in textwrap.wrap(note, NOTE_LETTERS)]
    lines = [
        r"% \usepackage{tikz-dependency}",
        r"\begin{dependency}[text only label, label style={above, font=\small}]",
        *(
            rf"  \definecolor{{probe{v}}}{{HTML}}{{{s.colour[1:].upper()}}}"
            for v, s in STYLES.items()
        ),
        r"  \begin{deptext}[column sep=1em]",
        *(
            "    " + r" \& ".join(_cell(text, size) for text in row[::order]) + r" \\"
            for size, row in rows
            if row
        ),
        r"  \end{deptext}",
        *(_edges(view, upper, "") if upper else []),
        *(_edges(view, lower, "edge below, ") if lower else []),
        r"  \node[below right, align=left, font=\scriptsize] at (current bounding box.south west)",
        "    {" + r" \\ ".join(map(_cell, notes)) + "};",
    ]
    return "\n".join([*lines, r"\end{dependency}", ""])


def _cell(text: str, size: str = "") -> str:
    r"""Inside `dependency`, `\&` separates the words."""
    return "{" + size + for_latex(text).replace(r"\&", r"\char38{}") + "}"


def _edges(view: View, side: Side, place: str) -> list[str]:
    def column(position: int) -> int:
        return len(view.words) + 1 - position if view.right_to_left else position

    levels = arc_levels(side.heads)
    top = max(levels.values(), default=0) + 1
    lines = []
    for word, head in enumerate(side.heads):
        verdict, opacity = side.verdicts[word], side.opacities[word]
        style = f"probe{verdict}, {_LINES[verdict]}"
        style += f", opacity={opacity:g}" * (opacity < 1)
        height = 3 * levels.get(word, top)
        options = f"{place}edge height={height}ex, edge style={{{style}}}"
        if head > 0:
            label = _cell(side.labels[word] if side.labels else "")
            lines.append(rf"  \depedge[{options}]{{{column(head)}}}{{{column(word + 1)}}}{label}")
        else:
            options += f", edge unit distance={height / 4:g}ex"  # below, a root is four units long
            lines.append(rf"  \deproot[{options}]{{{column(word + 1)}}}{{{UNDRAWN_HEADS[head]}}}")
    return lines
