"""A short run of benchmarks/gate.py: a population just short of the target seldom passes the gate."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks import gate

TRIALS = 50
POPULATIONS = {
    f"{table}: {label}": population
    for table, populations in gate.TABLES.items()
    for label, population in populations.items()
}


@cache
def rates(name):
    return gate.pass_rates(POPULATIONS[name], TRIALS, seed=list(POPULATIONS).index(name) + 1)


@pytest.mark.parametrize("name", POPULATIONS)
def test_no_option_lets_a_rule_pass_too_often(name):
    """So few trials of so many rules show only a gross fault. The pooled test below shows a small one."""
    assert max(rates(name).values()) <= binom.ppf(0.9999, TRIALS, gate.MOST) / TRIALS


def test_over_all_populations_the_gate_passes_at_most_6_percent():
    assert 0.01 < np.mean([rate for name in POPULATIONS for rate in rates(name).values()]) <= gate.MOST


def test_an_rmse_rule_on_a_few_skewed_errors_seldom_passes():
    passes = gate.pass_rates(gate.TABLES["regression"]["25 rows, skewed"], 400, seed=1)
    assert passes["rmse"] <= gate.MOST
