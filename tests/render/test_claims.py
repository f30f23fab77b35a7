"""What the verdict and the findings say is what the rows show."""

import re

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax

import steelyard as sy
from steelyard.render.findings import message
from steelyard.results.result import Finding
from tests.fixtures.wording import details, meanings


def finding(report, code):
    return next((found for found in report.findings if found.code == code), None)


def test_only_calibration_in_the_large_tells_whether_risk_is_understated():
    rng = np.random.default_rng(0)
    z = rng.normal(-3, 1, 50_000)
    truth, score = rng.random(50_000) < expit(z), expit(2 * z + 1.6)
    result = sy.evaluate(truth, score=score).result
    found = result.models["model"].diagnostics
    shift = brentq(lambda shift: expit(logit(score) + shift).sum() - truth.sum(), -5, 5)
    assert found["calibration_in_the_large"].value == pytest.approx(shift, abs=1e-5)
    assert found["observed_expected"].value == pytest.approx(truth.sum() / score.sum())
    assert found["calibration_intercept"].high < 0 < found["calibration_in_the_large"].low
    assert found["observed_expected"].low > 1
    assert "overstates" not in meanings(result, "model", "en")["calibration_intercept"]


def test_calibration_in_the_large_on_the_turnover_data(shared_data):
    result = sy.evaluate("turnover", score="logistic", data=shared_data / "hr_turnover.csv").result
    found = result.models["logistic"].diagnostics
    assert found["calibration_in_the_large"].value == pytest.approx(0.011791, abs=1e-6)
    assert found["observed_expected"].value == pytest.approx(1.006787, abs=1e-6)


@pytest.mark.parametrize(
    ("truth", "score", "ratio"),
    [
        ([0] * 9, [0.1] * 9, 0),
        ([0, 1], [0.0, 1.0], 1),
        ([0, 1, 1], [1.0, 0.0, 0.0], 2),
        ([1] * 4, [0.5] * 4, 2),
    ],
)
def test_observed_over_expected_has_an_interval_at_the_edges(truth, score, ratio):
    found = (
        sy.evaluate(truth, score=score, positive=1).result.models["model"].diagnostics["observed_expected"]
    )
    assert found.value == pytest.approx(ratio)
    assert 0 <= found.low <= found.value < found.high


@pytest.mark.parametrize("outlier", [0, 300])
def test_uneven_errors_are_measured_from_zero(outlier):
    rng = np.random.default_rng(0)
    pred = rng.uniform(0, 100, 3000)
    errors = np.where(pred < 50, rng.normal(0, 3, 3000), rng.normal(-20, 1, 3000))
    errors[np.abs(pred - 50).argmin()] += outlier
    found = finding(sy.evaluate(pred + errors, pred=pred), "uneven-residuals")
    low, high = pred < found.details["low_below"], pred >= found.details["high_from"]
    ratio = np.abs(errors[high]).mean() / np.abs(errors[low]).mean()
    how, said = re.search(r"(about|at least) ([\d.]+) times as large for high", found.message).groups()
    assert how == ("at least" if outlier else "about")
    assert float(said) <= ratio if outlier else float(said) == pytest.approx(ratio, rel=0.05)


def test_a_stored_ratio_of_scatter_is_not_called_a_ratio_of_errors():
    stored = Finding(code="uneven-residuals", details={"ratio": 2.8, "larger": "low"})
    assert "scatter 2.8 times" in message(stored, sy.evaluate([1.5], pred=[1.0]).result, "en")


def test_many_classes_lead_with_the_share_that_is_right():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 100, 3000)
    proba = softmax(rng.normal(size=(3000, 100)) + 2 * np.eye(100)[truth], axis=1)
    report = sy.evaluate(truth, proba=proba)
    assert report["roc_auc_ovr"].low > 0.9
    assert (
        f"{np.mean(proba.argmax(axis=1) == truth):.1%}".replace(".0%", "%") in report.verdict.splitlines()[0]
    )
    assert "excellent" not in report.verdict


def fraud():
    rng = np.random.default_rng(0)
    score = expit(rng.normal(-6, 2.5, 50_000))
    return rng.random(50_000) < score, score


def test_a_rare_class_leads_with_what_is_found_and_leaves_accuracy_out():
    truth, score = fraud()
    report = sy.evaluate(truth, score=score)
    assert report["roc_auc"].low > 0.9
    assert finding(report, "accuracy-trap")
    found = np.mean(score[truth] >= 0.5)
    assert report.verdict.startswith(
        f"At threshold 0.5, the model misses most of class True: it finds only {found:.1%}"
    )
    assert not re.search("excellent|accuracy|always guessing", report.verdict)


def test_costs_and_their_threshold_lead_and_leave_accuracy_out():
    truth, score = fraud()
    verdict = sy.evaluate(truth, score=score, threshold=sy.Goal(cost_fn=100, cost_fp=1)).verdict
    assert re.match(r"On 50,000 rows like these, the model saves .*\nTo keep the cost lowest", verdict)
    assert not re.search("accuracy|always guessing", verdict)


def test_an_accuracy_that_beats_the_majority_is_not_printed_as_equal_to_it():
    verdict = sy.evaluate([0, 1, 1], pred=[0, 0, 1], frequency=[600_000, 399_900, 100]).verdict
    assert "is right 60.01% of the time, which beats always guessing class 0 (60%)" in verdict


def test_the_page_does_not_deny_that_it_names_its_slices():
    html = sy.evaluate([0, 1, 1], pred=[0, 1, 0], by={"customer_id": ["c17", "c17", "c42"]}).to_html()
    assert "c42" in html
    assert "no ids" not in html
    assert "names the models, classes and slices" in html


def test_the_confidence_in_the_predicted_label_is_named_with_the_auc_it_would_give():
    columns = {"truth": [0, 0, 0, 1, 1, 1], "pred": [0, 0, 1, 1, 1, 0], "score": [0.95, 0.9, 0.6] * 2}
    report = sy.evaluate(**columns)
    assert finding(report, "confidence-as-score").details["auc"] == pytest.approx(8 / 9)
    assert "confidence in the predicted label" in report.verdict
    assert "0.889" in details(report)
    assert "chance" not in report.verdict
    assert finding(sy.summarize(**columns).report(), "confidence-as-score").details == {}


def test_a_confidence_is_not_also_called_reversed_and_high_probabilities_are_no_confidence():
    truth, score = fraud()
    report = sy.evaluate(truth, pred=score > 0.5, score=np.maximum(score, 1 - score))
    assert finding(report, "confidence-as-score").details["auc"] == pytest.approx(
        sy.metrics.roc_auc_score(truth, score)
    )
    assert not finding(report, "reversed-score")
    assert not finding(report, "miscalibrated")
    assert not finding(sy.evaluate(truth, pred=score > 0.2, score=0.5 + score / 2), "confidence-as-score")


def test_few_rows_speak_of_typical_errors_and_of_the_rarest_they_could_have_missed():
    truth, noise = np.random.default_rng(0).normal(size=(2, 1000))
    pred = {"far": truth + noise, "near": truth + noise / 3}
    report = sy.evaluate(truth[:100], pred={name: part[:100] for name, part in pred.items()})
    assert report.verdict.startswith("“near” beats “far” on typical errors")
    one_in = int(re.search(r"1 row in (\d+)", details(report))[1])
    assert (1 - 1 / (one_in - 1)) ** 100 < 0.05 <= (1 - 1 / one_in) ** 100
    assert sy.evaluate(truth, pred=pred).verdict.startswith("“near” clearly beats “far”.")
