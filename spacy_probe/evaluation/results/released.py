"""Sweep tables of version 1, whose rows have only labels. No other code reads a label."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ... import registry
from ...common.supervision import Level, Supervision
from ...config.labels import FITTED_TO_GOLD, GIVEN_ROOT
from ...config.supervision import supervision_of
from ...errors import ProbeError
from ...treebank import read_treebank
from ..run import gold_sentences
from ..scoring import Scoring
from ..wording import without_folders
from .ranking import curve_of
from .row import Data, Result

Row = dict[str, Any]  # without its empty cells

_TODAY = {"model_id", "method_id", "data_id", "supervision", "supervision_text"}
_LABELS = ("treebank", "model", "method", "decoder", "step", "layer", "head")
_UNKNOWN = "?"  # how the id of a method starts if its settings are not on record
_PROTOCOL_PARTS = {
    "best": ["priors", "consensus"],
    "best-model-only": ["consensus"],
    "thesis-2022": ["saliency"],
    "wu-2020": ["perturbed_masking"],
    "taught": ["self-trained"],
}
_FROM_ZERO = ("saliency", "gradient_x_input")  # their last layer is the model's last but one


def upgraded(rows: Sequence[Row], record: Mapping[str, Any]) -> Iterator[Row]:
    """The rows with the columns of today's version. `record` is `sweep.json`, or empty."""
    old, met = [row for row in rows if not row.keys() >= _TODAY], Counter[Any]()
    data = {path: _data(path, record) for path in {row["treebank"] for row in old}}
    models = {name: _model(name, old, record) for name in {row["model"] for row in old}}
    for row in rows:
        if not row.keys() >= _TODAY:
            met[labels := tuple(map(row.get, _LABELS))] += 1
            unknown = {"data_id": f"{row['treebank']} {row.get('sentences')}"}
            row = row | unknown | data[row["treebank"]] | models[row["model"]] | _method(row)
            if met[labels] > 1:  # two probes whose folders have the same name
                row["method_id"] += f" {met[labels]}"
            if row.get("layer", 0) < 0 and row["layers"]:
                row["layer"] += row["layers"] + (row["parts"].split()[0] not in _FROM_ZERO)
        yield row


def with_choices(results: Sequence[Result]) -> Iterator[Result]:
    """Version 1 does not count the choice of a layer on a dev treebank as tuning."""
    points = Counter((result.data, curve_of(result)) for result in results)
    for result in results:
        is_old = result.system.method.id.startswith(_UNKNOWN)
        if is_old and result.chosen_on and points[result.data, curve_of(result)] > 1:
            result = replace(result, system=result.system.chosen_on(result.chosen_on))
        yield result


def with_known_methods(results: Sequence[Result]) -> Iterator[Result]:
    """A method that has only a label is the one of that name in a newer result of its model."""
    known = {
        (one.model, _UNKNOWN + one.method.before + one.method.after): one.method
        for one in (result.system for result in results)
        if not one.method.id.startswith(_UNKNOWN)
    }
    for result in results:
        system = result.system
        method = known.get((system.model, system.method.id), system.method)
        yield replace(result, system=replace(system, method=method))


def _data(path: str, record: Mapping[str, Any]) -> Row:
    """The sentences are known only if the treebank is still there, unchanged."""
    if not record:
        return {}
    plan = record.get("sweep", {})
    known = {"scoring": json.dumps(record["scoring"]), "every": plan.get("every", 1)}
    checksums = {run["data"]["md5"] for run in record.get("runs", ())}
    try:
        whole = read_treebank(path) if checksums and path != "-" else None
    except (ProbeError, OSError):
        whole = None
    if whole is None or whole.md5 not in checksums:
        return known | {"data_id": f"{path} {plan.get('limit')} {known['every']}"}
    scoring = Scoring(**record["scoring"])
    sentences = gold_sentences(whole.sample(plan.get("limit"), known["every"]), scoring)
    id = Data.of(sentences, path, scoring).id
    return known | {"data_id": id, "treebank_sentences": len(whole.sentences)}


def _model(name: str, rows: Sequence[Row], record: Mapping[str, Any]) -> Row:
    stored = [run["model"] for run in record.get("runs", ()) if run["model"]["name"] == name]
    plain = [model for model in stored if model.get("random_seed") is None]
    placed = [row for row in rows if row["model"] == name and row.get("layer", 0) > 0]
    depths = [model["layers"] for model in stored if "layers" in model]
    depths += [round(row["layer"] / row["depth"]) for row in placed if row.get("depth")]
    return {
        "model_id": plain[-1]["fingerprint"][:16] if plain else name,
        "layers": max(depths or [row["layer"] for row in placed], default=None),
    }


def _method(row: Row) -> Row:
    label = without_folders(row["method"])
    if "kind" in row:
        method = without_folders(row.get("control_of", label))
    else:  # version 0.1, in which only its name marks a control
        method = label.rpartition(": ")[0] if label.endswith("no model") else label
    words = re.findall(r"[\w-]+", method)
    first = _PROTOCOL_PARTS.get(words[0], words[:1])
    parts = [*first, *(word for word in words[1:] if word in registry.methods)]
    supervision = _supervision(parts, FITTED_TO_GOLD in method, GIVEN_ROOT in row["decoder"])
    return {
        "method": method,
        "control_of": method,
        "control": label[len(method) :].removeprefix(": "),
        "method_id": _UNKNOWN + method,
        "parts": " ".join([*parts, *re.findall(r"^\w+", row["decoder"])]),
        "supervision": supervision.level,
        "supervision_text": supervision.text,
    }


def _supervision(parts: list[str], fitted_to_gold: bool, given_root: bool) -> Supervision:
    if fitted_to_gold and not given_root:
        return Supervision(Level.FITTED, "The probe's weights were fitted to gold trees.")
    first_format: Row = {"fitted_to_gold": False, "teacher": None, "data": []}
    settings = {
        "method": [{registry.methods.marker: part} for part in parts],
        "decoder": {"root": "gold"} if given_root else {},
        "fitted": [first_format] * ("self-trained" in parts),
    }
    return supervision_of({"settings": settings})
