"""The interval of the top label's calibration error holds, and a calibrated model seldom gets the finding."""

import pytest

from benchmarks.logits import POPULATIONS, calibration_rates


@pytest.mark.parametrize("name", POPULATIONS)
def test_coverage_and_false_findings(name):
    error, covered, found = calibration_rates(*POPULATIONS[name], rows=500, trials=200, population=50_000)
    assert covered >= 0.92
    assert error > 0 or found <= 0.05
