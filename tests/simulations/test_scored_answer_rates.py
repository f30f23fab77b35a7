"""The error rates of `evaluate_scores`, on fewer trials than the benchmark's."""

import numpy as np
import pytest

from benchmarks import scores


@pytest.mark.parametrize("population", scores.POPULATIONS)
def test_intervals_cover(population):
    assert scores.coverage(population, 100, 400, np.random.default_rng(1)) >= 0.92


@pytest.mark.parametrize("answers", [(1, 1), (1, 8)])
def test_equal_systems_seldom_differ(answers):
    assert scores.false_differences(answers, 100, 400, np.random.default_rng(2)) <= 0.07


@pytest.mark.parametrize("population", ["0/1, 95% pass", "latencies, lognormal(1)"])
def test_random_slices_are_seldom_weak(population):
    assert scores.false_weak_slices(population, 100, 300, np.random.default_rng(3)) <= 0.05


def test_a_weak_slice_is_found():
    assert scores.found_weak_slices(np.random.default_rng(4), 100) >= 0.75
