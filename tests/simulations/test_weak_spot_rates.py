"""The error rates of `explore=`, on fewer trials than the benchmark's."""

import numpy as np
import pytest

from benchmarks.weak_spots import SAMPLES, TASKS, any_spot, pocket_first


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_true_model_seldom_has_a_spot(sample):
    rng = np.random.default_rng(1)
    assert np.mean([any_spot(rng, 12, task, sample, rows=2000, columns=8) for task in TASKS]) <= 0.06


def test_a_pocket_of_random_scores_comes_first():
    first, alone = pocket_first(np.random.default_rng(2), 30, "score")
    assert first >= 0.9
    assert alone >= 0.85
