"""DataFrames as CSV, Markdown, LaTeX and terminal text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from ..common.escaping import for_csv, for_latex, for_markdown, printable
from ..errors import require_choice

FORMATS = ("csv", "md", "tex")


@dataclass(frozen=True)
class ScoreCell:
    """A cell that is set like a number: a score, perhaps in bold, and what follows it."""

    score: str
    rest: str = ""
    bold: bool = False

    def __str__(self) -> str:
        return self.score + self.rest


def format_table(table: pd.DataFrame, format: str = "md", notes: Sequence[str] = ()) -> str:
    """`csv`, `md`, `tex` (for booktabs) or `text`. The same table gives the same string.

    `notes` are the sentences of a caption. LaTeX has them as a comment, and CSV not at all.
    """
    require_choice("table format", format, (*FORMATS, "text"))
    if format == "csv":
        safe = table.copy()
        for name in table.select_dtypes(exclude=["number", "bool"]):
            safe[name] = [
                for_csv(str(v)) if isinstance(v, str | ScoreCell) else v for v in table[name]
            ]
        safe = safe.rename(columns=lambda name: for_csv(str(name)))
        return safe.to_csv(index=False, lineterminator="\n")
    numeric, caption = [_is_numeric(column) for _, column in table.items()], " ".join(notes)
    if format == "tex":
        cells = _cells(table, for_latex, r"\textbf{{{}}}")
        header, *body = (" & ".join(row) + r" \\" for row in cells)
        columns = "".join("r" if number else "l" for number in numeric)
        opening = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
        lines = [f"% For the caption: {for_latex(caption)}"] * bool(notes)
        lines += [*opening, *body, r"\bottomrule", r"\end{tabular}"]
    elif format == "md":
        names, *rows = _cells(table, for_markdown, "**{}**")
        rule = ["--:" if number else "---" for number in numeric]
        lines = [f"| {' | '.join(row)} |" for row in (names, rule, *rows)]
        lines += ["", for_markdown(caption)] * bool(notes)
    else:
        rows = _cells(table, printable, "{}")
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        specs = [f"{'<>'[number]}{width}" for number, width in zip(numeric, widths, strict=True)]
        lines = ["  ".join(map("{:{}}".format, row, specs)).rstrip() for row in rows]
        lines += ["", *map(printable, notes)] * bool(notes)
    return "\n".join(lines) + "\n"


def cell_text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) > 1 else f"{value:.4f}"
    return str(value)


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) or any(isinstance(v, ScoreCell) for v in column)


def _cells(table: pd.DataFrame, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def text(cell: object) -> str:
        if isinstance(cell, ScoreCell):
            return (bold if cell.bold else "{}").format(escape(cell.score)) + escape(cell.rest)
        return escape(cell) if isinstance(cell, str) else cell_text(cell)

    return [[*map(text, row)] for row in (table.columns, *table.itertuples(index=False))]
