"""DataFrames as CSV, Markdown, LaTeX and terminal text."""

from collections.abc import Callable

import pandas as pd

from ..common.escaping import for_csv, for_latex, for_markdown, printable
from ..errors import require_choice

FORMATS = ("csv", "md", "tex")


def format_table(table: pd.DataFrame, format: str = "md") -> str:
    """`csv`, `md`, `tex` (for booktabs) or `text`. The same table gives the same string."""
    require_choice("table format", format, (*FORMATS, "text"))
    if format == "csv":
        safe = table.copy()
        for name in table.select_dtypes(exclude=["number", "bool"]):
            safe[name] = [for_csv(v) if isinstance(v, str) else v for v in table[name]]
        safe = safe.rename(columns=lambda name: for_csv(str(name)))
        return safe.to_csv(index=False, lineterminator="\n")
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    if format == "tex":
        header, *body = (" & ".join(row) + r" \\" for row in _cells(table, for_latex))
        columns = "".join("r" if number else "l" for number in numeric)
        opening = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
        lines = [*opening, *body, r"\bottomrule", r"\end{tabular}"]
    elif format == "md":
        names, *rows = _cells(table, for_markdown)
        rule = ["--:" if number else "---" for number in numeric]
        lines = [f"| {' | '.join(row)} |" for row in (names, rule, *rows)]
    else:
        rows = _cells(table, printable)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        specs = [f"{'<>'[number]}{width}" for number, width in zip(numeric, widths, strict=True)]
        lines = ["  ".join(map("{:{}}".format, row, specs)).rstrip() for row in rows]
    return "\n".join(lines) + "\n"


def cell_text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) > 1 else f"{value:.4f}"
    return str(value)


def _cells(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [table.columns, *table.itertuples(index=False)]
    return [[escape(v) if isinstance(v, str) else cell_text(v) for v in row] for row in rows]
