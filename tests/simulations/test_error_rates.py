"""A short run of the simulations behind the docs' tables."""

import numpy as np
import pytest
from scipy import stats

import steelyard as sy
from benchmarks import error_rates
from benchmarks.samplings import binary

TRIALS = 300


def most(share):
    """The share that a true rate this large stays under in 99 of 100 runs."""
    return stats.binom.ppf(0.99, TRIALS, share) / TRIALS


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("binary-tests", "500 rows, 2% positive"),
        ("binary-tests", "five models, 200 rows"),
        ("binary-tests", "30 clusters of 20"),
        ("multiclass-tests", "60 rows, 25 classes"),
        ("regression-tests", "100 rows, one skewed"),
        ("regression-tests", "uneven weights"),
    ],
)
def test_equal_models_are_seldom_called_different(table, name):
    claims = error_rates.false_claims(error_rates.EQUAL_MODELS[table][name], TRIALS)
    assert max(claims.values()) <= most(0.05), claims
    assert 0 < np.mean(list(claims.values())) <= 0.06, claims


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("binary-coverage", "uneven weights"),
        ("binary-coverage", "30 clusters of 20"),
        ("binary-coverage", "the same, 1% errors"),
        ("regression-coverage", "uneven weights"),
        ("regression-coverage", "30 clusters of 20"),
    ],
)
def test_intervals_cover_in_real_samples(table, name):
    covered = error_rates.coverage(error_rates.REAL_SAMPLES[table][name], TRIALS)
    assert min(covered.values()) >= 0.92, covered


def test_the_clusters_matter_in_that_simulation():
    def ignoring_clusters(columns, keys, trial):
        return error_rates.reported(columns | {"cluster": None}, keys, trial)

    case = error_rates.REAL_SAMPLES["regression-coverage"]["30 clusters of 20"]
    assert error_rates.coverage(case, TRIALS, ignoring_clusters)["r2"] < 0.92


def test_the_bootstrap_covers():
    case = error_rates.BOOTSTRAPS["binary-bootstrap"]["2,000 rows"]._replace(keys=("roc_auc", "f1"))
    covered = error_rates.coverage(case, TRIALS, error_rates.bootstrapped)
    assert all(0.92 <= share < 0.99 for share in covered.values()), covered


@pytest.mark.parametrize("sampling", [error_rates.WEIGHTED, error_rates.CLUSTERS])
def test_a_better_model_is_found(sampling):
    found = []
    for seed in range(20):
        strong, weak = (binary(np.random.default_rng(seed), sampling, separation=gap) for gap in (2, 1))
        scores = {"strong": strong["score"]["m0"], "weak": weak["score"]["m0"]}
        pairs = sy.evaluate(**strong | {"score": scores}).result.comparisons
        found += [pair.p_adjusted < 0.05 for pair in pairs]
    assert np.mean(found) > 0.9
