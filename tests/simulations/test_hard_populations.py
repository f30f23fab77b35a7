"""A quick part of the coverage tables for long tails, uneven clusters and amounts that are mostly zero."""

import math

import numpy as np
import pytest

import steelyard as sy
from benchmarks.coverage import TABLES, coverage

QUICK = [
    *((TABLES["long-tails"][row], 60) for row in (0, 2, 3, 5)),
    *((TABLES["uneven-clusters"][row], 200) for row in (1, 3)),
    *((TABLES["mostly-zero"][row], 300) for row in (0, 2, 7)),
]


def chance(share, trials):
    return 1.645 * math.sqrt(share * (1 - share) / trials)


@pytest.mark.parametrize(("setting", "trials"), QUICK, ids=[setting.name for setting, _ in QUICK])
def test_intervals_cover(setting, trials):
    for key, share in coverage(setting, trials).items():
        assert share >= setting.target(key) - chance(setting.target(key), trials), key


@pytest.mark.parametrize("row", [0, 2])
def test_a_gate_above_the_truth_seldom_passes_on_long_tailed_classes(row):
    setting, keys = TABLES["long-tails"][row], ["balanced_accuracy", "f1_macro"]
    rules = [f"{key}>={setting.population.values[key] + 1e-4:.5f}" for key in keys]
    reports = (sy.evaluate(**sample, metrics=keys, require=rules) for sample in setting.samples(100))
    passed = [[check.passed for check in report.result.checks] for report in reports]
    assert np.mean(passed, axis=0).max() <= 0.06
