"""A sweep from its config to its table: check everything, then score, and choose on dev."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...common.files import StrPath
from ...common.words import sentence_digests
from ...compute.runner import Runner
from ...config.layering import Section, read_config, require_known
from ...errors import ProbeError
from ...evaluation.probing import check_gold, parse_gold
from ...evaluation.results import Data, Result, best_of_each, distinct, results_of, to_frame
from ...evaluation.run import describe_data, gold_sentences, scoring_of
from ...evaluation.scoring import Gold, Scoring
from ...treebank import Treebank, read_treebank
from .cells import Cell, Task, Treebanks, tasks
from .folder import check_sweep_folder, write_sweep
from .plan import Plan

_MOST_SHARED = 0.1  # of the smaller treebank; honest ones share a few stock phrases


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
        check_sweep_folder(output, plan, None if isinstance(config, Mapping) else config)

    # Load and check everything once before the first long computation.
    runner, checked, records = runner or Runner(), [], []
    pairs = [_pair(plan, test, dev) for test, dev in zip_longest(plan.treebanks, plan.dev)]
    for task in tasks(plan, pairs, runner):
        for treebank in filter(None, (task.pair.test, task.pair.dev)):
            check_gold([cell.probe for cell in task.cells], treebank.sentences)
        checked.append(task)
        records.append(_record(task))
    scored = [_scored(task, scoring, plan.choose_by) for task in checked]
    results = _joined([result for on_test, _ in scored for result in on_test])
    if output is not None:
        record = {"sweep": dataclasses.asdict(plan), "scoring": dataclasses.asdict(scoring)}
        on_dev = _joined([result for _, on_dev in scored for result in on_dev])
        write_sweep(output, record | {"runs": records}, results, on_dev)
    return to_frame(results)


def _sections(config: StrPath | Mapping[str, Any]) -> Section:
    if not isinstance(config, Mapping):
        return read_config(config, ("sweep", "scoring"))
    if "sweep" in config:
        require_known(config, "sweep config", ("sweep", "scoring"))
    keys = config.get("sweep", {key: value for key, value in config.items() if key != "scoring"})
    return {"sweep": dict(keys), "scoring": config.get("scoring", {})}


def _pair(plan: Plan, test_path: StrPath, dev_path: StrPath | None) -> Treebanks:
    """No test sentence has a part in a choice, under whatever file name."""
    test = read_treebank(test_path)
    sample = test.sample(plan.limit, plan.every).require_heads()
    if dev_path is None:
        return Treebanks(sample, None, (len(test.sentences), 0))
    dev = read_treebank(dev_path)
    in_test, in_dev = (sentence_digests(one.words for one in t.sentences) for t in (test, dev))
    shared = len(np.intersect1d(in_test, in_dev))
    if shared > _MOST_SHARED * min(len({*in_test}), len({*in_dev})):
        raise ProbeError(
            f"{dev.path} holds {shared} of the sentences of {test.path}, and a treebank cannot be"
            " the dev treebank of itself. Give another."
        )
    own = replace(dev, sentences=[*compress(dev.sentences, ~np.isin(in_dev, in_test))])
    dev_sample = own.sample(plan.limit, plan.every).require_heads()
    return Treebanks(sample, dev_sample, (len(test.sentences), len(dev.sentences)))


def _record(task: Task) -> Section:
    described = task.cells[0].probe.describe()
    precision = described["settings"]["precision"]
    return {"model": described["model"], **describe_data(task.pair.test), "precision": precision}


def _scored(task: Task, scoring: Scoring, choose_by: str) -> tuple[list[Result], list[Result]]:
    """The results on the test treebank, with those that won on dev marked, and those on dev."""
    test, dev, (test_total, dev_total) = task.pair
    on_test = _results(task.cells, test, test_total, scoring)
    if dev is None:
        return on_test, []
    on_dev, name = _results(task.cells, dev, dev_total, scoring), Path(dev.path).name
    able = [result for result in on_dev if choose_by in result.scores]
    others = [result for result in on_dev if choose_by not in result.scores]
    best = best_of_each(able, choose_by) + best_of_each(others, "uas")
    winners = {one.system: one for one in best}
    for at, result in enumerate(on_test):
        if winner := winners.get(system := result.system):
            if winner.picked_on_test:  # there were others to choose from
                system = system.chosen_on(name)
            on_test[at] = replace(result, system=system, chosen_on=name)
    return on_test, on_dev


def _results(
    cells: Sequence[Cell], treebank: Treebank, total: int, scoring: Scoring
) -> list[Result]:
    sentences = gold_sentences(treebank, scoring)
    parsed = parse_gold([cell.probe for cell in cells], sentences)
    systems = [(cell.system, own.sentences) for cell, own in zip(cells, parsed, strict=True)]
    return results_of(systems, Gold(sentences), Data.of(sentences, treebank.path, scoring, total))


def _joined(results: list[Result]) -> list[Result]:
    """The checkpoints of a series become one model, which is known by its last weights."""
    series = [result.system for result in results if result.system.step is not None]
    last = {one.model.path: one.model for one in sorted(series, key=lambda one: one.step or 0)}
    return distinct(
        result
        if result.system.step is None
        else replace(result, system=replace(result.system, model=last[result.system.model.path]))
        for result in results
    )
