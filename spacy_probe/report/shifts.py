"""Where a run's wrong heads go."""

from typing import Any

import pandas as pd

from .overview import Tables
from .parts import Table, TableCell, address, count, share, table

_COMMONEST = 200
_KEYS = {"dep": "Word's relation", "h_u": "Gold head's relation", "h_b": "Induced head's relation"}
_TABLES = {
    "shifts_by_triple": "By word, gold head and induced head",
    "shift_phenomena": "Arguments, noun phrases, modifiers and prepositions",
    "shifts_by_dep": "By the word's relation",
    "shifts_by_h_u": "By the gold head's relation",
    "shifts_by_h_b": "By the induced head's relation",
}


def shift_view(tables: Tables, number: int) -> dict[str, Any]:
    listed = {}
    for name, title in _TABLES.items():
        if len(shifts := tables[name]):
            cut = f" (the {_COMMONEST} commonest)" * (len(shifts) > _COMMONEST)
            listed[title + cut] = _table(shifts.head(_COMMONEST), number)
    return {"totals": tables["shift_summary"].iloc[0].to_dict(), "tables": listed}


def _table(shifts: pd.DataFrame, number: int) -> Table:
    keys = [key for key in _KEYS if key in shifts]
    with_ratio, with_commonest = len(keys) < len(_KEYS), "commonest_h_b" in shifts
    rows = []
    for row in shifts.to_dict("records"):
        link = address("sentences", run=number, **{key: row[key] for key in keys}, shifts=1)
        cells = [*(TableCell(row[key]) for key in keys), count(row["count"])]
        cells[0] = cells[0]._replace(link=link, note=row.get("phenomenon", ""))
        if with_ratio:
            cells.append(share(row["ratio"], bar=True))
        if with_commonest:
            cells.append(TableCell(f"{row['commonest_h_b']} ({row['commonest_h_b_count']:,})"))
        rows.append(cells)
    titles = [*map(_KEYS.__getitem__, keys), "Shifts", *["Share that shift"] * with_ratio]
    return table(titles + ["Most often to"] * with_commonest, rows)
