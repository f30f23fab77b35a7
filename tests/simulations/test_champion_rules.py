"""A short run of benchmarks/champion.py."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks import champion

TRIALS = 80
LIMIT = binom.ppf(0.999, TRIALS, champion.MOST) / TRIALS
CASES = [
    ("paired", "300 rows, nearly alike"),
    ("saved", "60 rows against 60"),
    ("regression", "30 rows, skewed"),
]


@pytest.mark.parametrize(("kind", "label"), CASES)
def test_a_challenger_just_past_the_margin_seldom_passes(kind, label):
    rates = list(champion.wrong_passes(champion.POPULATIONS[kind][label], TRIALS, seed=1).values())
    assert max(rates) <= LIMIT
    assert np.mean(rates) <= 0.08


def test_equal_models_seldom_fail_however_many_rules_and_challengers():
    rivals, keys = champion.SEVERAL["three rules, three challengers"]
    assert champion.wrong_failures(rivals, TRIALS, seed=1, together=keys)["gate"] <= LIMIT


def test_the_rows_that_a_failed_check_asks_for_usually_pass_it():
    _, rate = champion.passes_at_rows_needed(champion.Rivals(400), "roc_auc", TRIALS, seed=1)
    assert 0.65 < rate < 0.95
