import numpy as np
import pytest

import steelyard as sy


@pytest.mark.parametrize(
    ("goal", "requirement"),
    [
        (sy.Goal(min_recall=0.8), "recall>=0.8"),
        (sy.Goal(min_precision=0.5), "precision>=0.5"),
        (sy.Goal(max_fpr=0.1), "fpr<=0.1"),
    ],
)
def test_a_promise_passes_its_gate_with_every_option_at_once(calibrated, goal, requirement):
    truth, score = calibrated(3000)
    rng = np.random.default_rng(0)
    sample = {"weight": rng.uniform(1, 3, 3000), "cluster": rng.integers(0, 300, 3000), "prevalence": 0.2}
    report = sy.evaluate(truth, score=score.astype(np.float32), threshold=goal, require=requirement, **sample)
    assert report.to_dict()["models"]["model"]["threshold"]["shortfall"] is None
    assert report.passed


def test_a_report_with_a_column_of_costs_opens_again(calibrated):
    truth, score = calibrated(200)
    report = sy.evaluate(truth, score=score, threshold=sy.Goal(cost_fp=1, cost_fn=np.arange(200.0)))
    stored = report.to_dict()
    assert stored["models"]["model"]["threshold"]["goal"]["cost_fn"] == "cost_fn"
    assert sy.Report.from_dict(stored).to_dict() == stored


def test_no_grade_of_wfns_can_promise_a_tenth_of_false_positives(shared_data):
    options = {"score": "wfns", "positive": "Poor", "threshold": sy.Goal(max_fpr=0.1)}
    report = sy.evaluate("outcome", data=shared_data / "asah.csv", **options)
    assert "No threshold is sure to" in report.verdict
    assert "score >= 5 is the nearest" in report.verdict
    assert report["precision"].value == 18 / 22
    assert [finding.code for finding in report.findings] == ["goal-unsupported"]


@pytest.mark.parametrize("bins", [None, 16])
@pytest.mark.parametrize(
    "aim", [{"max_fpr": 0.1}, {"max_fpr": 0.001}, {"budget": 5}, {"budget": 0.01}, {"min_precision": 0.9}]
)
def test_a_goal_out_of_reach_gets_the_nearest_threshold_on_the_scale(aim, bins):
    grades = np.repeat([1, 2, 3, 1, 2, 3], [100, 60, 40, 20, 30, 50])
    report = sy.evaluate(np.repeat([0, 1], [200, 100]), score=grades, threshold=sy.Goal(**aim), bins=bins)
    threshold = report.result.models["model"].threshold
    assert threshold.value == pytest.approx(3)
    assert threshold.shortfall is not None
    assert report["recall"].value > 0


def test_where_flagging_nothing_costs_least_the_report_says_so():
    truth, grades = np.repeat([0, 1, 0, 1], [100, 20, 60, 40]), np.repeat([1, 2], [120, 100])
    report = sy.evaluate(truth, score=grades, threshold=sy.Goal(cost_fp=5, cost_fn=1))
    assert "no threshold does better than flagging no row" in report.verdict
    assert np.isnan(report.result.models["model"].threshold.expected["precision"].value)
    assert "2.00" not in str(report)
    assert "class weights" not in str(report)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("aim", [{"min_recall": 0.9}, {"max_fpr": 0.1}, {"min_precision": 0.8}])
def test_weights_of_very_unlike_sizes_leak_no_warning(aim):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        truth, weight = rng.random(300) < 0.5, 10 ** rng.uniform(-25, 25, 300)
        options = {"weight": weight, "threshold": sy.Goal(**aim), "require": ["recall>=0.5", "f1>=0.5"]}
        checks = sy.evaluate(truth, score=rng.random(300), **options).result.checks
        assert all(0 <= check.bound <= 1 for check in checks)
