"""The cheap draws against a Dirichlet over the whole matrix."""

import numpy as np
import pytest

import steelyard as sy
from steelyard.inference.intervals.cells import draw_counts
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.tasks.registry import METRICS


def formula(key):
    return METRICS[key].formula_on(None)


def whole_draws(matrix, key):
    cells = np.random.default_rng(1).gamma(matrix, size=(20_000, *matrix.shape))
    tp = np.einsum("rkk->rk", cells)
    return formula(key)(Counts.from_margins(tp, cells.sum(axis=1) - tp, cells.sum(axis=2) - tp))


@pytest.mark.parametrize("key", ["lr_positive", "lr_negative", "mcc", "kappa", "balanced_accuracy"])
def test_two_classes_are_drawn_from_jeffreys_posterior(key):
    expected = np.quantile(whole_draws(np.array([[150, 20], [12, 60]]) + 0.5, key), [0.025, 0.975])
    estimate = sy.from_counts(tn=150, fp=20, fn=12, tp=60, replicates=20_000)[key]
    assert (estimate.low, estimate.high) == pytest.approx(expected, rel=0.025)


@pytest.mark.parametrize("key", ["f1_macro", "precision_weighted", "mcc"])
def test_two_rare_look_alikes_keep_their_shared_mistakes(key):
    matrix = np.array([[5000, 5, 9], [4, 60, 50], [6, 45, 70]], float)
    ((_, (counts,)),) = draw_counts(Confusion.of_table(matrix.ravel(), 3), 1.0, 20_000, 0)
    assert formula(key)(counts).std() == pytest.approx(whole_draws(matrix, key).std(), rel=0.04)


def test_pooled_mistakes_keep_the_spread_of_many_classes():
    rng = np.random.default_rng(0)
    matrix = rng.poisson(1.0, (25, 25)) + np.diag(rng.integers(20, 200, 25))
    ((_, batches),) = draw_counts(Confusion.of_table(matrix.ravel().astype(float), 25), 1.0, 20_000, 0)
    draws = np.concatenate([formula("f1_macro")(counts)[0] for counts in batches])
    assert len(draws) == 20_000
    assert draws.std() == pytest.approx(whole_draws(matrix, "f1_macro").std(), rel=0.05)


def test_hundreds_of_classes_get_the_interval_of_their_accuracy():
    rng = np.random.default_rng(0)
    truth = np.arange(60_000) % 300
    predicted = np.where(rng.random(len(truth)) < 0.7, truth, rng.integers(0, 300, len(truth)))
    report = sy.evaluate(truth, pred=predicted, task="multiclass", replicates=8000)
    # With classes of one size, the two are the same metric.
    plain, balanced = report["accuracy"], report["balanced_accuracy"]
    assert (balanced.low, balanced.high) == pytest.approx((plain.low, plain.high), abs=0.7 * plain.se)
