"""A short run of benchmarks/savings.py. Each limit is its target, plus what few trials leave to chance."""

import pytest
from scipy.stats import binom

from benchmarks.savings import MARKETS, record

TRIALS = 120


@pytest.mark.parametrize("market", ["200 rows", "1,000 rows, amounts with σ = 1"])
def test_the_saving_is_covered_and_equal_models_seldom_differ(market):
    found, most = record(MARKETS[market], TRIALS), binom.ppf(0.99, TRIALS, 0.05) / TRIALS
    assert min(found["covered"], found["tuned: covered"]) >= 1 - most
    assert max(found[key] for key in ("wrong pass", "false difference", "both tuned", "one tuned")) <= most
    assert abs(found["bias of `expected`"]) < found["bias"] / 2
