"""Means by condition and contrasts between conditions. The item is the unit of every test."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..evaluation.scoring.metrics import Tally
from ..evaluation.scoring.statistics import holm, intervals, p_values
from ..treebank.stimuli import Stimulus

_SHARES = (
    *("correct", "expected_probability", "distractor_probability"),
    *("linked", "expected_link_probability", "distractor_link_probability"),
)
_PREFERENCES = {"preference": "probability", "link_preference": "link_probability"}


class System(NamedTuple):
    name: str
    kind: str  # "model" or "control"
    rows: pd.DataFrame  # one for each stimulus
    controls: tuple[str, ...] = ()  # the names of a model's own


def summarise(stimuli: Sequence[Stimulus], systems: Sequence[System]) -> pd.DataFrame:
    """Each measure's mean over items. A difference (a preference or a gain) is tested against 0."""
    rows = []
    for name, kind, means in _item_means(stimuli, systems):
        for condition, items in means.groupby(level="condition", sort=False):
            for measure, values in items.items():
                if values.notna().any():
                    tested = kind == "gain" or measure in _PREFERENCES
                    rows.append(((name, kind, condition, measure), values.dropna(), tested))
    return _estimates(rows, ["model", "kind", "condition", "measure"], "mean")


def contrast_conditions(stimuli: Sequence[Stimulus], systems: Sequence[System]) -> pd.DataFrame:
    """`condition` minus `against`, over the items that have both, if there are two or more.

    `p_holm` is corrected for the number of pairs of conditions.
    """
    rows = []
    conditions = dict.fromkeys(stimulus.condition for stimulus in stimuli)
    for name, kind, means in _item_means(stimuli, systems):
        for one, other in combinations(conditions, 2):
            for measure, values in (means.xs(one) - means.xs(other)).items():
                if values.count() > 1:
                    rows.append(((name, kind, one, other, measure), values.dropna(), True))
    labels = ["model", "kind", "condition", "against", "measure"]
    table = _estimates(rows, labels, "difference", len({row[0][2:4] for row in rows}))
    families = table.groupby(["model", "measure"])["p_value"]
    return table.assign(p_holm=families.transform(lambda family: holm(family.to_numpy())))


def _item_means(
    stimuli: Sequence[Stimulus], systems: Sequence[System]
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each system's measures by condition and item, then each model's gain over its controls."""
    keys = [
        pd.Series([getattr(s, key) for s in stimuli], name=key) for key in ("condition", "item")
    ]
    means = {}
    for system in systems:
        measures = system.rows[[*_SHARES]].astype(float)
        for name, share in _PREFERENCES.items():
            measures[name] = measures[f"expected_{share}"] - measures[f"distractor_{share}"]
        means[system.name] = measures.groupby(keys, sort=False).mean()
        yield system.name, system.kind, means[system.name]
    for system in systems:
        for control in system.controls:
            yield f"{system.name} minus {control}", "gain", means[system.name] - means[control]


def _estimates(
    rows: list[tuple[tuple, pd.Series, bool]], labels: list[str], estimate: str, family: int = 1
) -> pd.DataFrame:
    """For each (labels, values by item, whether to test): the mean, its interval and p-value."""
    sizes = np.array([len(values) for _, values, _ in rows], int)
    bounds, tests = np.full((len(rows), 2), np.nan), np.full(len(rows), np.nan)
    for size in np.unique(sizes[sizes > 1]):  # rows with as many items share their resamples
        alike = np.flatnonzero(sizes == size)
        tallies = [Tally(rows[index][1].to_numpy(), np.ones(size)) for index in alike]
        bounds[alike], tests[alike] = intervals(tallies), p_values(tallies, family)
    columns = {
        "items": sizes,
        estimate: np.array([values.mean() for _, values, _ in rows], float),
        "low": bounds[:, 0],
        "high": bounds[:, 1],
        "p_value": np.where([tested for _, _, tested in rows], tests, np.nan),
    }
    return pd.DataFrame([row[0] for row in rows], columns=labels).assign(**columns)
