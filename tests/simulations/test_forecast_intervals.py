"""The intervals of a quantile forecast's metrics hold, on populations that chose none of their constants."""

import numpy as np
import pytest

from benchmarks.forecasts import POPULATIONS, covered


@pytest.mark.parametrize("name", POPULATIONS)
def test_coverage_with_five_truths_expected_beyond_each_end(name):
    shares = covered(name, rows=100, trials=2000, rng=np.random.default_rng(5))
    assert min(shares.values()) >= 0.92, shares
