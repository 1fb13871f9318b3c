"""The first screen: what was run, and how it stands against its controls and the baselines."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from ..evaluation import summary, wording
from ..evaluation.run import Run
from .parts import Table, TableCell, TableRow, address, metric_title, score, table

Tables = Mapping[str, pd.DataFrame]


def run_label(run: Run) -> str:
    return wording.without_folders(run.label)


def supervision_note(run: Run) -> str:
    return wording.without_folders(wording.supervision_text(run.supervision))


def standing(run: Run) -> dict[str, Any]:
    """What goes with a run's name in every view. The macro `standing` shows it."""
    return {
        "label": run_label(run),
        "supervision": supervision_note(run),
        "reads_gold": run.reads_gold,
        "warnings": run.warnings,
    }


def summary_view(run: Run, tables: Tables) -> dict[str, Any]:
    record = _without_folders(run.record | {"scoring": asdict(run.scoring)})
    return standing(run) | {
        "description": _description(run, record),
        "conventions": wording.conventions(run.scoring),
        "answer": summary.answer(run, tables["significance"]),
        "verdicts": summary.verdicts(run, tables["significance"]),
        "metrics": wording.in_order(run.metrics),
        "scores": _scores(run, tables["scores"], "with"),
        "scores_without_punctuation": _scores(run, tables["scores"], "without"),
        "record": json.dumps(record, indent=2, ensure_ascii=False, default=str),
    }


def all_runs(runs: Sequence[Run], tables: Sequence[Tables]) -> Table:
    metrics = [m for m in ("uas", "las", "upos", "uuas") if any(m in run.metrics for run in runs)]
    rows = []
    for number, (run, own) in enumerate(zip(runs, tables, strict=True), start=1):
        answer = summary.answer(run, own["significance"])
        notes = [
            answer.text,
            supervision_note(run),
            *run.warnings,
            *wording.conventions(run.scoring),
        ]
        name = TableCell(run_label(run), note=" ".join(notes), link=address("summary", run=number))
        scores = own["scores"].iloc[0]
        rows.append([name, *(score(scores, metric, bar=True) for metric in metrics)])
    return table(["Run", *map(metric_title, metrics)], rows)


def system_title(run: Run, system: str, keyed: bool = False) -> str:
    return "this run" if system == run.model.name else wording.system_name(system, keyed)


def _scores(run: Run, scores: pd.DataFrame, punctuation: str) -> Table:
    metrics, meanings, rows = wording.in_order(run.metrics), summary.meanings(run), []
    for row in scores[scores["punctuation"] == punctuation].to_dict("records"):
        system, kind = row["system"], row["kind"]
        note = run_label(run) if kind == "model" else meanings[system]
        name = TableCell(
            "control: " * (kind == "control") + system_title(run, system, keyed=True), note=note
        )
        rows.append(TableRow([name, *(score(row, metric, bar=True) for metric in metrics)], kind))
    return table(["System", *map(metric_title, metrics)], rows)


def _description(run: Run, record: Mapping[str, Any]) -> str:
    source, settings = "Trees", record.get("settings", {})
    if "predictions" in record:
        source = f"A parser's trees in {_last_part(record['predictions']['path'])}"
    elif "model" in record:
        source = f"Trees induced from the language model {_last_part(record['model']['name'])}"
    if settings.get("protocol"):
        source += f' by the protocol "{settings["protocol"]}"'
    elif settings:
        method, decoder = (settings[part][f"@probe_{part}s"] for part in ("method", "decoder"))
        source += f' by the method "{method}" and the decoder "{decoder}"'
    gold = f" of {_last_part(record['data']['path'])}" if "data" in record else ""
    annotation = run.sentences[0].comment("annotation")
    remark = f" Its annotation is {annotation}." if annotation else ""
    return f"{source}, scored against the gold trees{gold} ({summary.extent(run)}).{remark}"


def _last_part(path: str) -> str:
    return wording.short_names([path])[path]


def _without_folders(value: Any) -> Any:
    """A report is passed around, and should not tell where its author keeps files."""
    if isinstance(value, Mapping):
        return {key: _without_folders(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_without_folders, value)]
    plain = value is None or isinstance(value, int | float)
    return value if plain else wording.without_folders(str(value))
