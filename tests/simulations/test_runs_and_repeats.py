"""Equal configurations, and equal learners under repeated cross-validation, seldom differ."""

import numpy as np

from benchmarks.runs import SPLITTERS, trial_of_learners, trial_of_runs


def test_equal_configurations_seldom_differ():
    rng = np.random.default_rng(0)
    differ, covered = np.mean([trial_of_runs(rng, 300, (5, 5), 0.3) for _ in range(200)], axis=0)
    assert differ <= 0.06
    assert covered >= 0.92


def test_equal_learners_seldom_differ():
    rng = np.random.default_rng(0)
    assert np.mean([trial_of_learners(rng, SPLITTERS["5 folds, 4 repeats"]) for _ in range(100)]) <= 0.08
