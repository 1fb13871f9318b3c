"""A compact table of one metric, with the notes that its caption needs."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ...config.labels import GIVEN_ROOT
from ...errors import ProbeError, require_choice
from ...evaluation import wording
from ...evaluation.results import Names, Result, grouped, ranking
from ...evaluation.results.notes import supervision_notes
from ...evaluation.tables import FORMATS, ScoreCell, format_table

LAYOUTS = {  # what names the rows, and what names the columns
    "method": (("treebank", "model"), "method"),
    "language": (("treebank", "method"), "model"),
}
_PICKED, _DEGENERATE = "†", "‡"


class _Entry(NamedTuple):
    """A cell, and the names of its row and column."""

    treebank: str
    model: str
    method: str
    result: Result
    control: str = ""  # its name, where it shares a column with other controls


def compact_table(results: Sequence[Result], metric: str, by: str, format: str) -> str:
    """Each cell is a system's score at its chosen or best layer."""
    require_choice("layout", by, LAYOUTS)
    require_choice("table format", format, FORMATS)
    names = Names(results)
    entries = _entries(results, metric, names)
    shown = [entry.result for entry in entries]
    winners = _winners(shown, metric)

    (outer, inner), across = LAYOUTS[by]
    down = [key for key in (outer, inner) if len({getattr(one, key) for one in entries}) > 1]
    down = down or [inner if by == "method" else outer]
    rows: dict[tuple[str, ...], dict[str, ScoreCell]] = {}
    baselines: dict[tuple[str, ...], dict[str, ScoreCell]] = {}
    for entry in entries:
        place = tuple(getattr(entry, key) for key in down)
        cell = _cell(entry, metric, entry.result in winners)
        rows.setdefault(place, {})[getattr(entry, across)] = cell
        baselines.setdefault(place, {}).update(_baseline(entry.result, metric))
    headings = [*dict.fromkeys(key for row in (*rows.values(), *baselines.values()) for key in row)]
    body = [
        [*place, *((row | baselines[place]).get(key, ScoreCell("")) for key in headings)]
        for place, row in rows.items()
    ]
    fixed = [getattr(entries[0], key) for key in (outer, inner) if key not in down]
    notes = _notes(shown, metric, fixed, names)
    return format_table(pd.DataFrame(body, columns=[*down, *headings]), format, notes)


def _entries(results: Sequence[Result], metric: str, names: Names) -> list[_Entry]:
    """Treebank by treebank, each system and then its strongest control."""
    controls = grouped((one for one in results if one.system.control), names.method)
    several = {name for name, own in controls.items() if len({r.system.control for r in own}) > 1}
    entries = []
    for own in grouped(results, lambda result: result.data).values():
        for model, rivals in ranking(own, metric):
            row = (names.treebank(model), names.model(model))
            entries.append(_Entry(*row, names.recipe(model), model))
            if rivals and names.method(model) in several:
                heading = names.recipe(model, control="best control")
                entries.append(_Entry(*row, heading, rivals[0], rivals[0].system.control))
            elif rivals:
                entries.append(_Entry(*row, names.recipe(rivals[0]), rivals[0]))
    if not entries:
        raise ProbeError("These results are all controls. A table needs their models too.")
    return entries


def _winners(results: Sequence[Result], metric: str) -> list[Result]:
    """On each treebank, the best models that read no gold: all whose scores print the same."""
    fair = (one for one in results if not (one.system.control or one.system.reads_gold))
    winners: list[Result] = []
    for own in grouped(fair, lambda result: result.data).values():
        best = wording.percent(max(one.scores[metric].value for one in own))
        winners += (one for one in own if wording.percent(one.scores[metric].value) == best)
    return winners


def _cell(entry: _Entry, metric: str, is_best: bool) -> ScoreCell:
    result, (value, low, high) = entry.result, entry.result.scores[metric]
    layer, head = result.system.layer, result.system.head
    where = f"L{layer}" * (layer is not None) + f"H{head}" * (head is not None)
    interval = "" if pd.isna(low) else f"({wording.percent(low)}, {wording.percent(high)})"
    rest = "".join(f" {part}" for part in (interval, where, entry.control) if part)
    marks = _PICKED * result.picked_on_test + _DEGENERATE * result.degenerate
    return ScoreCell(wording.percent(value), rest + marks, is_best)


def _baseline(result: Result, metric: str) -> dict[str, ScoreCell]:
    """Under its heading, if the metric has one."""
    if metric not in result.baselines:
        return {}
    name, score = result.baselines[metric]
    heading = "best baseline" + GIVEN_ROOT * result.system.given_root
    title = wording.system_name(name) or "may be an oracle"
    return {heading: ScoreCell(wording.percent(score), f" ({title})")}


def _notes(shown: Sequence[Result], metric: str, fixed: list[str], names: Names) -> list[str]:
    extents = dict.fromkeys(f"{one.data.extent} of {names.treebank(one)}" for one in shown)
    chosen_on = ", ".join(dict.fromkeys(one.chosen_on for one in shown if one.chosen_on))
    scorings = {one.data.scoring for one in shown}
    applies = {
        "Bold: each treebank's best model among those that read no gold.": True,
        "L: the layer.": any(one.system.layer is not None for one in shown),
        "H: the attention head.": any(one.system.head is not None for one in shown),
        f"Layers and heads were chosen on {chosen_on}.": chosen_on,
        f"{_PICKED} The layer or head was picked on these same sentences.": any(
            one.picked_on_test for one in shown
        ),
        f"{_DEGENERATE} Most words hang under one token.": any(one.degenerate for one in shown),
    }
    return [
        f"{wording.METRIC_NAMES[metric]} in percent, with 95% intervals"
        + (f": {'; '.join(fixed)}." if fixed else "."),
        f"Scored on {'; '.join(extents)}.",
        *(text for scoring in scorings if scoring for text in wording.conventions(scoring)),
        *(note for note in applies if applies[note]),
        *supervision_notes(shown, names),
    ]
