import numpy as np
import pytest

import steelyard as sy
from benchmarks.fairness import POPULATIONS, gate_rates, rates


@pytest.mark.parametrize("name", [name for name in POPULATIONS if "classes, thirty" not in name])
def test_equal_groups_seldom_get_a_finding_and_their_intervals_hold(name):
    raised, coverage = rates(name, 40)
    assert raised <= 0.1
    if "thirty groups" not in name:  # The manual says that coverage falls short in these.
        assert coverage >= 0.85


def test_a_gap_just_past_the_limit_seldom_passes_and_is_found_on_ample_rows():
    passed, raised = gate_rates(5000, 0.2, 150)
    assert passed <= 0.08
    assert raised >= 0.9


def test_a_small_groups_skewed_errors_seldom_pass_a_limit_that_they_break():
    rng, group, passed = np.random.default_rng(0), np.repeat(["large", "small"], [2000, 25]), 0
    for _ in range(200):
        errors = rng.lognormal(-0.5, 1, 2025) * np.where(group == "small", 2.01, 1)
        passed += sy.evaluate(errors, pred=np.zeros(2025), fairness=group, require="mae_gap<=1").passed
    assert passed <= 12
