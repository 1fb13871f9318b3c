"""Overall scores with their intervals, and paired tests."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from ...common.supervision import Level
from ...errors import ProbeError
from ..run import Run, require_same_words
from ..scoring import METRICS, System
from ..scoring.ceiling import CEILING, ProjectiveCeiling
from ..scoring.metrics import LABEL_METRICS, PUNCTUATION, Tally
from ..scoring.statistics import intervals, p_values


def scores(run: Run) -> pd.DataFrame:
    """A row per system, with and without punctuation: each metric and its 95% interval."""
    ceiling = ProjectiveCeiling(run.gold, run.scoring)
    rows, tallies = [], []
    for punctuation in PUNCTUATION:
        for system in run.systems:
            rows.append(
                (system.name, system.kind, system.level.value, system.reads_gold, punctuation)
            )
            tallies += [run.tally(system, metric, punctuation) for metric in run.metrics]
        rows.append((CEILING, "ceiling", Level.ORACLE.value, True, punctuation))
        tallies += [ceiling.tally(metric, punctuation) for metric in run.metrics]
    names = ["system", "kind", "supervision", "reads_gold", "punctuation"]
    return pd.DataFrame(rows, columns=names).join(score_columns(tallies, run.metrics))


def score_columns(tallies: list[Tally], metrics: Sequence[str] = METRICS) -> pd.DataFrame:
    """`uas`, `uas_low`, `uas_high`, `uuas` and so on, from one tally per metric for each row."""
    values = np.column_stack([[tally.score for tally in tallies], intervals(tallies)])
    names = [metric + suffix for metric in metrics for suffix in ("", "_low", "_high")]
    return pd.DataFrame(values.reshape(-1, len(names)), columns=names)


def significance(run: Run) -> pd.DataFrame:
    """For each metric, the model against the baseline that is best on it, and each control."""
    contests = []
    for punctuation, metric in product(PUNCTUATION, shared_metrics(run)):
        rivals = [s for s in run.systems if s.kind == "control" and metric in s.metrics(run.gold)]
        if metric in METRICS:  # no baseline has labels
            rivals.insert(0, run.best_baseline(metric, punctuation))
        contests += [(run.model, rival, metric, punctuation) for rival in rivals]
    return _paired(run, contests)


def compare(first: Run, second: Run) -> pd.DataFrame:
    """Two runs on the same gold, both counted by the first one's conventions."""
    require_same_gold(first, second)
    one, other = (replace(run.model, key=run.name) for run in (first, second))
    ways = product(PUNCTUATION, shared_metrics(first, second))
    return _paired(first, [(one, other, metric, punctuation) for punctuation, metric in ways])


def shared_metrics(*runs: Run) -> list[str]:
    """The metrics that count words and that all these runs have."""
    return [m for m in (*METRICS, *LABEL_METRICS) if all(m in run.metrics for run in runs)]


def require_same_gold(first: Run, second: Run) -> None:
    require_same_words(first.sentences, second.sentences)
    if not have_same_gold(first, second):
        raise ProbeError("These runs have the same words but different gold trees.")


def have_same_gold(first: Run, second: Run) -> bool:
    same_words = [s.words for s in first.sentences] == [s.words for s in second.sentences]
    return same_words and np.array_equal(first.gold.head, second.gold.head)


def _paired(run: Run, contests: list[tuple[System, System, str, str]]) -> pd.DataFrame:
    rows = [(one.name, other.name, *how) for one, other, *how in contests]
    pairs = [(run.tally(one, m, p), run.tally(other, m, p)) for one, other, m, p in contests]
    labels = pd.DataFrame(rows, columns=["system", "against", "metric", "punctuation"])
    return labels.join(paired_columns(pairs))


def paired_columns(pairs: Sequence[tuple[Tally, Tally]], family: int = 1) -> pd.DataFrame:
    """Both scores and their difference, with its interval and p-value. Each pair shares totals."""
    differences = [Tally(ours.hits - theirs.hits, ours.total) for ours, theirs in pairs]
    low, high = intervals(differences).T
    return pd.DataFrame(
        {
            "score": [ours.score for ours, _ in pairs],
            "against_score": [theirs.score for _, theirs in pairs],
            "difference": [difference.score for difference in differences],
            "low": low,
            "high": high,
            "p_value": p_values(differences, family),
        }
    )
