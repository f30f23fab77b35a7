"""Multilabel intervals hold, and equal models are seldom told apart, on rare or correlated labels."""

import pytest

from benchmarks.multilabel import POPULATIONS, simulate


@pytest.mark.parametrize("name", ["300 rows, 15 labels that move together", "400 rows, 40 rare labels"])
def test_coverage_and_false_alarms(name):
    covered, alarms = simulate(POPULATIONS[name], trials=250, large=120_000)
    assert {key: share for key, share in covered.items() if share < 0.92} == {}
    assert {key: share for key, share in alarms.items() if share > 0.085} == {}
