"""What each study does around its own measuring: opening the models, and recording the run."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ...common.files import StrPath
from ...compute.runner import Runner
from ...errors import ProbeError
from ...probe import Probe
from ...treebank.languages import language_code
from ...treebank.stimuli import Table, shipped_sets
from ...treebank.stimuli.grid import column_key
from ...treebank.stimuli.sheet import find_table
from .results import Results
from .systems import Scored, supervision_record


def table_language(table: Any, lang: str | None) -> str:
    return language_code(lang or ("en" if find_table(table) in shipped_sets().values() else "xx"))


def open_probes(
    model: Any,
    lang: str,
    cache: StrPath | None,
    runner: Runner | None,
    options: Mapping[str, Any],
    unused: Sequence[str] = (),
) -> list[Probe]:
    """One for each model. None is loaded yet. The options named `unused` would change nothing."""
    if given := [name for name in unused if options.get(name) is not None]:
        raise ProbeError(f"This command has no use for a {given[0]} option. Leave it out.")
    if runner and cache is not None:
        raise ProbeError(
            "Give the cache to the Runner, as in Runner(cache=...), or give no Runner."
        )
    runner = runner or Runner(cache=cache)
    models = model if isinstance(model, list | tuple) else [model]
    return [Probe.of(lang, runner, model=one, **options) for one in models or [None]]


def input_files(table: Table, options: Mapping[str, Any]) -> list[StrPath | None]:
    """Those that no result may replace."""
    return [table.sheet.path, *table.sheet.files, options.get("config")]


def record(
    results: type[Results], table: Table, lang: str, systems: Sequence[Scored], **settings: Any
) -> dict[str, Any]:
    """The content of the results' JSON file."""
    path, models = table.sheet.path, [one for one in systems if one.kind == "model"]
    supervision = {one.name: one.identity.supervision for one in models}
    return {
        "format_version": results.version,
        "supervision": supervision_record(supervision),
        "stimuli": {"path": path and str(path), "md5": table.sheet.md5, "lang": lang} | settings,
        "factors": table.design.factors,
        "conditions": {name: [*levels] for name, levels in table.design.levels.items()},
        "notes": [*dict.fromkeys(table.design.notes)],
        "probes": {
            one.name: one.record | {"supervision": supervision[one.name].to_json()}
            for one in models
        },
    }


def beside_input(table: Table, parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The user's columns, then ours. One of theirs that has a taken name gets `_input` added.

    Each part has a row for each of the table's.
    """
    taken, names = set(parts[0].columns), []
    for name in table.sheet.columns:
        while column_key(name) in taken:
            name += "_input"
        taken.add(column_key(name))
        names.append(name)
    cells = [[*map(str, row)] for row in table.sheet.rows.values()]
    theirs = pd.DataFrame(cells, columns=names)
    return pd.concat([theirs.join(part) for part in parts], ignore_index=True)


def labelled(rows: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    """With these columns in front."""
    return pd.DataFrame(labels, index=rows.index).join(rows)
