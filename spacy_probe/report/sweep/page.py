"""The page for a sweep: its answer, its curves, and a table of all scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...config.labels import GIVEN_ROOT
from ...evaluation import wording
from ...evaluation.results import Names, Result, best_of_each, grouped, last_step, metrics_of
from ...evaluation.results.ranking import curve_of
from ..parts import (
    Table,
    TableCell,
    TableRow,
    count,
    metric_title,
    render,
    share,
    table,
    with_interval,
)
from . import plots
from .answer import RANKED_BY, Standings

_NOTHING = TableCell("", float("nan"))


def sweep_html(results: Sequence[Result]) -> str:
    names, metrics = Names(results), wording.main_metrics(metrics_of(results))
    heights = [one.scores[m].high for one in results for m in metrics if m in one.scores]
    heights += [one.baselines[m].score for one in results for m in metrics if m in one.baselines]
    top = min(1.02, 1.08 * np.nanmax([0, *heights])) or 1
    sections = []
    for own in grouped(results, lambda result: result.data).values():
        standings, final = Standings(own, names), last_step(own)
        trained = best_of_each((one for one in own if one.system.step is not None), RANKED_BY)
        steps = {metric: plots.points(trained, names, metric) for metric in metrics}
        sections.append(
            {
                "treebank": names.treebank(own[0]),
                "extent": own[0].data.extent,
                "standings": standings,
                "ranking": _ranking(standings),
                "layers": [p for m in metrics for p in plots.layer_curves(final, names, m, top)],
                "steps": [
                    plots.step_curves(rows, m, top) for m, rows in steps.items() if len(rows)
                ],
                "relations": plots.relation_curves(trained, names),
                "heads": plots.head_grids(final, names, RANKED_BY),
            }
        )
    return render("sweep.html", sections=sections, everything=_everything(results, names))


def _ranking(standings: Standings) -> Table:
    names, rows = standings.names, []
    for result in standings.rows:
        system = result.system
        note = f"Decoder: {system.decoder}. Supervision: {system.supervision.level}."
        name = TableCell(names.line(result), note=note)
        if system.control:
            meaning = wording.system_meaning(system.control, "control")
            name = TableCell(f"control: {system.control}", note=meaning)
        picked = "picked on these sentences" if result.picked_on_test else ""
        how = f"chosen on {result.chosen_on}" if result.chosen_on else picked
        where = TableCell(wording.place(system), note=how if wording.place(system) else "")
        scores = (_score(result, metric, bar=True) for metric in standings.metrics)
        rows.append(_row(result, [name, where, *scores]))
    for given_root, own in grouped(standings.rows, lambda one: one.system.given_root).items():
        name = TableCell("best baseline" + GIVEN_ROOT * given_root)
        baselines = (_baseline(own[0], metric) for metric in standings.metrics)
        rows.append(TableRow([name, TableCell(""), *baselines], "baseline"))
    return table(["Model and method", "Best at", *map(metric_title, standings.metrics)], rows)


def _baseline(result: Result, metric: str) -> TableCell:
    if metric not in result.baselines:
        return _NOTHING
    name, score = result.baselines[metric]
    return share(score, bar=True)._replace(note=wording.system_name(name))


def _everything(results: Sequence[Result], names: Names) -> Table:
    systems, metrics = [result.system for result in results], metrics_of(results)
    keys = ("step", "layer", "head")
    places = [key for key in keys if any(getattr(one, key) is not None for one in systems)]
    rows = []
    for result in _controls_under_models(results):
        numbers = (getattr(result.system, key) for key in places)
        cells = [
            TableCell(names.line(result), note=names.treebank(result)),
            *(_NOTHING if number is None else count(number) for number in numbers),
            *(_score(result, metric) for metric in metrics),
        ]
        rows.append(_row(result, cells))
    return table(["Model and method", *places, *map(metric_title, metrics)], rows)


def _controls_under_models(results: Sequence[Result]) -> list[Result]:
    """A control follows its model at the same layer, or else at its best layer."""
    models = [result for result in results if not result.system.control]
    under = {(model.data, model.system): [model] for model in models}
    best = {(one.data, curve_of(one)): one.system for one in best_of_each(models, RANKED_BY)}
    for control in (result for result in results if result.system.control):
        key = (control.data, replace(control.system, control=""))
        under[key if key in under else (control.data, best[key])].append(control)
    return [result for family in under.values() for result in family]


def _row(result: Result, cells: list[TableCell]) -> TableRow:
    is_control = bool(result.system.control)
    return TableRow(cells, "control" * is_control, follows=is_control)


def _score(result: Result, metric: str, bar: bool = False) -> TableCell:
    if metric not in result.scores:
        return _NOTHING
    value, low, high = result.scores[metric]
    return with_interval(share(value, bar), low, high)
