"""How often the 95% intervals hold the true mean, by simulation."""

import numpy as np
import pytest

from spacy_probe.studies.stimuli.intervals import Scale, interval

SIZES = [6, 12, 24]


@pytest.mark.parametrize("size", SIZES)
def test_shares_of_yes_or_no(size):
    bounds = np.array([interval(np.arange(size) < k, Scale.SHARE) for k in range(size + 1)])
    rates = np.linspace(0.05, 0.95, 19)
    low, high = bounds[np.random.default_rng(0).binomial(size, rates, (4000, len(rates)))].T
    covered = ((rates >= low.T) & (rates <= high.T)).mean(axis=0)
    assert covered.mean() > 0.945 and covered.min() > 0.87


def test_twelve_of_twelve_is_not_certainty():
    assert interval(np.ones(12), Scale.SHARE) == pytest.approx((0.7575, 1), abs=1e-4)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("scale", "decisive", "mean", "draw"),
    [
        (Scale.SHARE, True, 0.9, lambda pick, n: pick.beta(0.18, 0.02, n)),  # nearly all at an end
        (Scale.SHARE, False, 0.4, lambda pick, n: pick.beta(2, 3, n)),
        (
            Scale.DIFFERENCE,
            True,
            0.1,
            lambda pick, n: pick.choice([-1, 0, 1], n, p=[0.02, 0.86, 0.12]),
        ),
        (Scale.BITS, False, 5, lambda pick, n: pick.normal(5, 2, n)),
    ],
)
def test_other_means(size, scale, decisive, mean, draw):
    pick = np.random.default_rng(0)
    low, high = np.transpose([interval(draw(pick, size), scale, decisive) for _ in range(300)])
    assert ((low <= mean) & (mean <= high)).mean() > 0.92
    assert scale.value[0] <= low.min() and high.max() <= scale.value[1]


def test_bits_get_students_t():
    reach = 2.5706 * np.sqrt(3.5 / 6)
    assert interval(np.arange(6.0), Scale.BITS) == pytest.approx((2.5 - reach, 2.5 + reach), 1e-4)
