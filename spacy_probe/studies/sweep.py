"""Models x methods x layers x decoders x treebanks, from one config."""

import dataclasses
from collections.abc import Iterator, Mapping
from itertools import chain, product, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..common.files import StrPath
from ..common.results import check_results, json_kind, write_results
from ..compute.runner import Runner
from ..config import labels
from ..config.layering import Section, read_config, require_known
from ..config.settings import load_settings
from ..errors import ProbeError
from ..evaluation.probing import check_gold
from ..evaluation.run import describe_data, scoring_of
from ..evaluation.scoring import Scoring
from ..evaluation.storage import to_json
from ..evaluation.tables import format_table
from ..probe import Probe
from ..treebank import Treebank, read_treebank
from .fit import fit
from .sweep_cells import Cell, cells, method_cells
from .sweep_plan import SWEEP_VERSION, Plan, Subject
from .sweep_scores import Scores, best_rows, score_cells

SWEEP = json_kind("a sweep", "sweep.json", "format_version", "sweep", "runs")
_FILES = (
    "sweep.csv",
    "sweep.md",
    "sweep.tex",
    "dev.csv",
    "by_relation.csv",
    "report.html",
    "paper",
)

_Pairs = list[tuple[Treebank, Treebank | None]]  # each test treebank, and its dev treebank


class _Task(NamedTuple):
    """All rows of one model on one treebank."""

    cells: list[Cell]
    test: Treebank
    dev: Treebank | None


def sweep(
    config: StrPath | Mapping[str, Any],
    output: StrPath | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """A row of scores for every combination. With `output`, also tables and a report there.

    `config` is a file, a dict of its sections, or a dict of the `[sweep]` section's keys.
    """
    sections = _sections(config)
    options = sections["sweep"] | dict(overrides or {})
    require_known(options, "sweep", Plan)
    plan, scoring = Plan(**options), scoring_of(sections["scoring"])
    if output is not None:
        inputs = [*plan.treebanks, *plan.dev, *plan.self_train, *plan.gold_train]
        inputs += [] if isinstance(config, Mapping) else [config]
        check_results(output, SWEEP, _FILES, inputs)

    # Load and check everything once before the first long computation.
    runner, pairs = runner or Runner(), _treebanks(plan)
    tasks, records = [], []
    for task in chain(_tasks(plan, pairs, runner), _fitted_tasks(plan, pairs, runner)):
        for treebank in filter(None, (task.test, task.dev)):
            check_gold([cell.probe for cell in task.cells], treebank.sentences)
        tasks.append(task)
        records.append(_record(task))
    tests, devs = zip(*(_score(task, scoring, plan.choose_by) for task in tasks), strict=True)
    table = pd.concat([scores.overall for scores in tests], ignore_index=True)
    if output is not None:
        record = {
            "format_version": SWEEP_VERSION,
            "sweep": dataclasses.asdict(plan),
            "scoring": dataclasses.asdict(scoring),
            "runs": records,
        }
        by_relation = pd.concat([scores.by_relation for scores in tests], ignore_index=True)
        dev = pd.concat([scores.overall for scores in devs]) if plan.dev else None
        _write(output, record, table, by_relation if len(by_relation) else None, dev)
    return table


def _sections(config: StrPath | Mapping[str, Any]) -> Section:
    if not isinstance(config, Mapping):
        return read_config(config, ("sweep", "scoring"))
    if "sweep" in config:
        require_known(config, "sweep config", ("sweep", "scoring"))
    keys = config.get("sweep", {key: value for key, value in config.items() if key != "scoring"})
    return {"sweep": dict(keys), "scoring": config.get("scoring", {})}


def _treebanks(plan: Plan) -> _Pairs:
    tests, devs = (
        [read_treebank(path).sample(plan.limit, plan.every).require_heads() for path in paths]
        for paths in (plan.treebanks, plan.dev)
    )
    pairs: _Pairs = list(zip_longest(tests, devs))
    for test, dev in pairs:
        if dev and dev.md5 == test.md5:
            raise ProbeError(f"{dev.path} cannot be the dev treebank of itself. Give another.")
    return pairs


def _tasks(plan: Plan, pairs: _Pairs, runner: Runner) -> Iterator[_Task]:
    for subject in plan.subjects() if plan.methods or plan.protocols else ():
        for test, dev in pairs:
            yield _Task([*_subject_cells(plan, subject, test.lang, runner)], test, dev)
    for folder in plan.fitted:
        for test, dev in pairs:
            probe = Probe.of(test.lang, runner, fitted=folder, precision=plan.precision)
            yield _Task(cells(plan, Subject({}), [probe], labels.recorded_recipe(probe.describe()["settings"], ("layer", "head"))), test, dev)


def _fitted_tasks(plan: Plan, pairs: _Pairs, runner: Runner) -> Iterator[_Task]:
    """Each model's own probes, which are fitted here: self-trained, and the supervised ceiling."""
    lessons = [(plan.self_train, False), (plan.gold_train, True)]
    for subject, (inputs, gold) in product(plan.subjects(), lessons):
        probes: dict[str, Probe] = {}  # by model, since "default" follows the treebank's language
        for test, dev in pairs if inputs else ():
            model = load_settings(test.lang, model=subject.settings).model
            if model["name"] not in probes:
                shared: Section = {"precision": plan.precision, "runner": runner}
                weights = fit(inputs, model=model, gold=gold, max_words=plan.train_words, **shared)
                probes[model["name"]] = Probe.of(fitted=weights, model=model, **shared)
            probe = probes[model["name"]]
            yield _Task(cells(plan, subject, [probe], labels.recorded_recipe(probe.describe()["settings"], ("layer", "head"))), test, dev)


def _subject_cells(plan: Plan, subject: Subject, lang: str, runner: Runner) -> Iterator[Cell]:
    shared: Section = {"model": subject.settings, "precision": plan.precision}
    for method in plan.methods:
        yield from method_cells(plan, subject, Probe.of(lang, runner, method=method, **shared))
    for protocol in plan.protocols:
        probe = Probe.of(lang, runner, protocol=protocol, **shared)
        yield from cells(plan, subject, [probe], protocol)


def _record(task: _Task) -> Section:
    described = task.cells[0].probe.describe()
    precision = described["settings"]["precision"]
    return {"model": described["model"], **describe_data(task.test), "precision": precision}


def _score(task: _Task, scoring: Scoring, choose_by: str) -> tuple[Scores, Any]:
    """The scores on the test treebank, with the rows that won on dev marked, and those on dev."""
    test = score_cells(task.cells, task.test, scoring)
    test.overall["chosen_on"] = pd.Series(dtype=object)
    if task.dev is None:
        return test, None
    dev = score_cells(task.cells, task.dev, scoring)
    test.overall.loc[best_rows(dev.overall, choose_by), "chosen_on"] = Path(task.dev.path).name
    return test, dev


def _write(
    output: StrPath,
    record: Section,
    table: pd.DataFrame,
    by_relation: pd.DataFrame | None,
    dev: pd.DataFrame | None,
) -> None:
    from ..report import sweep_html
    from .paper import paper_files

    paper = paper_files(table)
    tables = {"sweep.csv": table, "by_relation.csv": by_relation, "dev.csv": dev}
    files: dict[str, str | bytes] = {
        SWEEP.marker: to_json(record),
        "report.html": sweep_html(table, by_relation),
        "sweep.md": format_table(table, "md"),
        **{name: format_table(rows, "csv") for name, rows in tables.items() if rows is not None},
        "sweep.tex": paper["paper/uuas-by-method.tex"],
        **paper,
    }
    write_results(output, SWEEP, files)
    for name in tables.keys() - files.keys():  # an earlier sweep's, which would pass for this one's
        Path(output, name).unlink(missing_ok=True)
