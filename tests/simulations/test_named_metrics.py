"""The metrics that come when named hold their level, on one population of each task."""

import pytest

from benchmarks.named_metrics import CORRELATION, SETTINGS, key_of, rates


@pytest.mark.parametrize(("metrics", "populations"), SETTINGS, ids=["binary", "multiclass", "regression"])
def test_coverage_and_false_differences(metrics, populations):
    metrics = [metric for metric in metrics if metric is not CORRELATION]
    covered, differ = rates(metrics, *list(populations.values())[1], trials=300, population=200_000)
    for metric, held, false in zip(metrics, covered, differ, strict=True):
        assert held >= 0.92, key_of(metric)
        assert false <= 0.07, key_of(metric)
