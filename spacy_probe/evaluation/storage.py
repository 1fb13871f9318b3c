"""A run on disk. docs/formats.md describes the folder."""

import dataclasses
import hashlib
import io
import json
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..common.files import StrPath
from ..common.impact import Impact
from ..common.parse import Parse
from ..common.results import json_kind, to_json
from ..common.supervision import Supervision
from ..config.supervision import supervision_of
from ..errors import ProbeError
from ..treebank import Sentence, read_treebank, to_conllu
from ..treebank.writer import with_parse
from . import analysis
from .predictions import predicted_supervision
from .run import Run
from .scoring import Scoring
from .tables import FORMATS, format_table

FORMAT_VERSION = 2
METRICS, GOLD, PREDICTIONS = "metrics.json", "gold.conllu", "predictions.conllu"
ARRAYS, REPORT = "arrays.npz", "report.html"
RUN_FILES = (METRICS, GOLD, PREDICTIONS, ARRAYS, REPORT)
_LABELS = ("relations", "upos")  # of a Parse

ANALYSES = {
    "scores": analysis.scores,
    "significance": analysis.significance,
    "by_relation": analysis.by_relation,
    "merged_relations": analysis.merged_relations,
    "corpus_statistics": analysis.corpus_statistics,
    "by_arc_length": analysis.by_arc_length,
    "by_direction": analysis.by_direction,
    "by_sentence_length": analysis.by_sentence_length,
    "shift_summary": analysis.shift_summary,
    "shift_phenomena": analysis.shift_phenomena,
    "shifts_by_dep": partial(analysis.shifts, by="dep"),
    "shifts_by_h_u": partial(analysis.shifts, by="h_u"),
    "shifts_by_h_b": partial(analysis.shifts, by="h_b"),
    "shifts_by_triple": analysis.shifts,
}
Tables = dict[str, pd.DataFrame]
_WORDS = "tables/words.csv"
TABLE_FILES = (*(f"tables/{name}.{format}" for name in ANALYSES for format in FORMATS), _WORDS)
RUN = json_kind(
    "a run",
    METRICS,
    "format_version",
    "reads_gold",
    "files",
    first_files=lambda record: (*RUN_FILES, *TABLE_FILES),
)


def run_tables(run: Run) -> Tables:
    return {name: analyse(run) for name, analyse in ANALYSES.items()}  # type: ignore[operator]


def table_files(tables: Tables, folder: str = "tables/") -> dict[str, str]:
    return {
        f"{folder}{name}.{format}": format_table(table, format)
        for name, table in tables.items()
        for format in FORMATS
    }


def run_files(run: Run, tables: Tables) -> dict[str, str | bytes]:
    """By name, the content of every file of the run's folder but the report."""
    predictions = [
        with_parse(sentence, parse, run.supervision)
        for sentence, parse in zip(run.sentences, run.parses, strict=True)
    ]
    stored = {
        GOLD: to_conllu(run.sentences).encode(),
        PREDICTIONS: to_conllu(predictions).encode(),
        ARRAYS: _pack(run),
    }
    metrics = {
        "format_version": FORMAT_VERSION,
        "name": run.name,
        "supervision": run.supervision.to_json(),
        "reads_gold": run.reads_gold,
        "given_root": run.given_root,
        "fitted_to_gold": run.fitted_to_gold,
        "warnings": run.warnings,
        **run.record,
        "scoring": dataclasses.asdict(run.scoring),
        "controls": list(run.controls),
        **{
            name: json.loads(tables[name].to_json(orient="records", double_precision=15))
            for name in ("scores", "significance", "by_relation")
        },
        "files": {name: hashlib.sha256(data).hexdigest() for name, data in stored.items()},
    }
    return {
        METRICS: to_json(metrics),
        **stored,
        **table_files(tables),
        _WORDS: format_table(analysis.words(run), "csv"),
    }


def load_run(folder: StrPath) -> Run:
    """A saved run, ready for any analysis. It needs neither the model, the cache nor the data."""
    metrics = _read_metrics(Path(folder))
    for name, checksum in metrics["files"].items():
        file = Path(folder, name)
        if not file.is_file() or hashlib.sha256(file.read_bytes()).hexdigest() != checksum:
            raise ProbeError(f"{file} is missing, or not as the run left it. Run it again.")
    with np.load(Path(folder, ARRAYS), allow_pickle=False) as file:
        arrays = dict(file)
    sentences = [
        dataclasses.replace(sentence, number=int(number))
        for sentence, number in zip(
            read_treebank(Path(folder, GOLD), allow_masked=True).sentences,
            arrays["numbers"],
            strict=True,
        )
    ]
    parses, *controls = (_unpack(arrays, system) for system in range(len(arrays["heads"])))
    kept = ("model", "settings", "predictions", "data", "versions", "reused_sentences")
    return Run(
        name=metrics["name"],
        sentences=sentences,
        parses=parses,
        scoring=Scoring(**metrics["scoring"]),
        supervision=_supervision(Path(folder), metrics, sentences),
        controls=dict(zip(metrics["controls"], controls, strict=True)),
        record={key: metrics[key] for key in kept if key in metrics},
    )


def load_matrices(folder: StrPath) -> list[np.ndarray]:
    """A saved run's impact matrices, one per sentence in order."""
    return [impact.matrix for impact in load_run(folder).require_impacts()]


def _read_metrics(folder: Path) -> dict[str, Any]:
    try:
        metrics = json.loads((folder / METRICS).read_bytes())
        version = metrics["format_version"]
    except (OSError, ValueError, KeyError, TypeError):
        raise ProbeError(f"{folder} is not a finished run: it has no readable {METRICS}.") from None
    if version > FORMAT_VERSION:
        raise ProbeError(f"{folder} was written by a later spacy-probe. Upgrade to read it.")
    return metrics


def _supervision(folder: Path, metrics: dict[str, Any], sentences: list[Sentence]) -> Supervision:
    """Version 1 states none. It follows from a probe's settings, or from a parser's file."""
    if "supervision" in metrics:
        return Supervision(**metrics["supervision"])
    if "settings" in metrics:
        return supervision_of(metrics, [one.words for one in sentences], metrics["data"]["lang"])
    predictions = read_treebank(folder / PREDICTIONS, allow_cycles=True, allow_masked=True)
    return predicted_supervision(predictions.sentences)


def _pack(run: Run) -> bytes:
    systems = [run.parses, *run.controls.values()]
    arrays: dict[str, Any] = {
        "numbers": [sentence.number for sentence in run.sentences],
        "sizes": run.gold.sizes,
        "heads": [np.concatenate([parse.heads for parse in parses]) for parses in systems],
    }
    for (system, parses), labels in product(enumerate(systems), _LABELS):
        if all(getattr(parse, labels) is not None for parse in parses):
            arrays[f"{labels}_{system}"] = np.concatenate([getattr(p, labels) for p in parses])
    if run.impacts is not None:
        arrays["matrices"] = np.concatenate([impact.matrix.ravel() for impact in run.impacts])
        arrays["starts"] = np.concatenate(
            [
                np.full(len(one.matrix), np.nan, np.float32) if one.start is None else one.start
                for one in run.impacts
            ]
        )
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def _unpack(arrays: dict[str, np.ndarray], system: int) -> list[Parse]:
    """The parses of the model, which is system 0 and alone has matrices, or of a control."""
    ends = np.cumsum(arrays["sizes"])[:-1]
    parts: dict[str, list[Any]] = {"heads": np.split(arrays["heads"][system], ends)}
    for labels in _LABELS:
        if (name := f"{labels}_{system}") in arrays:
            parts[labels] = [part.tolist() for part in np.split(arrays[name], ends)]
    if system == 0 and "matrices" in arrays:
        parts["impact"] = _unpack_impacts(arrays)
    return [Parse(**{key: parts[key][at] for key in parts}) for at in range(len(ends) + 1)]


def _unpack_impacts(arrays: dict[str, np.ndarray]) -> list[Impact]:
    matrices = np.split(arrays["matrices"], np.cumsum(arrays["sizes"] ** 2)[:-1])
    starts = np.split(arrays["starts"], np.cumsum(arrays["sizes"])[:-1])
    return [
        Impact(matrix.reshape(len(start), -1), None if np.isnan(start).any() else start)
        for matrix, start in zip(matrices, starts, strict=True)
    ]
