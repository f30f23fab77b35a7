from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steelyard.inference.estimate import Estimate
from steelyard.tasks.registry import built_in
from steelyard.wording import numbers


@pytest.mark.parametrize(
    ("estimate", "metric", "text"),
    [
        (Estimate(0.8899, 0.8606, 0.9137), "recall", "0.890 [0.861, 0.914]"),
        (Estimate(0.9996, 0.998, 0.99995), "recall", "0.9996 [0.9980, 1.0000]"),
        (Estimate(0.81234, 0.81221, 0.81248), "recall", "0.8123 [0.8122, 0.8125]"),
        (Estimate(0.02, 0.0002, 0.04), "recall", "0.0200 [0.0002, 0.0400]"),
        (Estimate(2900.19, 2100.2, 4000.9), "mse", "2,900 [2,100, 4,001]"),
        (Estimate(0.00123, 0.001, 0.0015), "rmse", "0.001230 [0.001000, 0.001500]"),
        (Estimate(2e-9, 1e-9, 3e-9), "mse", "2.000e-09 [1.000e-09, 3.000e-09]"),
        (Estimate(5, 2, inf), "lr_positive", "5.000 [2.000, ∞]"),
        (Estimate(-0.0), "kappa", "0.000"),
        (Estimate(nan), "recall", "–"),
    ],
)
def test_an_estimate_keeps_the_digits_that_matter(estimate, metric, text):
    assert numbers.interval(estimate, built_in(metric).has_unit) == text


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1, "100%"), (0.99, "99%"), (0.99996, "99.996%"), (0.0001, "0.01%")]
)
def test_a_share_is_not_rounded_to_all_or_nothing(share, text):
    assert numbers.percent(share) == text


@given(st.floats(allow_nan=False))
def test_a_printed_threshold_is_the_threshold(value):
    assert float(numbers.cutoff(value)) == value
