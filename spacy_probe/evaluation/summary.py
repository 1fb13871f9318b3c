"""What a run's scores come to: the answer, the table behind it, and the tests."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from ..common.escaping import printable
from . import analysis, wording
from .run import Run
from .scoring.metrics import SCORES
from .tables import format_table

_TESTED = ("uas", "uuas")
_VERBS = {"ahead": "beats", "level": "is not clearly different from", "behind": "trails"}


class Verdict(NamedTuple):
    outcome: str  # "ahead", "level" or "behind"
    text: str


def terminal_summary(run: Run, tables: Mapping[str, pd.DataFrame] | None = None) -> str:
    """All that the terminal says of a run. `tables` saves computing its scores and tests again."""
    scores = tables["scores"] if tables else analysis.scores(run)
    tests = tables["significance"] if tables else analysis.significance(run)
    meanings = [f"{wording.METRIC_NAMES[m]:<5}{wording.METRIC_MEANINGS[m]}" for m in SCORES]
    meanings += [f"{name}: {wording.system_meaning(name, 'control')}" for name in run.controls]
    paragraphs = [
        [f"{run.label}: {extent(run)}", *cautions(run), answer(run, tests).text],
        format_table(headline(scores), "text").splitlines(),
        ["Percentages, with 95% intervals. An oracle reads gold.", *meanings],
        wording.conventions(run.scoring),
        [verdict.text for verdict in verdicts(run, tests)],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def extent(run: Run) -> str:
    sentences = wording.counted(len(run.sentences), "sentence")
    return f"{sentences}, {wording.counted(len(run.gold.id), 'word')}"


def cautions(run: Run) -> list[str]:
    """What must stand beside the run's scores wherever they appear."""
    gold = f"This run read gold{run.gold_note}: its scores overstate what the model finds unaided."
    return [gold] * run.reads_gold + run.warnings


def headline(scores: pd.DataFrame) -> pd.DataFrame:
    """`analysis.scores` for reading: percentages, the main ones also without punctuation."""
    full, bare = (scores[scores["punctuation"] == kind] for kind in ("with", "without"))
    columns = {"system": [wording.system_name(name, keyed=True) for name in full["system"]]}
    for metric in SCORES:
        ends = ("", "_low", "_high") if metric in _TESTED else ("",)
        bounds = full[[metric + end for end in ends]].to_numpy()
        columns[wording.METRIC_NAMES[metric]] = [wording.interval_text(*row) for row in bounds]
    for metric in _TESTED:
        columns[f"{metric.upper()} no punct."] = [*map(wording.percent, bare[metric])]
    return pd.DataFrame(columns)


def main_tests(tests: pd.DataFrame) -> list[Any]:
    """The rows for UAS and UUAS over all words."""
    return [*tests[(tests["punctuation"] == "with") & tests["metric"].isin(_TESTED)].itertuples()]


def verdicts(run: Run, tests: pd.DataFrame) -> list[Verdict]:
    """`analysis.significance` in words."""
    lines = []
    for test in main_tests(tests):
        role = "its control" if _is_control(run, test) else "the best baseline"
        rival = f'{role} "{wording.system_name(test.against)}"'
        lines.append(Verdict(wording.outcome(test), wording.verdict(test, _subject(run), rival)))
    return lines


def comparison_verdicts(tests: pd.DataFrame) -> list[str]:
    """`analysis.compare` in words."""
    return [wording.verdict(t, f'"{t.system}"', f'"{t.against}"') for t in main_tests(tests)]


def answer(run: Run, tests: pd.DataFrame) -> Verdict:
    """Whether the run beats the baselines and its controls. Its outcome is the worst of those."""
    rows = [test for test in main_tests(tests) if pd.notna(test.difference)]
    claims: dict[str, list[str]] = {}
    for metric in dict.fromkeys(test.metric for test in rows):
        claim = _claim(run, [test for test in rows if test.metric == metric])
        claims.setdefault(claim, []).append(metric.upper())
    text = " ".join(
        f"In {' and '.join(metrics)}, {'it' if number else _subject(run)} {claim}."
        for number, (claim, metrics) in enumerate(claims.items())
    )
    outcomes = {*map(wording.outcome, rows)}
    return Verdict(next((o for o in ("behind", "level") if o in outcomes), "ahead"), text)


def _claim(run: Run, tests: list[Any]) -> str:
    clauses = []
    for outcome, verb in _VERBS.items():
        met = [test for test in tests if wording.outcome(test) == outcome]
        controls = [f'its control "{test.against}"' for test in met if _is_control(run, test)]
        if len(controls) == len(run.controls) > 1:
            controls = ["all its controls"]
        rivals = [
            "every baseline"
            if outcome == "ahead"
            else f'the best baseline "{wording.system_name(test.against)}"'
            for test in met
            if not _is_control(run, test)
        ]
        if met:
            clauses.append(f"{verb} {' and '.join([*rivals, *controls])}")
    return (", but " if clauses[0].startswith("beats") else ", and ").join(clauses)


def _is_control(run: Run, test: Any) -> bool:
    return any(system.name == test.against and system.kind == "control" for system in run.systems)


def _subject(run: Run) -> str:
    return "the parser" if "predictions" in run.record else "the model"
