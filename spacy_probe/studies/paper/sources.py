"""The results in sweeps and runs, as one list."""

import json
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ...common.escaping import from_csv
from ...common.files import StrPath
from ...errors import ProbeError
from ...evaluation.results import Result, distinct, from_frame, run_results
from ...evaluation.results.frame import TEXTS
from ...evaluation.results.released import with_known_methods
from ...evaluation.run import Run
from ...evaluation.storage import load_run

Source: TypeAlias = StrPath | Run | pd.DataFrame
Sources: TypeAlias = Source | Iterable[Source]

SWEEP_VERSION, SWEEP_RECORD, SWEEP_TABLE = 2, "sweep.json", "sweep.csv"


def gathered(sources: Sources) -> list[Result]:
    """A result that several sources share is there once."""
    given: Any = [sources] if isinstance(sources, str | PathLike | Run | pd.DataFrame) else sources
    results = [result for source in given for result in _results(source)]
    if not results:
        raise ProbeError("Give a sweep, or one run or more.")
    if len({result.data.scoring for result in results} - {None}) > 1:
        raise ProbeError("These results were scored by different conventions: see their [scoring].")
    # Only a sweep knows how many sentences its sample was taken from.
    totals = {result.data: result.data for result in results if result.data.total}
    results = [replace(result, data=totals.get(result.data, result.data)) for result in results]
    return distinct(with_known_methods(results))


def _results(source: Source) -> list[Result]:
    if isinstance(source, pd.DataFrame):
        return from_frame(source)
    if isinstance(source, Run):
        return run_results(source)
    if Path(source, SWEEP_RECORD).exists():
        return _read_sweep(Path(source))
    return run_results(load_run(source))


def _read_sweep(folder: Path) -> list[Result]:
    try:
        record = json.loads((folder / SWEEP_RECORD).read_bytes())
        if record["format_version"] <= SWEEP_VERSION:
            table = pd.read_csv(folder / SWEEP_TABLE, converters=dict.fromkeys(TEXTS, from_csv))
            return from_frame(table, record)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ProbeError(f"{folder} is not a finished sweep: {error}") from None
    raise ProbeError(f"{folder} was written by a later spacy-probe. Upgrade to read it.")
