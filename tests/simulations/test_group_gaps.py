import pytest

from benchmarks.fairness import POPULATIONS, gate_rates, rates


@pytest.mark.parametrize("name", [name for name in POPULATIONS if "classes, thirty" not in name])
def test_equal_groups_seldom_get_a_finding_and_their_intervals_hold(name):
    raised, coverage = rates(name, 40)
    assert raised <= 0.1
    assert coverage >= 0.85


def test_a_gap_just_past_the_limit_seldom_passes_and_is_found_on_ample_rows():
    passed, raised = gate_rates(5000, 0.2, 150)
    assert passed <= 0.08
    assert raised >= 0.9
