"""Source for LaTeX's tikz-dependency package."""

from ..common.escaping import for_latex
from .layout import arc_levels
from .scene import STYLES
from .view import UNDRAWN_HEADS, Parse, View

_LINES = {"plain": "solid", "correct": "solid", "reversed": "dashed", "wrong": "densely dotted"}


def to_tikz(view: View) -> str:
    words = list(view.words[:: -1 if view.right_to_left else 1])
    note = for_latex(view.caption)
    lines = [
        r"% \usepackage{tikz-dependency}",
        r"\begin{dependency}[text only label, label style={above, font=\small}]",
        *(
            rf"  \definecolor{{probe{v}}}{{HTML}}{{{s.colour[1:].upper()}}}"
            for v, s in STYLES.items()
        ),
        r"  \begin{deptext}[column sep=1em]",
        "    " + r" \& ".join(_cell(word) for word in words) + r" \\",
        r"  \end{deptext}",
    ]
    if view.above:
        lines += _edges(view, view.above, ["plain"] * len(words), "")
    if view.below:
        lines += _edges(view, view.below, view.verdicts(), "edge below, ")
    lines.append(
        rf"  \node[below right, font=\scriptsize] at (current bounding box.south west) {{{note}}};"
    )
    return "\n".join([*lines, r"\end{dependency}", ""])


def _cell(text: str) -> str:
    r"""Inside `dependency`, `\&` separates the words."""
    return "{" + for_latex(text).replace(r"\&", r"\char38{}") + "}"


def _edges(view: View, parse: Parse, verdicts: list[str], side: str) -> list[str]:
    def column(position: int) -> int:
        return len(view.words) + 1 - position if view.right_to_left else position

    levels = arc_levels(parse.heads)
    top = max(levels.values(), default=0) + 1
    lines = []
    for word, (head, verdict) in enumerate(zip(parse.heads, verdicts, strict=True)):
        height = 3 * levels.get(word, top)
        faded = f", opacity={parse.opacity(word):g}" if parse.opacity(word) < 1 else ""
        style = f"probe{verdict}, {_LINES[verdict]}{faded}"
        options = f"{side}edge height={height}ex, edge style={{{style}}}"
        if head > 0:
            label = _cell(parse.labels[word]) if parse.labels else "{}"
            lines.append(rf"  \depedge[{options}]{{{column(head)}}}{{{column(word + 1)}}}{label}")
        else:
            lines.append(rf"  \deproot[{options}]{{{column(word + 1)}}}{{{UNDRAWN_HEADS[head]}}}")
    return lines
