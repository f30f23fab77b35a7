"""Each closed form against a published figure, a peer, or its slow and obvious version."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics

import steelyard as sy
from steelyard.inference.intervals.means import estimate_mean
from steelyard.inference.intervals.proportions import share_bounds, wilson
from steelyard.summaries.moments import Moments

Z = stats.norm.ppf(0.975)


def bounds(estimate):
    return estimate.low, estimate.high


def scored(rows, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < 0.3
    return truth, np.round(rng.normal(1.2 * truth), 1), rng.lognormal(size=rows)


def influence_se(metric, weight):
    """By nudging each row's weight in turn."""
    nudged = weight * (1 + 1e-6 * np.eye(len(weight)))
    return np.linalg.norm([(metric(row) - metric(weight)) / 1e-6 for row in nudged])


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_wilson_matches_scipy(level):
    expected = [stats.binomtest(hits, 12).proportion_ci(level, "wilson") for hits in range(13)]
    low, high = wilson(np.arange(13) / 12, 12.0, stats.norm.ppf((1 + level) / 2))
    np.testing.assert_allclose(np.column_stack([low, high]), expected, atol=1e-12)
    assert (low[0], high[-1]) == (0, 1)


def test_f1_carries_over_the_interval_of_the_jaccard_index():
    jaccard = np.array(stats.binomtest(40, 55).proportion_ci(method="wilson"))
    assert bounds(sy.from_counts(tp=40, fp=10, fn=5, tn=99)["f1"]) == pytest.approx(
        2 * jaccard / (1 + jaccard)
    )


def test_weights_that_differ_only_between_classes_leave_recall_alone():
    truth, score, _ = scored(200)
    plain = sy.evaluate(truth, pred=score > 0.5)
    weighted = sy.evaluate(truth, pred=score > 0.5, weight=np.where(truth, 1, 50))
    for key in ("recall", "specificity", "balanced_accuracy", "lr_positive"):
        assert bounds(weighted[key]) == pytest.approx(bounds(plain[key]))


def test_precision_allows_for_a_heavy_false_alarm_that_the_sample_lacks():
    truth = np.arange(100) < 50
    assert sy.evaluate(truth, pred=truth, weight=np.where(truth, 1, 50))["precision"].low < 0.3


def test_delong_matches_the_placements():
    truth, score, _ = scored(150)
    wins = (np.sign(score[truth][:, None] - score[~truth]) + 1) / 2
    se = np.sqrt(sum(np.var(wins.mean(axis), ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    assert sy.evaluate(truth, score=score)["roc_auc"].se == pytest.approx(se)
    plain = sy.evaluate(truth, score=score, interval="delong")["roc_auc"]
    assert (plain.method, *bounds(plain)) == pytest.approx(
        ("delong", wins.mean() - Z * se, wins.mean() + Z * se)
    )


def test_the_auc_interval_solves_the_documented_equation():
    truth, score, _ = scored(150)
    auc, m, n = sy.evaluate(truth, score=score)["roc_auc"], truth.sum(), (~truth).sum()
    a = auc.value

    def newcombe(t):
        return t * (1 - t) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / (m * n)

    r, e = auc.se**2 / newcombe(a), m * (1 - a)
    k = max(r, (e * r + 1) / (e + 1))
    low, high = (optimize.brentq(lambda t: (a - t) ** 2 - Z**2 * k * newcombe(t), a, end) for end in (0, 1))
    low = min(low, a - np.hypot(Z * auc.se, (1 - 0.025 ** (1 / m)) * (a - 0.5)))
    assert bounds(auc) == pytest.approx((low, high), abs=1e-7)


def test_a_reversed_score_mirrors_the_auc_interval():
    truth, score, _ = scored(60)
    forward, backward = (sy.evaluate(truth, score=sign * score)["roc_auc"] for sign in (1, -1))
    assert bounds(backward) == pytest.approx((1 - forward.high, 1 - forward.low))


def test_delong_gives_way_where_it_would_have_no_width():
    auc = sy.evaluate([0, 0, 0, 1, 1, 1], score=[1, 2, 3, 7, 8, 9], interval="delong")["roc_auc"]
    assert auc.method == "auc-score"
    assert auc.low < 0.6


def test_average_precision_has_the_standard_error_of_its_influences():
    truth, score, weight = scored(80)
    se = influence_se(lambda w: metrics.average_precision_score(truth, score, sample_weight=w), weight)
    assert sy.evaluate(truth, score=score, weight=weight)["average_precision"].se == pytest.approx(
        se, rel=1e-4
    )


def test_r2_has_the_standard_error_of_its_influences():
    rng = np.random.default_rng(0)
    truth, noise, weight = rng.lognormal(size=(3, 80))
    predicted = 0.7 * truth + noise / 3
    se = influence_se(lambda w: metrics.r2_score(truth, predicted, sample_weight=w), weight)
    assert sy.evaluate(truth, pred=predicted, weight=weight)["r2"].se == pytest.approx(se, rel=1e-4)


def test_r2_keeps_its_interval_across_blocks_of_rows():
    truth, noise = np.random.default_rng(0).lognormal(size=(2, 100_000))
    predicted = np.where(truth < np.median(truth), truth, truth + noise)  # Sorted, a block has no error.
    rising = np.argsort(truth)
    mixed, in_order = (sy.evaluate(truth[rows], pred=predicted[rows])["r2"] for rows in (slice(None), rising))
    assert bounds(in_order) == pytest.approx(bounds(mixed), rel=1e-9)


def test_the_median_of_a_hundred_errors_lies_between_the_40th_and_the_61st():
    errors = np.arange(1.0, 101)
    report = sy.evaluate(errors, pred=np.zeros(100), task="regression")
    assert bounds(report["median_absolute_error"]) == (40, 61)
    assert stats.binom.cdf(39, 100, 0.5) < 0.025 < stats.binom.cdf(40, 100, 0.5)


def test_the_mean_of_symmetric_values_has_students_interval():
    values = np.linspace(-3, 1, 25)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert bounds(estimate_mean(Moments.of(values), 0.95)) == pytest.approx(expected)


def test_the_interval_of_a_mean_leans_towards_the_tail():
    values = np.random.default_rng(0).lognormal(size=100)
    right, left = (estimate_mean(Moments.of(sign * values), 0.95) for sign in (1, -1))
    assert right.high - right.value > 1.2 * (right.value - right.low)
    assert bounds(left) == pytest.approx((-right.high, -right.low))


@pytest.mark.filterwarnings("error")
def test_wilson_gives_the_whole_range_for_no_rows_without_a_warning():
    low, high, se = share_bounds(np.array([0.0, 0.4, np.nan]), np.zeros(3), 1.96)
    np.testing.assert_array_equal([low, high], [[0, 0, np.nan], [1, 1, np.nan]])
    assert np.isnan(se).all()


@pytest.mark.filterwarnings("error")
def test_a_level_near_zero_gives_a_narrow_interval():
    report = sy.evaluate([0, 0, 1, 1], score=[0.1, 0.2, 0.7, 0.9], level=1e-17)
    assert report["recall"].low == pytest.approx(1)
