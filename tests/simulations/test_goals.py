"""A short run of benchmarks/goals.py. Each limit is its target, plus what so few trials leave to chance."""

import pytest
from scipy.stats import binom

from benchmarks import goals
from benchmarks.goals import World
from steelyard.inference.goal import Goal


def most(share, trials):
    return binom.ppf(0.99, trials, share) / trials


@pytest.mark.parametrize("key", goals.PROMISES)
@pytest.mark.parametrize("sampling", ["plain", "weights", "clusters"])
def test_promises_are_kept(key, sampling):
    trials = 100 if key == "precision" or sampling == "clusters" else 1000
    broken, made = goals.promise_record(World(1000, sampling=sampling), key, trials)
    assert broken <= most(0.05, trials)
    assert made > 0.3


def test_precision_just_out_of_reach_is_seldom_promised():
    broken, _ = goals.promise_record(World(2000, 0.79, 0.0), "precision", 100)
    assert broken <= 0.06


def test_expected_f1_is_free_of_the_optimism_of_tuning():
    own, expected, covered = goals.expectation_record(World(200, 0.15, 1.2), Goal(maximize="f1"), "f1", 400)
    assert own > 0.05
    assert abs(expected) < 0.02
    assert covered >= 0.92


@pytest.mark.parametrize("sampling", ["plain", "weights", "clusters"])
def test_intervals_cover_and_a_calibrated_model_is_not_flagged(sampling):
    world = World(1000, gap=1.5, sampling=sampling)
    *covered, flagged = goals.calibration_record(world, 300)
    assert 1 - min(*covered, *goals.restated_coverage(world, 1.0, 300)) <= most(0.06, 300)
    assert flagged <= 0.01


def test_rare_positives_are_flagged_only_when_miscalibrated():
    world = World(5000, 0.005, 1.5)
    assert goals.calibration_record(world, 200)[-1] <= 0.01
    assert goals.calibration_record(world, 100, intercept=-1)[-1] > 0.7


@pytest.mark.parametrize("shift", [0, 0.5])
def test_the_interval_of_psi_covers(shift):
    assert 1 - goals.psi_coverage(500, shift, 400)[1] <= most(0.06, 400)
