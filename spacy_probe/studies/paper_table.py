"""A compact table of one metric, as LaTeX, Markdown or CSV."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from ..common.escaping import for_latex, for_markdown
from ..config.labels import GIVEN_ROOT
from ..errors import require_choice
from ..evaluation import wording
from ..evaluation.tables import format_table
from ..report.sweep_table import READS_GOLD, best_rows

LAYOUTS = {  # what names the rows, and what names the columns
    "method": (("treebank", "model"), "recipe"),
    "language": (("treebank", "recipe"), "model"),
}
_MARKS = {
    "picked_on_test": ("†", r"$^\dagger$", "The layer or head was picked on these same sentences."),
    "degenerate": ("‡", r"$^\ddagger$", "Most words hang under one token."),
}


class _Cell(NamedTuple):
    score: str
    rest: str = ""
    is_best: bool = False
    marks: tuple[str, ...] = ()


def compact_table(rows: pd.DataFrame, metric: str, by: str, format: str) -> str:
    """`rows` is a `readable` table. Each cell is a system's score at its chosen or best layer."""
    require_choice("layout", by, LAYOUTS)
    require_choice("table format", format, ("csv", "md", "tex"))
    rows = _with_strongest_controls(best_rows(rows, metric), metric)
    rows["degenerate"] = rows["degenerate"].eq(True)
    contends = (rows["kind"] == "model") & ~rows["recipe"].str.contains(READS_GOLD)
    shown = rows[metric].map(wording.percent)
    best = rows[metric].where(contends).groupby(rows["treebank"]).transform("max")
    rows["is_best"] = contends & (shown == best.map(wording.percent))

    (outer, inner), across = LAYOUTS[by]
    down = [key for key in (outer, inner) if rows[key].nunique() > 1]
    down = down or [inner if by == "method" else outer]
    cells: dict[tuple[str, ...], dict[str, _Cell]] = {}
    baselines: dict[tuple[str, ...], dict[str, _Cell]] = {}
    for row in rows.sort_values("treebank", key=_as_met, kind="stable").to_dict("records"):
        place = tuple(row[key] for key in down)
        cells.setdefault(place, {})[row[across]] = _cell(row, metric)
        heading = "best baseline" + GIVEN_ROOT * (GIVEN_ROOT in row["recipe"])
        baselines.setdefault(place, {})[heading] = _baseline(row, metric)
    headings = [
        *dict.fromkeys(name for part in (cells, baselines) for own in part.values() for name in own)
    ]
    names = ["method" if key == "recipe" else key for key in down]
    body = [
        [*map(_Cell, place), *((own | baselines[place]).get(name, _Cell("")) for name in headings)]
        for place, own in cells.items()
    ]
    fixed = [rows[key].iloc[0] for key in (outer, inner) if key not in down]
    return _written([*names, *headings], body, len(down), _notes(rows, metric, fixed), format)


def _with_strongest_controls(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A method's several controls share a column: each cell has the strongest, and its name."""
    is_control = rows["kind"] == "control"
    parts = rows["method"].str.extract(r"^(.*): (.*?)( \(fitted to gold trees\))?$").fillna("")
    method, name = parts[0] + parts[2], parts[1]
    shared = is_control & (name.where(is_control).groupby(method).transform("nunique") > 1)
    heading = method + ": best control"
    rest = [recipe.removeprefix(own) for recipe, own in rows[["recipe", "method"]].to_numpy()]
    rows = rows.assign(
        recipe=(heading + rest).where(shared, rows["recipe"]), control=name.where(shared, "")
    )
    strongest = rows.sort_values(metric, ascending=False, kind="stable")
    return strongest.drop_duplicates(["treebank", "model", "recipe", "step"]).sort_index()


def _as_met(values: pd.Series) -> pd.Series:
    return pd.Series(values.factorize()[0], values.index)


def _cell(row: dict[str, Any], metric: str) -> _Cell:
    text = wording.interval_text(row[metric], row[f"{metric}_low"], row[f"{metric}_high"])
    score, space, interval = text.partition(" ")
    where = "".join(
        f"{key[0].upper()}{row[key]}" for key in ("layer", "head") if pd.notna(row[key])
    )
    marks = tuple(mark for mark in _MARKS if row[mark])
    rest = " ".join(filter(None, [space + interval, where, row["control"]]))
    return _Cell(score, rest, row["is_best"], marks)


def _baseline(row: dict[str, Any], metric: str) -> _Cell:
    """A sweep that does not name its best baseline had an oracle among the candidates."""
    name = row.get(f"baseline_{metric}_name")
    name = wording.system_name(name) if isinstance(name, str) and name else "may be an oracle"
    return _Cell(wording.percent(row[f"baseline_{metric}"]), f" ({name.removesuffix(GIVEN_ROOT)})")


def _notes(rows: pd.DataFrame, metric: str, fixed: list[str]) -> list[str]:
    """What a caption must say."""
    chosen_on = ", ".join(dict.fromkeys(filter(None, rows["chosen_on"])))
    return [
        f"{wording.METRIC_NAMES[metric]} in percent, with 95% intervals"
        + (f": {'; '.join(fixed)}." if fixed else "."),
        "Bold: each treebank's best model among those that read no gold.",
        *["L: the layer."] * bool(rows["layer"].notna().any()),
        *["H: the attention head."] * bool(rows["head"].notna().any()),
        *[f"Layers and heads were chosen on {chosen_on}."] * bool(chosen_on),
        *(f"{sign} {text}" for mark, (sign, _, text) in _MARKS.items() if rows[mark].any()),
    ]


def _written(
    header: list[str], body: list[list[_Cell]], labels: int, notes: list[str], format: str
) -> str:
    """The first `labels` columns are text, and the others numbers."""

    def texts(escape: Callable[[str], str], bold: str = "{}", mark: int = 0) -> list[list[str]]:
        def text(cell: _Cell) -> str:
            score = (bold if cell.is_best else "{}").format(escape(cell.score))
            return score + escape(cell.rest) + "".join(_MARKS[name][mark] for name in cell.marks)

        return [[*map(escape, header)], *([*map(text, row)] for row in body)]

    numbers = len(header) - labels
    if format == "csv":
        return format_table(pd.DataFrame(texts(str)[1:], columns=header), "csv")
    if format == "md":
        top, *rest = texts(for_markdown, "**{}**")
        lines = [
            f"| {' | '.join(row)} |" for row in (top, ["---"] * labels + ["--:"] * numbers, *rest)
        ]
        return "\n".join([*lines, "", for_markdown(" ".join(notes)), ""])
    first, *others = (" & ".join(row) + r" \\" for row in texts(for_latex, r"\textbf{{{}}}", 1))
    caption = for_latex(" ".join(notes)).replace("†", _MARKS["picked_on_test"][1])
    caption = caption.replace("‡", _MARKS["degenerate"][1])
    opening = [
        f"% For the caption: {caption}",
        rf"\begin{{tabular}}{{{'l' * labels}{'r' * numbers}}}",
    ]
    closing = [r"\bottomrule", r"\end{tabular}", ""]
    return "\n".join([*opening, r"\toprule", first, r"\midrule", *others, *closing])
