"""95% intervals for a mean over items, which hold for as few as six."""

from enum import Enum

import numpy as np
from scipy import stats

_CONFIDENCE = 0.95


class Scale(Enum):
    """The least and the most that a measure can be."""

    SHARE = (0.0, 1.0)  # a probability, or a yes or no
    DIFFERENCE = (-1.0, 1.0)  # of two shares
    SECOND_DIFFERENCE = (-2.0, 2.0)
    THIRD_DIFFERENCE = (-4.0, 4.0)
    BITS = (-np.inf, np.inf)

    @property
    def of_differences(self) -> "Scale":
        low, high = self.value
        return Scale((low - high, high - low))


def interval(values: np.ndarray, scale: Scale, decisive: bool = False) -> tuple[float, float]:
    """Wilson's for yes or no, and Student's t for the rest. One item has none.

    A `decisive` measure comes from answers of yes or no, or from probabilities near 0 and 1. A few
    items may then all agree by luck, and t alone would promise far too much. So it also counts two
    items that disagree as much as they can.
    """
    if len(values) < 2:
        return np.nan, np.nan
    if scale is Scale.SHARE and np.isin(values, (0, 1)).all():
        counted = stats.binomtest(int(values.sum()), len(values))
        low, high = counted.proportion_ci(_CONFIDENCE, method="wilson")
        return low, high
    if decisive:
        values = np.r_[values, np.clip(scale.value, -1, 1)]
    error = values.std(ddof=1) / np.sqrt(len(values))
    reach = stats.t.ppf((1 + _CONFIDENCE) / 2, len(values) - 1) * error
    low, high = np.clip([values.mean() - reach, values.mean() + reach], *scale.value)
    return low, high
