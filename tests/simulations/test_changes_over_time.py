import pytest

from benchmarks.periods import CODES, SERIES, coverage_in_batches, finding_rates, running_errors


@pytest.mark.parametrize("rows", [30, 200])
def test_a_stable_series_seldom_has_a_finding(rows):
    rates = finding_rates(SERIES[f"stable, 24 × {rows} rows"], 100, seed=1)
    assert max(rates[code] for code in CODES) <= 0.06


def test_a_fall_of_auc_is_found_and_dated():
    rates = finding_rates(SERIES["AUC from 0.85 to 0.78"], 20, seed=1)
    assert min(rates["performance-drop"], rates["dated"]) >= 0.9


def test_errors_that_run_in_time():
    coverage, false_differences = running_errors(200, with_time=True, seed=1)
    assert coverage >= 0.9
    assert false_differences <= 0.07
    assert coverage_in_batches(100, seed=1) >= 0.85
