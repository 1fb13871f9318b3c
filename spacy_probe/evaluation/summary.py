"""What a run's scores come to: the answer, the table behind it, and the tests."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from ..common.escaping import printable
from . import analysis, wording
from .run import Run
from .scoring import System
from .scoring.ceiling import CEILING
from .scoring.metrics import LABEL_METRICS
from .tables import format_table

_TESTED = ("uas", "las", "uuas")  # the metrics that get intervals and verdicts


class Verdict(NamedTuple):
    outcome: str  # "ahead", "level" or "behind"
    text: str


def terminal_summary(run: Run, tables: Mapping[str, pd.DataFrame] | None = None) -> str:
    """All that the terminal says of a run. `tables` saves computing its scores and tests again."""
    scores = tables["scores"] if tables else analysis.scores(run)
    tests = tables["significance"] if tables else analysis.significance(run)
    paragraphs = [
        [answer(run, tests).text, wording.supervision_text(run.supervision), *run.warnings],
        [
            f"{run.label}: {extent(run)}. Percentages, with 95% intervals.",
            *wording.conventions(run.scoring),
        ],
        format_table(_headline(run, scores), "text").splitlines(),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs)


def extent(run: Run) -> str:
    sentences = wording.counted(len(run.sentences), "sentence")
    return f"{sentences}, {wording.counted(len(run.gold.id), 'word')}"


def meanings(run: Run) -> dict[str, str]:
    """For each `system` of `analysis.scores`, a sentence on what it is. The model needs none."""
    own = {system.name: wording.system_meaning(system.key, system.kind) for system in run.systems}
    return own | {CEILING: wording.system_meaning(CEILING, "ceiling")}


def _headline(run: Run, scores: pd.DataFrame) -> pd.DataFrame:
    """`analysis.scores` for reading: percentages, the main ones also without punctuation."""
    full, bare = (scores[scores["punctuation"] == kind] for kind in ("with", "without"))
    columns = {"system": [wording.system_name(name, keyed=True) for name in full["system"]]}
    for metric in wording.in_order(run.metrics):
        ends = ("", "_low", "_high") if metric in _TESTED else ("",)
        columns[wording.METRIC_NAMES[metric]] = [
            "" if metric in LABEL_METRICS and pd.isna(row[0]) else wording.interval_text(*row)
            for row in full[[metric + end for end in ends]].to_numpy()
        ]
    for metric in ("uas", "uuas"):
        columns[f"{metric.upper()} no punct."] = [*map(wording.percent, bare[metric])]
    return pd.DataFrame(columns)


def _main_tests(tests: pd.DataFrame) -> list[Any]:
    """The rows for UAS, LAS and UUAS over all words, in that order."""
    rows = tests[tests["punctuation"] == "with"]
    return [test for metric in _TESTED for test in rows[rows["metric"] == metric].itertuples()]


def verdicts(run: Run, tests: pd.DataFrame) -> list[Verdict]:
    """`analysis.significance` in words."""
    return [
        Verdict(wording.outcome(test), wording.verdict(test, _subject(run), _rival(run, test)))
        for test in _main_tests(tests)
    ]


def comparison_verdicts(tests: pd.DataFrame) -> list[str]:
    """`analysis.compare` in words."""
    return [wording.verdict(t, f'"{t.system}"', f'"{t.against}"') for t in _main_tests(tests)]


def answer(run: Run, tests: pd.DataFrame) -> Verdict:
    """The score, and its gaps in UAS to the best baseline and to the strongest control.

    Another metric's gaps are told only if they come out differently. The outcome is the worst.
    """
    rows = [test for test in _main_tests(tests) if pd.notna(test.difference)]
    contests: dict[str, dict[bool, Any]] = {}  # by metric, then by whether the rival is a control
    for test in sorted(rows, key=lambda test: (_is_control(run, test), test.against_score)):
        contests.setdefault(test.metric, {})[_is_control(run, test)] = test
    scores = [
        f"{wording.percent(run.tally(run.model, metric).score)} {wording.METRIC_NAMES[metric]}"
        for metric in ("uas", "las")
        if metric in run.metrics
    ]
    sentences = [f"{_subject(run).capitalize()} scores {' and '.join(scores)}."]
    in_uas = {key: wording.outcome(test) for key, test in contests.get("uas", {}).items()}
    for metric in filter(contests.__contains__, _TESTED):
        gaps = [
            _gap(run, test)
            for key, test in contests[metric].items()
            if metric == "uas" or wording.outcome(test) != in_uas.get(key)
        ]
        if gaps:
            sentences.append(f"In {wording.METRIC_NAMES[metric]}, it {', and '.join(gaps)}.")
    outcomes = {*map(wording.outcome, rows)}
    worst = next((outcome for outcome in ("behind", "level") if outcome in outcomes), "ahead")
    return Verdict(worst, " ".join(sentences))


def _gap(run: Run, test: Any) -> str:
    rival = f"{_rival(run, test, strongest=True)} ({wording.percent(test.against_score)})"
    if wording.outcome(test) == "level":
        return f"is not clearly different from {rival}"
    verb = "beats" if test.difference > 0 else "trails"
    return f"{verb} {rival} by {wording.percent(abs(test.difference))} points"


def _rival(run: Run, test: Any, strongest: bool = False) -> str:
    control = "its strongest control" if strongest and len(run.controls) > 1 else "its control"
    if _is_control(run, test):  # how it read gold is said of the whole run
        return f'{control} "{_system(run, test).key}"'
    return f'the best baseline "{wording.system_name(test.against)}"'


def _is_control(run: Run, test: Any) -> bool:
    return _system(run, test).kind == "control"


def _system(run: Run, test: Any) -> System:
    return next(system for system in run.systems[1:] if system.name == test.against)


def _subject(run: Run) -> str:
    return "the parser" if "predictions" in run.record else "the model"
