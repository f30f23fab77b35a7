import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binomtest, norm

from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.between_groups import difference, ratio, with_exact_tails
from steelyard.inference.intervals.proportions import share_bounds


def share(hits, trials, level=0.95):
    return Estimate(hits / trials, *share_bounds(hits / trials, trials, norm.ppf((1 + level) / 2)), "wilson")


@pytest.mark.parametrize(
    ("counts", "low", "high"),
    [
        ((56, 70, 48, 80), 0.0524, 0.3339),
        ((9, 10, 3, 10), 0.1705, 0.8090),
        ((5, 56, 0, 29), -0.0381, 0.1926),
        ((0, 10, 0, 20), -0.1611, 0.2775),
        ((10, 10, 0, 20), 0.6791, 1.0),
    ],
)
def test_a_difference_of_shares_has_the_interval_that_newcombe_published(counts, low, high):
    gap = difference(share(*counts[:2]), share(*counts[2:]))
    assert (gap.low, gap.high) == pytest.approx((low, high), abs=5e-5)
    assert gap.method == "newcombe"


@pytest.mark.parametrize("correlation", [0, 0.6, -0.7])
@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (3, 10, 9, 10), (1, 50, 2, 400), (10, 10, 20, 20)])
def test_a_ratios_bounds_are_where_the_scaled_difference_reaches_zero(counts, correlation):
    group, reference = share(*counts[:2]), share(*counts[2:])

    def less(times):
        scaled = Estimate(*(times * np.array([reference.value, reference.low, reference.high])))
        return difference(group, scaled, correlation)

    found = ratio(group, reference, correlation)
    assert found.low == pytest.approx(brentq(lambda times: less(times).low, 1e-9, 1e3))
    assert found.high == pytest.approx(brentq(lambda times: less(times).high, 1e-9, 1e3))


def test_a_ratio_can_be_zero_but_cannot_be_over_zero():
    none = ratio(share(0, 20), share(10, 40))
    assert (none.value, none.low) == (0, 0)
    assert 0 < none.high < 1
    assert np.isnan(ratio(share(10, 40), share(0, 20)).value)


@pytest.mark.parametrize("counts", [(0, 12), (1, 30), (15, 30), (29, 30), (7, 7)])
def test_exact_tails_are_clopper_and_pearsons(counts):
    exact = with_exact_tails(share(*counts, 0.999), 0.999)
    assert (exact.low, exact.high) == pytest.approx(binomtest(*counts).proportion_ci(0.999))
