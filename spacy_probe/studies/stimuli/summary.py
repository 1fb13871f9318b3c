"""Means, differences and their tests. The item is the unit of each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...evaluation.scoring.metrics import Tally
from ...evaluation.scoring.statistics import holm, p_values
from ...treebank.stimuli.design import Contrast, Design
from .intervals import Scale, interval


class Measure(NamedTuple):
    scale: Scale
    tested: bool = False  # against zero, as a difference is
    decisive: bool = False  # see `interval`


YES_OR_NO = Measure(Scale.SHARE, decisive=True)


class Values(NamedTuple):
    """What one system gave for one measure."""

    labels: Mapping[str, Any]  # the columns that name it in a summary
    name: str
    measure: Measure
    by_condition: Mapping[str, pd.Series]  # each by item

    def minus(self, other: "Values", **labels: Any) -> "Values":
        """Item by item, within each condition."""
        differences = {
            condition: (own - other.by_condition[condition]).dropna()
            for condition, own in self.by_condition.items()
        }
        measure = self._difference._replace(
            decisive=self.measure.decisive or other.measure.decisive
        )
        return Values({**self.labels, **labels}, self.name, measure, differences)

    def contrast(self, one: str, other: str) -> "Values":
        """One condition minus another, over the items that have both."""
        differences = (self.by_condition[one] - self.by_condition[other]).dropna()
        return Values(self.labels, self.name, self._difference, {one: differences})

    @property
    def _difference(self) -> Measure:
        return self.measure._replace(scale=self.measure.scale.of_differences, tested=True)


def item_means(
    design: Design, rows: pd.DataFrame, measures: Mapping[str, Measure], **labels: Any
) -> list[Values]:
    """`rows` has one for each of the table's. Those of one item and condition are averaged."""
    names = [name for name in measures if name in rows]
    keys = [np.array(design.conditions, object), np.array(design.items, object)]
    means = rows[names].astype(float).groupby(keys, sort=False).mean()
    parts = {condition: means.loc[condition] for condition in design.levels}
    return [
        Values(labels, name, measures[name], {c: part[name].dropna() for c, part in parts.items()})
        for name in names
    ]


def differences(ours: Iterable[Values], theirs: Iterable[Values], **labels: Any) -> list[Values]:
    """One system minus another, in each measure that both have."""
    by_name = {values.name: values for values in theirs}
    return [own.minus(by_name[own.name], **labels) for own in ours if own.name in by_name]


def summarise(
    all_values: Sequence[Values], estimate: str = "mean", family: bool = False
) -> pd.DataFrame:
    """A row per system, condition and measure. `family` says that their tests will be corrected."""
    rows = [
        _Row({**values.labels, "condition": condition}, values, items.to_numpy())
        for values in all_values
        for condition, items in values.by_condition.items()
        if len(items)
    ]
    return _estimates(
        rows, [*all_values[0].labels, "condition"], estimate, len(rows) if family else 1
    )


def contrast_conditions(all_values: Sequence[Values], pairs: Sequence[Contrast]) -> pd.DataFrame:
    """`condition` minus `against`, if two items or more have both.

    `p_holm` is corrected for the number of these pairs, within one system and measure. A system's
    layers are corrected for too.
    """

    def rows() -> Iterator[_Row]:
        for values in all_values:
            for one, other in pairs:
                own = values.contrast(one, other)
                if len(items := own.by_condition[one]) > 1:
                    labels = {**own.labels, "condition": one, "against": other}
                    yield _Row(labels, own, items.to_numpy())

    system = [*all_values[0].labels]
    family = len(pairs) * len({values.labels.get("layer") for values in all_values})
    table = _estimates([*rows()], [*system, "condition", "against"], "difference", family)
    return with_holm(table, ["model", "kind", "measure"])


def paired_contrasts(design: Design, planned: Sequence[Sequence[str]]) -> list[Contrast]:
    """Those that two items or more take part in. A note in the design says what that leaves out."""
    items: dict[str, set[str]] = {condition: set() for condition in design.levels}
    for condition, item in zip(design.conditions, design.items, strict=True):
        items[condition].add(item)
    wanted = design.contrasts(planned)
    paired = [(one, other) for one, other in wanted if len(items[one] & items[other]) > 1]
    reason = "they are paired by `item`, and fewer than two items have both conditions"
    if len(items) > 1 and not paired:
        design.notes.append(f"There are no contrasts between conditions: {reason}.")
    elif left := [f"{one} against {other}" for one, other in wanted if (one, other) not in paired]:
        more = f", nor of {len(left) - 1} more" * (len(left) > 1)
        design.notes.append(f"There is no contrast of {left[0]}{more}: {reason}.")
    return paired


def with_holm(table: pd.DataFrame, family: list[str]) -> pd.DataFrame:
    """Adds `p_holm`. Rows that agree in the columns `family` are corrected together."""
    tested = table[table["p_value"].notna()].groupby(family)["p_value"]
    return table.assign(p_holm=tested.transform(lambda own: holm(own.to_numpy())))


class _Row(NamedTuple):
    labels: Mapping[str, Any]
    values: Values
    items: np.ndarray

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.items, self.values.measure.scale, self.values.measure.decisive)


def _estimates(
    rows: Sequence[_Row], labels: list[str], estimate: str, family: int = 1
) -> pd.DataFrame:
    """Each row's mean and interval, and for a difference a test that flips each item's sign."""
    sizes = np.array([len(row.items) for row in rows], int)
    tested = np.array([row.values.measure.tested for row in rows], bool) & (sizes > 1)
    tests = np.full(len(rows), np.nan)
    for size in np.unique(sizes[tested]):  # rows with as many items share their resamples
        alike = np.flatnonzero(tested & (sizes == size)).tolist()
        tallies = [Tally(rows[index].items, np.ones(size)) for index in alike]
        tests[alike] = p_values(tallies, max(family, 1))
    bounds = np.reshape([row.interval for row in rows], (-1, 2))
    columns = {
        "measure": [row.values.name for row in rows],
        "items": sizes,
        estimate: np.array([row.items.mean() for row in rows], float),
        "low": bounds[:, 0],
        "high": bounds[:, 1],
        "p_value": tests,
    }
    return pd.DataFrame([row.labels for row in rows], columns=labels).assign(**columns)
