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


@pytest.mark.parametrize("mass", MASSES.values(), ids=MASSES)
@pytest.mark.parametrize("residuals", RESIDUALS.values(), ids=RESIDUALS)
def test_every_answer_is_that_of_a_full_sort(residuals, mass):
    amounts = np.ones(ROWS) if mass is None else mass
    square = None if mass is None else mass**2
    order = np.argsort(-abs(residuals))
    falling, reached = abs(residuals)[order], amounts[order].cumsum()
    sides = [residuals <= 0, residuals > 0]
    for shares in ([0.5], [0.498, 0.502], [0.01, 0.5], [0.99]):
        sizes, masses = ErrorSizes(residuals, mass, square), np.array(shares) * reached[-1]
        expected = falling[reached.searchsorted(masses)]
        assert sizes.cutoffs(masses).tolist() == expected.tolist()
        for found, weights in zip(sizes.flagged(expected), (amounts, amounts**2), strict=True):
            by_hand = [
                [weights[side & (abs(residuals) >= size)].sum() for size in expected] for side in sides
            ]
            assert found.tolist() == by_hand
        assert sizes.whole.mass.tolist() == [amounts[side].sum() for side in sides]
