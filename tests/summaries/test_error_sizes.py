import numpy as np
import pytest

from steelyard.summaries.error_sizes import ErrorSizes

ROWS = 300_001
rng = np.random.default_rng(5)
RESIDUALS = {
    "smooth": rng.standard_t(3, ROWS),
    "tied": rng.integers(-3, 4, ROWS).astype(float),
    "perfect": np.zeros(ROWS),
    "rising": np.linspace(-1, 5, ROWS),
    "alternating": np.resize([0.5, -100.0], ROWS) * rng.random(ROWS),
}
MASSES = {
    "even": None,
    "counted": rng.integers(1, 9, ROWS).astype(float),
    # No sample is likely to meet the one row that holds the median.
    "one heavy row": np.where(np.arange(ROWS) == 12_345, 1e7, 1.0),
}


@pytest.mark.parametrize("weight_sum", MASSES.values(), ids=MASSES)
@pytest.mark.parametrize("residuals", RESIDUALS.values(), ids=RESIDUALS)
def test_every_answer_is_that_of_a_full_sort(residuals, weight_sum):
    amounts = np.ones(ROWS) if weight_sum is None else weight_sum
    squared_weight_sum = None if weight_sum is None else weight_sum**2
    order = np.argsort(-abs(residuals))
    falling, reached = abs(residuals)[order], amounts[order].cumsum()
    sides = [residuals <= 0, residuals > 0]
    for shares in ([0.5], [0.498, 0.502], [0.01, 0.5], [0.99]):
        sizes, weight_sums = (
            ErrorSizes(residuals, weight_sum, squared_weight_sum),
            np.array(shares) * reached[-1],
        )
        expected = falling[reached.searchsorted(weight_sums)]
        assert sizes.cutoffs(weight_sums).tolist() == expected.tolist()
        for found, weights in zip(sizes.flagged(expected), (amounts, amounts**2), strict=True):
            by_hand = [
                [weights[side & (abs(residuals) >= size)].sum() for size in expected] for side in sides
            ]
            assert found.tolist() == by_hand
        assert sizes.whole.weight_sum.tolist() == [amounts[side].sum() for side in sides]
