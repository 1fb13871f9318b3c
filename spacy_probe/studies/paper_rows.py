"""Sweeps and runs as one table of scores, in the shape of a sweep's."""

import json
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..common.files import StrPath
from ..config.labels import gold_note
from ..errors import ProbeError
from ..evaluation import analysis
from ..evaluation.run import Run
from ..evaluation.scoring import Scoring
from ..evaluation.scoring.metrics import SCORES
from ..evaluation.storage import load_run
from ..report.sweep_table import KEYS, last_step, readable
from .sweep_plan import SWEEP_VERSION

Source: TypeAlias = StrPath | Run | pd.DataFrame
Sources: TypeAlias = Source | Iterable[Source]

_TEXT_COLUMNS = ("treebank", "model", "method", "decoder", "chosen_on")
_LAYER_OR_HEAD = re.compile(r"\b(?:layer|head)=-?\d+(?:, )?")


def score_rows(sources: Sources) -> pd.DataFrame:
    """A `readable` table of sweep folders, sweep tables, run folders and Runs.

    Of a training series, it has the last step.
    """
    tables, scorings = [], set()
    paths: dict[str, str] = {}  # by checksum, since runs may have reached one file by other paths
    is_one = isinstance(sources, str | PathLike | Run | pd.DataFrame)
    given: Any = [sources] if is_one else sources
    for source in given:
        if isinstance(source, pd.DataFrame):
            tables.append(_sweep_rows(source))
        elif not isinstance(source, Run) and Path(source, "sweep.json").exists():
            table, scoring = _read_sweep(Path(source))
            tables.append(_sweep_rows(table))
            scorings.add(scoring)
        else:
            run = source if isinstance(source, Run) else load_run(source)
            data = run.record.get("data", {"md5": "", "path": "gold"})
            tables.append(_run_rows(run, paths.setdefault(data["md5"], data["path"])))
            scorings.add(run.scoring)
    if not tables:
        raise ProbeError("Give a sweep, or one run or more.")
    if len(scorings) > 1:
        raise ProbeError("These results were scored by different conventions: see their [scoring].")
    table = pd.concat(tables, ignore_index=True)
    is_sampled = table.groupby("treebank")["sentences"].transform("nunique") > 1
    table.loc[is_sampled, "treebank"] += " (" + table["sentences"].astype(str) + " sentences)"
    table = readable(table).drop_duplicates([*KEYS, "uas", "uuas"])
    namesakes = table.groupby(KEYS, dropna=False).cumcount()
    for name in ("recipe", "line"):  # a parser has no decoder, and a name may stand twice
        numbers = namesakes.map(lambda earlier: f" ({earlier + 1})" if earlier else "")
        table[name] = table[name].str.removesuffix(", ") + numbers
    return last_step(table)


def _read_sweep(folder: Path) -> tuple[pd.DataFrame, Scoring]:
    try:
        record = json.loads((folder / "sweep.json").read_bytes())
        version, scoring = record["format_version"], record["scoring"]
        texts = dict.fromkeys(_TEXT_COLUMNS, str)
        table = pd.read_csv(folder / "sweep.csv", dtype=texts, keep_default_na=False, na_values="")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ProbeError(f"{folder} is not a finished sweep: {error}") from None
    if version > SWEEP_VERSION:
        raise ProbeError(f"{folder} was written by a later spacy-probe. Upgrade to read it.")
    return table, Scoring(**scoring)


def _sweep_rows(table: pd.DataFrame) -> pd.DataFrame:
    """With the columns that an earlier release's sweep lacks, so that it can join others."""
    if missing := {"treebank", "sentences", "model", "method", "decoder", "layer"} - {*table}:
        raise ProbeError(f"This is not a sweep's table: it lacks {', '.join(sorted(missing))}.")
    complete = readable(table)
    return table.assign(**{name: complete[name].to_numpy() for name in ("kind", "depth")})


def _run_rows(run: Run, treebank: str) -> pd.DataFrame:
    """The run and its controls, each beside the best baseline that knows no more of gold."""
    scores = analysis.scores(run).query("punctuation == 'with'")
    rivals = scores[(scores["kind"] == "baseline") & ~scores["system"].str.contains("oracle")]
    columns: dict[str, Any] = {"treebank": treebank, "sentences": len(run.sentences)}
    for metric in SCORES:
        best = rivals.loc[rivals[metric].fillna(0).idxmax()]
        columns |= {f"baseline_{metric}": best[metric], f"baseline_{metric}_name": best["system"]}

    model, method, decoder = _names(run)
    methods = [method, *(f"{method}: {name}" for name in run.controls)]
    rows = scores[scores["kind"].isin(["model", "control"])]
    is_model = rows["kind"] == "model"
    for key, value in _place(run).items():
        columns[key] = pd.Series(value, rows.index, float).where(is_model)
    return rows.assign(
        **columns,
        model=model,
        method=[name + gold_note(False, run.fitted_to_gold) for name in methods],
        decoder=(decoder + gold_note(run.given_root, False)).strip(),
        degenerate=is_model & bool(run.warnings),
    )


def _place(run: Run) -> dict[str, float | None]:
    method = run.record.get("settings", {}).get("method", {})
    layer, layers = method.get("layer"), run.record.get("model", {}).get("layers")
    depth = layer % (layers + 1) / layers if layer is not None and layers else None
    return {"layer": layer, "head": method.get("head"), "depth": depth}


def _names(run: Run) -> tuple[str, str, str]:
    """The model, the method without its layer and head, and the decoder, from the run's name."""
    if "settings" not in run.record:
        return run.name, "parser", ""
    parts = [""]
    for piece in run.name.split(", "):  # but not within brackets
        if parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f", {piece}"
        else:
            parts.append(piece)
    model, *rest = parts[1:]
    decoder = run.record["settings"]["decoder"]["@probe_decoders"]
    decoder = next((part for part in rest[1:] if part.partition("(")[0] == decoder), decoder)
    method = ", ".join(rest[:1] + [part for part in rest[1:] if part != decoder])
    if _place(run)["layer"] is not None:
        method = _LAYER_OR_HEAD.sub("", method).replace(", )", ")").replace("()", "")
    return model, method, decoder
