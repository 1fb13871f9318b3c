"""Both papers from start to finish, with their figures beside ours."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import srsly

from ..common.files import StrPath
from ..common.results import Kind, check_results, write_results
from ..compute.runner import Runner
from ..config.layering import shipped
from ..errors import ModelUnavailable, ProbeError
from ..evaluation import analysis
from ..evaluation.probing import evaluate_probe
from ..evaluation.results import Result, run_results
from ..evaluation.run import Run
from ..evaluation.storage import Tables, table_files
from ..evaluation.tables import format_table
from ..probe import Probe
from ..report import report_html
from ..treebank import Treebank, read_treebank
from .citing import CITING_FILES, citing_files, result_claims
from .corpus import check_run_folder, save_run

REPLICATION = Kind("a replication", "summary.md", lambda text: text.startswith("# Replication\n"))
_SHIFT_TABLES = {
    "Tables 1-4": ["dep", "h_u"],
    "Table 6": ["dep"],
    "Table 7": ["h_u"],
    "Table 8": ["h_b"],
    "Table 9": ["dep", "h_u", "h_b"],
}
Figure = tuple[str, str, float, float | None, str]  # source, figure, published, reproduced, note


def replicate(
    assets: StrPath,
    output: StrPath,
    *,
    precision: str | None = None,
    model: str | None = None,
    limit: int | None = None,
    every: int = 1,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """Run it all into `output`, and return the published and reproduced figures side by side.

    `model` stands in for every model, and `limit` and `every` take a sample, for a dry run.
    """
    papers, runner = srsly.yaml_loads(shipped("published.yml")), runner or Runner()
    check_results(
        output, REPLICATION, ["thesis-*.html", "replication.*", "audit.*", *CITING_FILES], [assets]
    )
    for folder in (*Path(output).glob("thesis-*-*"), Path(output, "wu-2020")):
        check_run_folder(folder)
    treebanks = {
        name: _checked(Path(assets, name), md5).sample(limit, every)
        for name, md5 in papers["checksums"].items()
    }

    scored: list[Result] = []

    def run(protocol: str, file: str, name: str | None, folder: str) -> tuple[Run, Tables]:
        probe = Probe.of("xx", runner, protocol=protocol, model=model or name, precision=precision)
        result = evaluate_probe(probe, treebanks[file])
        scored.extend(run_results(result))
        return result, save_run(result, Path(output, folder))

    figures: list[Figure] = []
    pages = {}
    for lang, part in papers["thesis"].items():
        finished, failures = {}, {}
        for label, entry in part["models"].items():
            try:
                finished[label] = run(
                    "thesis-2022", part["treebank"], entry["name"], f"thesis-{lang}-{label.lower()}"
                )
            except ModelUnavailable as error:
                runner.say(f"Not run: {error}")
                failures[label] = error
        if not finished:
            raise next(iter(failures.values()))
        figures += _thesis_figures(lang, part, finished)
        runs = [replace(result, name=label) for label, (result, _) in finished.items()]
        all_tables = [tables for _, tables in finished.values()]
        pages[f"thesis-{lang}.html"] = report_html(runs, all_tables, subtype_means=True)

    result, tables = run("wu-2020", papers["wu"]["treebank"], papers["wu"]["model"], "wu-2020")
    figures += _wu_figures(papers["wu"], result, tables)
    table = pd.DataFrame(figures, columns=["source", "figure", "published", "reproduced", "note"])
    table = table.astype({"published": float, "reproduced": float})
    table.insert(4, "difference", table["reproduced"] - table["published"])
    results = {"replication": table, "audit": analysis.audit(result)}
    used = result.record["settings"]["precision"]
    summary = f"# Replication\n\n{len(result.sentences)} sentences of each treebank, in {used}"
    summary += f", with {model} in place of every model.\n" if model else ".\n"
    summary += "".join(f"\n## {name}\n\n{format_table(t)}" for name, t in results.items())
    files = {"summary.md": summary, **pages, **table_files(results, "")}
    write_results(output, REPLICATION, files | citing_files(result_claims(scored)))
    return table


def _checked(path: Path, md5: str) -> Treebank:
    treebank = read_treebank(path)
    if treebank.md5 != md5:
        raise ProbeError(
            f"{path} is not the release that the paper used: its MD5 is {treebank.md5}, not {md5}."
            " Delete it and run `spacy project assets`."
        )
    return treebank


def _score(tables: Tables, system: str, metric: str) -> float:
    scores = tables["scores"].query("punctuation == 'with'").set_index("system")
    return scores.loc[system, metric]


def _truncated(score: float) -> float:
    """The thesis cuts its figures after four digits."""
    return math.floor(score * 10**4) / 10**4


def _thesis_figures(
    lang: str, part: dict[str, Any], finished: dict[str, tuple[Run, Tables]]
) -> Iterator[Figure]:
    source, shared = f"thesis, {lang}", next(iter(finished.values()))[1]
    for name, published in part["baselines"].items():
        for metric, value in published.items():
            ours = _truncated(_score(shared, name, metric))
            yield f"{source}, Table 4.1", f"{name} {metric}", value, ours, ""
    for label, entry in part["models"].items():
        found, note = {}, f"not run: {entry['name']} could not be loaded"
        if label in finished:
            tables, note = finished[label][1], ""
            merged = tables["merged_relations"].query("system == 'model'")
            found = dict(zip(merged["relation"], merged["accuracy"], strict=True))
            found |= {m: _truncated(_score(tables, "model", m)) for m in ("uas", "uuas")}
        for metric in ("uas", "uuas"):
            yield (
                f"{source}, Table 4.1",
                f"{label} {metric}",
                entry[metric],
                found.get(metric),
                note,
            )
        for relation, value in entry["relations"].items():
            yield f"{source}, Table 4.2", f"{label} {relation}", value, found.get(relation), note
    for name, value in part["statistics"].items():
        rows = pd.concat(tables["corpus_statistics"] for _, tables in finished.values())
        rows = rows[(rows["statistic"] == name) & rows["system"].isin(["gold", "model"])]
        yield f"{source}, text", name, value, rows["value"].mean(), ""


def _wu_figures(part: dict[str, Any], run: Run, tables: Tables) -> Iterator[Figure]:
    source, note = "Buder-Gröndahl", "given the gold root"
    for metric, value in part["scores"].items():
        yield f"{source}, text", metric, value, _score(tables, run.model.name, metric), note
    chain = _score(tables, run.systems[-1].name, "uas")
    yield f"{source}, text", "right chain uas", part["right_chain"], chain, note
    for name, value in part["summary"].items():
        yield f"{source}, text", name, value, tables["shift_summary"].loc[0, name], note
    for title, keys in _SHIFT_TABLES.items():
        rows = analysis.shifts(run, keys).to_dict("records")
        counts = {"-".join(row[key] for key in keys): row["count"] for row in rows}
        for shift, value in part["shift_counts"][title].items():
            yield f"{source}, {title}", shift, value, counts.get(shift, 0), note
