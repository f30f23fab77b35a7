"""The metrics that come only when they are named."""

import math
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as skm

import steelyard as sy

ROWS = 300
RNG = np.random.default_rng(8)
WEIGHTS = {"plain": None, "weighted": RNG.lognormal(0, 0.5, ROWS)}
ILL = (RNG.random(ROWS) < 0.3).astype(int)
SCORE = expit(RNG.normal(2 * ILL - 1)).round(2)
GRADE = RNG.integers(0, 8, ROWS)
TABLE = softmax(RNG.integers(0, 3, (ROWS, 8)) - 0.5 * abs(np.arange(8) - GRADE[:, None]), axis=1)
GUESS = (GRADE + RNG.integers(-2, 3, ROWS)).clip(0, 7)
SALES = RNG.poisson(2, ROWS) * 1.5
FORECAST = np.maximum(SALES + RNG.normal(size=ROWS), 0)


def on_roc_curve(weight, fpr=None, tpr=None):
    x, y, _ = skm.roc_curve(ILL, SCORE, sample_weight=weight)
    return np.interp(fpr, x, y) if tpr is None else 1 - np.interp(tpr, y, x)


def smape(weight):
    rows = [2 * abs(y - p) / (y + p) if y + p else 0 for y, p in zip(SALES, FORECAST, strict=True)]
    return np.average(rows, weights=weight)


BINARY, REGRESSION = dict(truth=ILL, score=SCORE), dict(truth=SALES, pred=FORECAST)
EXPECTED = {
    "fnr": (BINARY, lambda w: 1 - skm.recall_score(ILL, SCORE >= 0.5, sample_weight=w)),
    "selection_rate": (BINARY, lambda w: np.average(SCORE >= 0.5, weights=w)),
    "f2": (BINARY, lambda w: skm.fbeta_score(ILL, SCORE >= 0.5, beta=2, sample_weight=w)),
    "f0.5": (BINARY, lambda w: skm.fbeta_score(ILL, SCORE >= 0.5, beta=0.5, sample_weight=w)),
    "partial_auc_0.1": (BINARY, lambda w: skm.roc_auc_score(ILL, SCORE, max_fpr=0.1, sample_weight=w)),
    "partial_auc_1": (BINARY, lambda w: skm.roc_auc_score(ILL, SCORE, sample_weight=w)),
    "recall_at_specificity_0.87": (BINARY, lambda w: on_roc_curve(w, fpr=0.13)),
    "specificity_at_recall_0.93": (BINARY, lambda w: on_roc_curve(w, tpr=0.93)),
    "top_5_accuracy": (
        dict(truth=GRADE, proba=TABLE),
        lambda w: skm.top_k_accuracy_score(GRADE, TABLE, k=5, sample_weight=w),
    ),
    "top_2_accuracy": (
        dict(truth=GRADE, proba=TABLE[:, ::-1], labels=range(7, -1, -1)),
        lambda w: skm.top_k_accuracy_score(GRADE, TABLE, k=2, sample_weight=w),
    ),
    **{
        f"kappa_{kind}": (
            dict(truth=GRADE, pred=GUESS),
            lambda w, kind=kind: skm.cohen_kappa_score(GRADE, GUESS, weights=kind, sample_weight=w),
        )
        for kind in ("linear", "quadratic")
    },
    "wape": (
        REGRESSION,
        lambda w: np.average(abs(SALES - FORECAST), weights=w) / np.average(SALES, weights=w),
    ),
    "smape": (REGRESSION, smape),
    "rmsle": (REGRESSION, lambda w: skm.root_mean_squared_log_error(SALES, FORECAST, sample_weight=w)),
}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("key", EXPECTED)
def test_the_value_is_the_peers_and_lies_within_its_interval(key, weights):
    columns, expected = EXPECTED[key]
    report = sy.evaluate(**columns, weight=WEIGHTS[weights], metrics=key)
    assert report[key].value == pytest.approx(expected(WEIGHTS[weights]), rel=1e-9)
    assert report[key].low < report[key].value <= report[key].high
    assert repr(sy.Report.from_dict(report.to_dict())) == repr(report)


@pytest.mark.parametrize("key", EXPECTED)
def test_it_is_not_shown_unless_named_and_a_rule_names_it_too(key):
    columns, _ = EXPECTED[key]
    assert key not in sy.evaluate(**columns).result.models["model"].metrics
    report = sy.evaluate(**columns, require=f"{key}>=0.01")
    assert report.passed
    assert report[key].low < report.result.checks[0].bound < report[key].value


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("s100b", [0.646091855655, 0.390243902439, 0.230555555556]),
        ("ndka", [0.530024247611, 0.195121951220, 0.166666666667]),
    ],
)
def test_points_and_areas_of_the_roc_curve_match_proc(shared_data, score, expected):
    keys = ["partial_auc_0.1", "recall_at_specificity_0.9", "specificity_at_recall_0.9"]
    report = sy.evaluate("outcome", score=score, positive="Poor", data=shared_data / "asah.csv", metrics=keys)
    assert [report[key].value for key in keys] == pytest.approx(expected, abs=1e-11)


def test_where_the_curve_is_upright_or_level_the_better_point_counts():
    keys = ["recall_at_specificity_0.5", "specificity_at_recall_0.5"]
    report = sy.evaluate([1, 0, 1, 0], score=[0.9, 0.8, 0.7, 0.6], metrics=keys)
    assert [report[key].value for key in keys] == [1, 1]


def test_weighted_kappa_never_guesses_the_order_of_text():
    names = np.array(["low", "mid", "high"])
    columns = dict(truth=names[GRADE // 3], pred=names[GUESS // 3], metrics="kappa_linear")
    with pytest.raises(sy.InputError, match="labels="):
        sy.evaluate(**columns)
    with pytest.raises(sy.InputError, match="order of the classes"):
        sy.evaluate(names, proba=pl.DataFrame(np.eye(3), schema=list(names)), metrics="kappa_linear")
    expected = skm.cohen_kappa_score(GRADE // 3, GUESS // 3, weights="linear")
    assert sy.evaluate(**columns, labels=list(names))["kappa_linear"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("key", "truth", "said"),
    [("rmsle", [-1.5, 2.0], "-1 or less"), ("wape", [0.0, 0.0], "actual value is 0")],
)
def test_an_undefined_value_comes_with_its_reason(key, truth, said):
    report = sy.evaluate(truth, pred=[0.5, 1.5], task="regression", metrics=key)
    assert math.isnan(report[key].value)
    assert any(said in finding.message for finding in report.findings)


@pytest.mark.parametrize("key", ["f0", "partial_auc_1.5", "recall_at_specificity_1", "top_2.5_accuracy"])
def test_a_parameter_out_of_range_is_refused(key):
    with pytest.raises(sy.InputError, match="no metric"):
        sy.evaluate(**BINARY, metrics=key)


@pytest.mark.parametrize(("key", "tested_as"), [("r2", "rmse"), ("wape", "mae")])
def test_metrics_that_differ_by_a_shared_factor_have_one_test(key, tested_as):
    rng = np.random.default_rng(1)
    truth = rng.exponential(size=300) * (rng.random(300) < 0.05) + 0.5
    models = {name: truth * rng.uniform(0.3, 1, 300) for name in "ab"}
    report = sy.evaluate(truth, pred=models, metrics=[key, tested_as])
    first, second = report.comparisons
    assert first.p == second.p
    assert first.difference == pytest.approx(report["a", key].value - report["b", key].value)
    assert first.low < first.difference < first.high


def test_no_model_is_called_better_for_flagging_more():
    report = sy.evaluate(ILL, score={"a": SCORE, "b": SCORE**3}, metrics="selection_rate")
    assert "selection rate" not in report.verdict
    assert next(test.p for test in report.comparisons if test.metric == "selection_rate") < 1e-6


@pytest.mark.parametrize(
    ("name", "key", "columns"),
    [
        ("bias", "mean_residual", REGRESSION),
        ("gini", "gini", BINARY),
        ("cost", "cost", BINARY | dict(threshold=sy.Goal(cost_fp=1, cost_fn=4))),
    ],
)
def test_a_diagnostic_may_be_named(name, key, columns):
    assert sy.evaluate(**columns, metrics=[name])[key] == sy.evaluate(**columns)[key]


@pytest.mark.parametrize("key", [key for key, (columns, _) in EXPECTED.items() if columns is BINARY])
def test_scores_on_disk_give_the_same_estimate(key, tmp_path):
    rng = np.random.default_rng(0)
    ill = rng.random(60_000) < 0.3
    frame = pl.DataFrame({"y": ill, "s": expit(rng.normal(2 * ill - 1)).round(5)})
    frame.write_parquet(tmp_path / "scores.parquet")
    streamed = sy.evaluate("y", score="s", data=tmp_path / "scores.parquet", metrics=key, memory="100KB")
    held = sy.evaluate("y", score="s", data=frame, metrics=key)
    assert astuple(streamed[key])[:4] == pytest.approx(astuple(held[key])[:4])


def test_a_named_diagnostic_says_what_it_needs():
    with pytest.raises(sy.InputError, match="cost_fp="):
        sy.evaluate(**BINARY, metrics=["cost"])


def test_the_command_takes_keys_with_a_decimal_point(command, tmp_path):
    pl.DataFrame({"y": ILL, "s": SCORE}).write_csv(tmp_path / "scores.csv")
    flags = ["--truth", "y", "--score", "s", "--metrics", "f0.5,f2", "--require", "partial_auc_0.1>=0.55"]
    report = command("report", tmp_path / "scores.csv", *flags, "--json").json
    assert list(report["models"]["s"]["metrics"]) == ["f0.5", "f2"]
    assert report["checks"][0]["passed"]
