"""Setting a correction to its textbook value gives the textbook method."""

import numpy as np
import pytest
from scipy import optimize, stats

import steelyard as sy
from steelyard.inference import corrections


@pytest.fixture
def without(monkeypatch):
    def switch_off(*names):
        for name in names:
            monkeypatch.setattr(corrections, name, 0.0)

    return switch_off


def test_a_mean_gets_students_interval(without):
    errors = np.random.default_rng(0).exponential(size=300)
    wanted = tuple(stats.ttest_1samp(errors, 0).confidence_interval())

    def bounds():
        mean = sy.evaluate(errors, pred=np.zeros(300), task="regression")["mean_residual"]
        return mean.low, mean.high

    assert bounds() != pytest.approx(wanted)
    without("SKEW_SHIFT")
    assert bounds() == pytest.approx(wanted)


def test_ks_gets_newcombes_interval_for_a_difference_of_shares(without):
    truth, score = [1] * 50 + [0] * 80, [2] * 40 + [0] * 10 + [2] * 20 + [0] * 60
    tpr, fpr = (stats.binomtest(*counts).proportion_ci(method="wilson") for counts in ((40, 50), (20, 80)))
    without("KS_PEAK")
    assert sy.evaluate(truth, score=score)["ks"].low == pytest.approx(
        0.55 - np.hypot(0.8 - tpr.low, fpr.high - 0.25)
    )


def test_auc_gets_newcombes_interval_at_delongs_variance(without):
    rng = np.random.default_rng(0)
    truth = np.arange(100) < 30
    without("AUC_SMALL_CLASS")
    auc = sy.evaluate(truth, score=rng.normal(size=100) + truth)["roc_auc"]

    def newcombe(t):
        return t * (1 - t) * (1 + 49 * ((1 - t) / (2 - t) + t / (1 + t))) / (30 * 70)

    def excess(t):
        return (auc.value - t) ** 2 - stats.norm.ppf(0.975) ** 2 * auc.se**2 * newcombe(t) / newcombe(
            auc.value
        )

    wanted = optimize.brentq(excess, 0, auc.value), optimize.brentq(excess, auc.value, 1)
    assert (auc.low, auc.high) == pytest.approx(wanted)


def test_a_clustered_mean_gets_the_robust_standard_error(without):
    rng = np.random.default_rng(0)
    sizes = np.arange(2, 62, 4)
    cluster = np.repeat(np.arange(15), sizes)
    errors = 5 + cluster / 5 + rng.random(len(cluster))

    def se():
        return sy.evaluate(errors, pred=0 * errors, cluster=cluster, task="regression")["mae"].se

    totals = np.bincount(cluster, errors - errors.mean()) / len(errors)
    wanted = np.sqrt((totals**2 / (1 - sizes / len(errors))).sum())
    assert se() > 1.1 * wanted
    without("WORST_CASE_CLUSTERS", "SIZE_TREND")
    assert se() == pytest.approx(wanted, rel=0.005)


def test_clusters_whose_size_does_not_matter_are_hardly_widened_for_it(without):
    def widths():
        rng, cluster = np.random.default_rng(0), np.repeat(np.arange(40), 200 // np.arange(1, 41))
        samples = (5 + rng.normal(size=40)[cluster] / 2 + rng.random(len(cluster)) for _ in range(30))
        reports = (sy.evaluate(each, pred=0 * each, cluster=cluster, metrics="mae") for each in samples)
        return np.array([report["mae"].high - report["mae"].low for report in reports])

    corrected = widths()
    without("SIZE_TREND")
    assert np.median(corrected / widths()) == pytest.approx(1, abs=0.01)
