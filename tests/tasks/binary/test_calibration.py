from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from benchmarks.goals import SETTINGS, prepared
from steelyard.inference.credit import deciles, gini, psi
from steelyard.inference.estimate import Design, Estimate
from steelyard.tasks.binary.calibration import calibrate, net_benefit
from steelyard.tasks.classification.calibration import is_miscalibrated

pytestmark = pytest.mark.filterwarnings("error")


def ranked(truth, score, **columns):
    return prepared(truth, score, **columns)[1].rankings[0]


def calibration(truth, score, **columns):
    return calibrate(ranked(truth, score, **columns), SETTINGS, Design())


def unlabelled(score):
    return ranked(np.zeros(len(score), int), score)


@pytest.mark.parametrize(("size", "tolerance"), [(80, 1e-6), (2000, 1e-6), (50_000, 1e-4)])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_line_is_a_logistic_fit(calibrated, size, tolerance, weighted):
    truth, true_score = calibrated(size)
    score = expit(1.7 * logit(true_score) + 0.5)
    weight = np.random.default_rng(1).lognormal(0, weighted, size)
    table = np.column_stack([logit(score), np.ones(size)])
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12, fit_intercept=False)
    fitted = peer.fit(table, truth, weight).predict_proba(table)[:, 1]
    bread = np.linalg.inv(table.T * (weight * fitted * (1 - fitted)) @ table)
    errors = np.sqrt(np.diag(bread @ (table.T * (weight * (truth - fitted)) ** 2 @ table) @ bread))
    _, found = calibration(truth, score, weight=weight if weighted else None)
    line = [found["calibration_slope"], found["calibration_intercept"]]
    assert [part.value for part in line] == pytest.approx(peer.coef_[0], abs=tolerance)
    assert [part.se for part in line] == pytest.approx(errors, rel=10 * tolerance)


@pytest.mark.parametrize("size", [500, 10_000])
def test_the_curve_is_scikit_learns_by_quantiles(calibrated, size):
    truth, score = calibrated(size)
    observed, scored = calibration_curve(truth, score, n_bins=10, strategy="quantile")
    bins, found = calibration(truth, score)
    assert [band.rows for band in bins] == [size // 10] * 10
    assert [band.observed.value for band in bins] == pytest.approx(observed)
    assert [band.score for band in bins] == pytest.approx(scored)
    assert found["calibration_error"].value == pytest.approx(np.abs(observed - scored).mean())


@pytest.mark.parametrize(
    ("truth", "score"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9]),
        ([0, 0, 1, 1], [0, 0.5, 0.5, 1]),
        ([1, 1], [0.2, 0.7]),
        ([0, 1], [0.3] * 2),
    ],
)
def test_the_line_is_undefined_where_the_classes_do_not_overlap(truth, score):
    _, found = calibration(truth, score)
    assert np.isnan([found["calibration_slope"].value, found["calibration_intercept"].value]).all()
    assert found["calibration_error"].low < found["calibration_error"].high


def test_certain_scores_that_are_right_leave_the_line_alone(calibrated):
    truth, score = calibrated(300)
    plain = calibration(truth, score)[1]["calibration_slope"]
    certain = calibration(np.append(truth, [0, 1] * 50), np.append(score, [0, 1] * 50))[1][
        "calibration_slope"
    ]
    assert certain.value == pytest.approx(plain.value, rel=1e-6)


def test_only_a_sure_and_material_error_is_flagged():
    def flagged(score, positives, rows):
        bins, found = calibration([1, 0], [score] * 2, frequency=[positives, rows - positives])
        return is_miscalibrated(bins, found["calibration_error"])

    assert flagged(0.5, 300, 1000)
    assert flagged(0.003, 100, 100_000)
    assert not flagged(0.5, 3, 10)
    assert not flagged(0.5, 490_000, 1_000_000)
    assert not flagged(0.001, 0, 1000)


def test_net_benefit_is_vickers_formula(calibrated):
    truth, score = calibrated(400, digits=2)
    flagged = score >= 0.2
    recall, fpr = flagged[truth == 1].mean(), flagged[truth == 0].mean()
    for prevalence, share in ((None, truth.mean()), (0.05, 0.05)):
        found = net_benefit(ranked(truth, score), prevalence)
        place = found.thresholds.index(0.2)
        assert found.model[place] == pytest.approx(share * recall - (1 - share) * fpr / 4)
        assert found.flag_all[place] == pytest.approx(share - (1 - share) / 4)


def test_deciles_are_tenths_of_the_sorted_rows(calibrated):
    truth, score = calibrated(1000)
    order = np.argsort(-score).reshape(10, 100)
    positives = truth[order].sum(axis=1, dtype=int)
    gains, false_rates = (part.cumsum() / part.sum() for part in (positives, 100 - positives))
    rates = positives / 100
    expected = [
        score[order[:, -1]],
        [100] * 10,
        positives,
        rates,
        rates / truth.mean(),
        gains,
        gains - false_rates,
    ]
    np.testing.assert_allclose(
        [astuple(row) for row in deciles(ranked(truth, score))], np.transpose(expected)
    )


def test_a_long_tie_is_a_decile_of_its_own():
    score = np.append(np.zeros(95), np.arange(1, 6))
    assert [(row.lowest_score, row.rows) for row in deciles(ranked(score > 2, score))] == [(1, 5), (0, 95)]


def test_gini_stretches_the_auc():
    assert gini(Estimate(0.75, 0.625, 0.875, 0.125, "delong")) == Estimate(0.5, 0.25, 0.75, 0.25, "delong")


def test_psi_has_open_ends_and_half_a_row_in_an_empty_band():
    reference = unlabelled(np.arange(100.0))
    score = np.append(np.full(20, -50.0), np.arange(20.0, 200))
    shares = np.array([20, 0.5, *[10] * 7, 110]) / 200
    assert psi(unlabelled(score), reference, SETTINGS).value == pytest.approx(
        (shares - 0.1) @ np.log(shares / 0.1)
    )
    same = psi(reference, reference, SETTINGS)
    assert same.low == same.value == 0 < same.high


def test_psi_sees_a_move_away_from_a_constant_reference():
    assert psi(unlabelled(np.full(50, 0.7)), unlabelled(np.full(50, 0.2)), SETTINGS).low > 1


def everything(ranking):
    bins, found = calibrate(ranking, SETTINGS, Design())
    stability = psi(ranking, unlabelled(np.linspace(0, 1, 50)), SETTINGS)
    estimates = [*(band.observed for band in bins), *found.values(), stability]
    table = [(row.lowest_score, row.rate, row.lift, row.gain, row.ks) for row in deciles(ranking)]
    return np.concatenate([np.ravel([astuple(each)[:4] for each in estimates]), np.ravel(table)])


@pytest.mark.parametrize(("size", "digits"), [(300, 2), (5000, None)])
def test_order_scale_counted_rows_and_parts_change_nothing(calibrated, in_parts, size, digits):
    truth, score = calibrated(size, digits=digits)
    rng = np.random.default_rng(2)
    weight, repeats = rng.integers(1, 4, (2, size))
    counted = ranked(truth, score, weight=weight, frequency=repeats)
    order = rng.permutation(np.repeat(np.arange(size), repeats))
    for other in (
        ranked(truth[order], score[order], weight=weight[order] / 7),
        in_parts(counted, [0.1, 0.6]),
    ):
        np.testing.assert_allclose(everything(other), everything(counted), rtol=1e-7, atol=1e-12)


@given(
    st.lists(
        st.tuples(
            st.booleans(),
            st.sampled_from([0, 1e-300, 1e-9, 0.3, 0.5, 1 - 1e-16, 1]) | st.floats(0, 1),
            st.sampled_from([1e-9, 1, 1e6]),
        ),
        min_size=1,
        max_size=25,
    )
)
def test_any_few_rows_break_nothing(entries):
    truth, score, weight = map(np.array, zip(*entries, strict=True))
    ranking = ranked(truth, score, weight=weight)
    bins, found = calibrate(ranking, SETTINGS, Design())
    assert sum(band.rows for band in bins) == pytest.approx(weight.sum())
    assert sum(row.rows for row in deciles(ranking)) == pytest.approx(weight.sum())
    for each in [*(band.observed for band in bins), *found.values(), psi(ranking, ranking, SETTINGS)]:
        assert np.isnan(each.value) or each.low - 1e-15 <= each.value <= each.high + 1e-15
