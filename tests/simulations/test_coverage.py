"""A quick part of benchmarks/coverage.py."""

import math

import pytest

from benchmarks.coverage import TABLES, WIDEST, WIDTHS, auc_widths, coverage

TRIALS = 400
QUICK = {
    ("AUC 0.9", 100),
    ("accuracy 0.98", 100),
    ("2%, AUC 0.98", 1000),
    ("2%, AUC 0.93, a tenth hard", 1000),
    ("lognormal, AUC 0.8", 100),
    ("thinned, 5%, AUC 0.95", 200),
    ("10 classes, accuracy 0.6", 100),
    ("3 classes, lead 1", 100),
    ("exponential residuals, R² 0.8", 100),
    ("lognormal residuals, R² 0.8", 100),
}
SETTINGS = {(setting.name, setting.rows): setting for table in TABLES.values() for setting in table}


@pytest.mark.parametrize(("name", "rows"), sorted(QUICK))
def test_intervals_cover(name, rows):
    setting = SETTINGS[name, rows]
    for key, share in coverage(setting, TRIALS).items():
        target = setting.target(key)
        chance = 1.645 * math.sqrt(target * (1 - target) / TRIALS)
        assert math.isnan(share) or share >= target - chance, key


@pytest.mark.parametrize("setting", WIDTHS, ids=lambda setting: setting.name)
def test_the_auc_interval_is_hardly_wider_than_delongs(setting):
    assert 0.97 < auc_widths(setting, 40) <= WIDEST
