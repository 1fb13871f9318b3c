"""Results as a DataFrame, which is what a sweep returns and stores, and the way back."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...common.supervision import Supervision
from ...errors import ProbeError
from ..identity import Identity
from ..naming import Named
from ..scoring import Scoring
from ..wording import METRIC_NAMES
from .ranking import Names
from .released import upgraded, with_choices
from .row import Baseline, Data, Estimate, Result

# These let `paper` join tables. A reader needs none of them.
FOR_PROGRAMS = ("supervision_text", "parts", "scoring", "model_id", "method_id", "data_id")
_NAMES = ("treebank", "model", "method", "control_of", "control", "decoder", "chosen_on")
TEXTS = (*_NAMES, *FOR_PROGRAMS)
_WHOLE = ("step", "layer", "head", "layers", "treebank_sentences")
_NEEDED = {"treebank", "model", "method", "decoder", "layer"}
_ENDS = ("", "_low", "_high")


def to_frame(results: Sequence[Result]) -> pd.DataFrame:
    """A row for each result. docs/sweeps.md lists the columns."""
    names = Names(results, whole_paths=True)
    table = pd.DataFrame([_row(result, names) for result in results])
    table = table.astype(dict.fromkeys(_WHOLE, "Int64") | {"depth": float})
    return table[[*table.columns.drop([*FOR_PROGRAMS]), *FOR_PROGRAMS]]


def _row(result: Result, names: Names) -> dict[str, Any]:
    system, data, method = result.system, result.data, names.method(result)
    row = {
        "treebank": names.treebank(result),
        "sentences": data.sentences,
        "treebank_sentences": data.total,
        "every": data.every,
        "model": names.model(result),
        "step": system.step,
        "method": method + f": {system.control}" * bool(system.control),
        "kind": system.kind,
        "control_of": method if system.control else None,
        "control": system.control or None,
        "layer": system.layer,
        "layers": system.layers,
        "depth": system.depth,
        "head": system.head,
        "decoder": system.decoder,
        "supervision": system.supervision.level.value,
        "degenerate": result.degenerate,
        "chosen_on": result.chosen_on or None,
        "supervision_text": system.supervision.text,
        "parts": " ".join(system.parts),
        "scoring": data.scoring and json.dumps(dataclasses.asdict(data.scoring)),
        "model_id": system.model.id,
        "method_id": system.method.id,
        "data_id": data.id,
    }
    for metric, (name, score) in result.baselines.items():
        row |= {f"baseline_{metric}": score, f"baseline_{metric}_name": name}
    for metric, estimate in result.scores.items():
        row |= {metric + end: value for end, value in zip(_ENDS, estimate, strict=True)}
    return row


def from_frame(table: pd.DataFrame, record: Mapping[str, Any] | None = None) -> list[Result]:
    """`record` is the content of `sweep.json`, which fills the gaps in a table of version 1."""
    if missing := _NEEDED - {*table}:
        raise ProbeError(f"This is not a sweep's table: it lacks {', '.join(sorted(missing))}.")
    rows = [
        {key: int(value) if key in _WHOLE else value for key, value in row.items() if _given(value)}
        for row in table.to_dict("records")
    ]
    rows = [*upgraded([*filter(None, rows)], record or {})]
    return [*with_choices([*map(_result, rows)])]


def _given(value: Any) -> bool:
    return not pd.isna(value) and value != ""


def _result(row: Mapping[str, Any]) -> Result:
    model_id, method_id = str(row["model_id"]), str(row["method_id"])
    method = row.get("control_of", row["method"])
    system = Identity(
        Named(model_id, row["model"], facts={"weights": f"weights {model_id[:8]}"}),
        Named(method_id, before=method, facts={"settings": f"settings {method_id[:8]}"}),
        row.get("decoder", ""),
        Supervision(row["supervision"], row["supervision_text"]),
        row.get("control", ""),
        parts=(*row.get("parts", "").split(),),
        step=row.get("step"),
        layer=row.get("layer"),
        head=row.get("head"),
        layers=row.get("layers"),
    )
    data = Data(
        str(row["data_id"]),
        row["treebank"],
        int(row.get("sentences", 0)),
        int(row.get("every", 1)),
        row.get("treebank_sentences"),
        Scoring(**json.loads(row["scoring"])) if "scoring" in row else None,
    )
    scores = {
        metric: Estimate(*(row.get(metric + end, np.nan) for end in _ENDS))
        for metric in METRIC_NAMES
        if metric in row or f"baseline_{metric}_name" in row
    }
    baselines = {
        metric: Baseline(row.get(f"baseline_{metric}_name", ""), row[f"baseline_{metric}"])
        for metric in METRIC_NAMES
        if f"baseline_{metric}" in row
    }
    degenerate, chosen_on = bool(row.get("degenerate")), row.get("chosen_on", "")
    return Result(system, data, scores, baselines, degenerate, chosen_on)
