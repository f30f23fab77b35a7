"""`MeanMetric`, `CountMetric` and `FunctionMetric` get all that a built-in metric gets."""

import json
import math
from dataclasses import astuple, dataclass

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import spearmanr, ttest_rel
from sklearn import metrics as skm

import steelyard as sy
from steelyard.families.means import MeanOverRows
from tests.fixtures.wording import details

ROWS = 400
RNG = np.random.default_rng(5)
AMOUNT = RNG.normal(10, 3, ROWS)
FORECASTS = {"a": AMOUNT + RNG.normal(0.5, 1, ROWS), "b": AMOUNT + RNG.normal(-0.5, 1, ROWS)}
ILL = (RNG.random(ROWS) < 0.3).astype(int)
SCORES = {name: expit(RNG.normal(gap * ILL - 1)) for name, gap in (("a", 2), ("b", 1.5))}
KIND = RNG.integers(0, 3, ROWS)
TABLES = {name: RNG.dirichlet([1, 1, 1], ROWS) * 0.7 + 0.3 * np.eye(3)[KIND] for name in "ab"}
REGION = RNG.choice(["north", "south", "west"], ROWS)
SAMPLINGS = {
    "plain": {},
    "weights": dict(weight=RNG.lognormal(0, 0.5, ROWS)),
    "frequencies": dict(frequency=RNG.integers(1, 4, ROWS)),
    "clusters": dict(cluster=np.arange(ROWS) // 5),
}
REGRESSION, BINARY = dict(truth=AMOUNT, pred=FORECASTS), dict(truth=ILL, score=SCORES)
MULTICLASS = dict(truth=KIND, proba=TABLES)


def loss(function, reads="pred"):
    return sy.MeanMetric("mine", function, higher_is_better=False, reads=reads)


def pair(report, key):
    (found,) = [test for test in report.comparisons if test.metric == key]
    return found.difference, found.low, found.high, found.p


def in_slices(report, key):
    slices = report.result.slices["slice"].values()
    return [model.metrics[key].value for part in slices for model in part.models.values()]


TWINS = {
    "mae": (REGRESSION, loss(lambda truth, pred: np.abs(truth - pred))),
    "mse": (REGRESSION, loss(lambda truth, pred: (truth - pred) ** 2)),
    "brier": (BINARY, loss(lambda truth, score: (truth - score) ** 2, "score")),
    "log_loss": (
        MULTICLASS,
        loss(lambda truth, table: -np.log(table[np.arange(len(truth)), truth]), "proba"),
    ),
    "lr_positive": (BINARY, sy.CountMetric("mine", lambda tp, fp, fn, tn: tp / (tp + fn) / (fp / (fp + tn)))),
    "f1_macro": (MULTICLASS, sy.CountMetric("mine", lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn))),
}


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize("key", TWINS)
def test_a_copy_of_a_built_in_metric_gets_its_value_test_and_slices(key, sampling):
    columns, mine = TWINS[key]
    report = sy.evaluate(**columns, **SAMPLINGS[sampling], by=REGION, metrics=[mine, key])
    assert report["a", "mine"].value == pytest.approx(report["a", key].value, rel=1e-12)
    assert pair(report, "mine") == pytest.approx(pair(report, key), rel=1e-6)
    assert in_slices(report, "mine") == pytest.approx(in_slices(report, key), rel=1e-12)
    if key not in ("brier", "log_loss"):  # These two know what a confident mistake would cost.
        assert astuple(report["a", "mine"])[:4] == pytest.approx(astuple(report["a", key])[:4], rel=1e-6)


def test_a_loss_is_tested_on_its_own_values():
    def pinball(truth, pred):
        return np.maximum(0.9 * (truth - pred), -0.1 * (truth - pred))

    report = sy.evaluate(**REGRESSION, metrics=[loss(pinball), "mse"])
    plain = ttest_rel(pinball(AMOUNT, FORECASTS["a"]), pinball(AMOUNT, FORECASTS["b"]))
    assert pair(report, "mine")[1:3] == pytest.approx(plain.confidence_interval(), rel=0.05)
    assert pair(report, "mine")[3] < 1e-9 < 0.05 < pair(report, "mse")[3]
    assert report.verdict.startswith("“a” clearly beats “b”.")
    assert "“a” beats “b” on mine" in details(report)


def test_labels_reach_a_function_as_given_and_at_the_threshold():
    cost = loss(lambda truth, pred: 5.0 * ((truth == "ill") & (pred == "well")) + (truth != pred))
    named = np.where(ILL, "ill", "well")
    report = sy.evaluate(named, score=SCORES["a"], positive="ill", threshold=0.3, metrics=cost)
    flagged = SCORES["a"] >= 0.3
    assert report["mine"].value == pytest.approx(np.mean(5 * ILL * ~flagged + (flagged != ILL)))


def test_prevalence_restates_a_users_metrics():
    error = loss(lambda truth, pred: truth != pred)
    ppv = sy.CountMetric("ppv2", lambda tp, fp, fn, tn: tp / (tp + fp))
    brier = sy.MeanMetric(
        "sq", lambda truth, score: (truth - score) ** 2, higher_is_better=False, reads="score"
    )
    report = sy.evaluate(ILL, score=SCORES["a"], prevalence=0.02, metrics=[error, ppv, brier])
    weight, flagged = np.where(ILL, 0.02 / ILL.mean(), 0.98 / (1 - ILL.mean())), SCORES["a"] >= 0.5
    assert report["mine"].value == pytest.approx(skm.zero_one_loss(ILL, flagged, sample_weight=weight))
    assert report["ppv2"].value == pytest.approx(skm.precision_score(ILL, flagged, sample_weight=weight))
    assert report["sq"].value == pytest.approx(skm.brier_score_loss(ILL, SCORES["a"], sample_weight=weight))


FORMULAS = {
    "power": lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5,
    "logarithms": lambda tp, fp, fn, tn: np.exp((np.log(tp / (tp + fn)) + np.log(tn / (tn + fp))) / 2),
    "math": lambda tp, fp, fn, tn: math.sqrt(max(tp / (tp + fn) * tn / (tn + fp), 0)),
}


@pytest.mark.parametrize("form", FORMULAS)
def test_a_count_formula_may_use_any_arithmetic(form):
    reports = [
        sy.evaluate(**BINARY, cluster=np.arange(ROWS) // 2, metrics=sy.CountMetric("gmean", FORMULAS[each]))
        for each in (form, "power")
    ]
    flagged = SCORES["a"] >= 0.5
    expected = math.sqrt(flagged[ILL == 1].mean() * (~flagged)[ILL == 0].mean())
    assert reports[0]["a", "gmean"].value == pytest.approx(expected)
    assert pair(reports[0], "gmean") == pytest.approx(pair(reports[1], "gmean"), rel=1e-6)


def test_a_total_is_the_rate_times_the_rows():
    right = sy.CountMetric("right", lambda tp, fp, fn, tn: tp + tn)
    report = sy.evaluate(**BINARY, metrics=[right, "accuracy"])
    assert np.array(astuple(report["a", "right"])[:3]) / ROWS == pytest.approx(
        astuple(report["a", "accuracy"])[:3], abs=0.01
    )
    assert np.array(pair(report, "right")[:3]) / ROWS == pytest.approx(
        pair(report, "accuracy")[:3], abs=0.005
    )


def test_an_empty_cell_leaves_a_count_formula_undefined():
    odds = sy.CountMetric("odds", lambda tp, fp, fn, tn: tp * tn / (fp * fn))
    report = sy.from_counts(tp=40, fp=0, fn=5, tn=90, metrics=odds, require="odds>=1")
    assert math.isnan(report["odds"].value)
    assert not report.passed
    assert any("odds is undefined" in finding.message.lower() for finding in report.findings)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_resampling_agrees_with_the_built_in_methods(sampling):
    def mae(truth, pred, sample_weight=None):
        return np.average(np.abs(truth - pred), weights=sample_weight)

    mine = sy.FunctionMetric("mine", mae, higher_is_better=False)
    report = sy.evaluate(
        **REGRESSION, **SAMPLINGS[sampling], metrics=[mine, "mae"], by=REGION, replicates=400
    )
    own = report["a", "mae"]
    assert astuple(report["a", "mine"])[:3] == pytest.approx(astuple(own)[:3], abs=0.7 * own.se)
    assert pair(report, "mine")[:3] == pytest.approx(pair(report, "mae")[:3], abs=0.7 * own.se)
    assert in_slices(report, "mine") == pytest.approx(in_slices(report, "mae"))


def test_resampling_does_not_depend_on_the_order_of_the_rows():
    rho = sy.FunctionMetric("rho", lambda truth, pred: spearmanr(truth, pred)[0])
    forward, backward = (
        sy.evaluate(
            AMOUNT[::way], pred={k: v[::way] for k, v in FORECASTS.items()}, metrics=rho, replicates=40
        )
        for way in (1, -1)
    )
    assert forward["a", "rho"].value == pytest.approx(spearmanr(AMOUNT, FORECASTS["a"])[0])
    assert pair(forward, "rho") == pytest.approx(pair(backward, "rho"))


def test_identical_models_do_not_differ_by_resampling():
    mine = sy.FunctionMetric("mine", lambda truth, pred: np.median(truth - pred))
    report = sy.evaluate(AMOUNT, pred=dict.fromkeys("ab", FORECASTS["a"]), metrics=mine, replicates=40)
    assert pair(report, "mine")[3] == 1


def test_a_slice_that_a_function_refuses_is_undefined():
    def auc(truth, score):
        if len(set(truth)) < 2:
            raise ValueError("one class")
        return np.mean(score[truth == 1, None] > score[truth == 0])

    by = np.where((ILL == 0) & (REGION == "west"), "only well", "mixed")
    mine = sy.FunctionMetric("mine", auc, reads="score")
    report = sy.evaluate(ILL, score=SCORES["a"], by=by, metrics=mine, replicates=40)
    assert np.isnan(in_slices(report, "mine")).tolist() == [False, True]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_saved_report_opens_without_the_function(tmp_path, lang):
    mine = sy.MeanMetric("$late_cost$ & co", lambda t, p: np.maximum(t - p, 0), higher_is_better=False)
    rules = [f"{mine.key}<=0.5"]
    report = sy.evaluate(**REGRESSION, by=REGION, metrics=[mine, "rmse"], require=rules, lang=lang)
    assert [check.passed for check in report.result.checks] == [True, False]
    report.save(tmp_path / "report.json")
    again = sy.Report.load(tmp_path / "report.json")
    assert json.loads(again.to_json()) == report.to_dict()
    assert again.in_language(lang).verdict == report.verdict
    assert mine.key in details(again, lang)
    assert mine.key in repr(again)
    assert "$late_cost$ &amp; co" in again.to_html()
    for kind in ("compare", "slices"):
        plt.close(again.plot(kind).figure)


def fails(*_):
    raise KeyError("amount")


@pytest.mark.parametrize(
    ("columns", "metric", "said"),
    [
        (REGRESSION, loss(fails), "raised KeyError"),
        (REGRESSION, loss(lambda truth, pred: np.mean(truth - pred)), "one number for each"),
        (REGRESSION, loss(lambda truth, pred: (truth - pred)[:, None]), "shape"),
        (REGRESSION, loss(lambda truth, pred: np.log(truth - pred)), "gave nan"),
        (REGRESSION, loss(lambda truth, pred: truth.astype(str)), "must return"),
        (REGRESSION, loss(np.subtract, "score"), "does not apply"),
        (BINARY, loss(lambda truth, score: score / truth, "score"), "gave inf"),
        (BINARY, sy.CountMetric("mine", fails), "raised KeyError"),
        (BINARY, sy.CountMetric("mine", lambda *cells: cells[0] * np.nan), "NaN"),
        (BINARY, sy.CountMetric("mine", lambda *cells: cells), "shape"),
        (BINARY, sy.CountMetric("mine", lambda tp: tp), "raised TypeError"),
        (REGRESSION, sy.CountMetric("mine", max), "does not apply"),
        (REGRESSION, sy.FunctionMetric("mine", fails), "raised KeyError"),
        (REGRESSION, sy.FunctionMetric("mine", np.subtract), "one number"),
        (REGRESSION, sy.FunctionMetric("mine", lambda *_: np.nan), "finite"),
        (REGRESSION | SAMPLINGS["weights"], sy.FunctionMetric("mine", lambda t, p: 1.0), "sample_weight"),
    ],
)
def test_a_faulty_function_gives_an_error_that_names_its_metric(columns, metric, said):
    with pytest.raises(sy.InputError, match=said) as raised:
        sy.evaluate(**columns, metrics=metric)
    assert "'mine'" in str(raised.value)


def test_a_function_cannot_change_the_rows():
    def in_place(truth, pred):
        pred -= truth
        return np.abs(pred)

    forecast = FORECASTS["a"].copy()
    report = sy.evaluate(AMOUNT, pred=forecast, metrics=[loss(in_place), "mae"])
    assert np.array_equal(forecast, FORECASTS["a"])
    assert report["mine"].value == pytest.approx(report["mae"].value)


@pytest.mark.parametrize(
    ("metrics", "said"),
    [
        ([sy.FunctionMetric("mae", max)], "built-in"),
        ([loss(np.subtract), loss(np.add)], "Two metrics"),
        ([np.subtract], "FunctionMetric"),
    ],
)
def test_names_must_tell_metrics_apart(metrics, said):
    with pytest.raises(sy.InputError, match=said):
        sy.evaluate(**REGRESSION, metrics=metrics)


@pytest.mark.parametrize("key", ["pinball", "wape", "coverage", "mean", "cost", "recall", "gini"])
def test_a_key_that_this_report_does_not_use_is_free(key):
    mine = sy.MeanMetric(key, lambda truth, pred: 3 * np.abs(truth - pred), higher_is_better=False)
    options = dict(pred=FORECASTS["a"], by=REGION, metrics=[mine, "mae"])
    whole = sy.evaluate(AMOUNT, **options, require=f"{key}<=9")
    assert whole.passed
    for report in (whole, sy.summarize(AMOUNT, **options).report(), sy.Report.from_dict(whole.to_dict())):
        assert report[key].value == pytest.approx(3 * report["mae"].value)
        assert "<svg" in report.to_html()


@pytest.mark.parametrize("key", ["gini", "recall", "roc_auc"])
def test_a_key_that_this_report_uses_is_refused(key):
    with pytest.raises(sy.InputError, match="built-in"):
        sy.evaluate(**BINARY, metrics=sy.CountMetric(key, lambda tp, fp, fn, tn: tp))


def test_a_metric_that_lacks_a_piece_fails_when_it_is_defined():
    @dataclass(eq=False)
    class Incomplete(MeanOverRows):
        def by_row(self, model):
            return model.rows.truth.__getitem__

    with pytest.raises(TypeError, match="interval"):
        Incomplete("pinball")
    with pytest.raises(TypeError, match="higher_is_better"):
        sy.MeanMetric("mine", np.subtract)


def profit(per_row):
    def of_counts(tp, fp, fn, tn):
        return (10 * tp - fp) / ((tp + fp + fn + tn) if per_row else 1)

    def of_rows(truth, pred):
        return np.sum(pred * (11 * truth - 1)) / (len(truth) if per_row else 1)

    return [sy.CountMetric("profit", of_counts), sy.FunctionMetric("profit", of_rows)]


@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize(
    "option",
    [{"time": "day", "period": "month"}, {"explore": ["size"]}, {"fairness": "size"}, {"by": "size"}],
)
def test_groups_are_not_compared_by_a_total(kind, option):
    # Three whole months and a few days of a fourth, in which a total falls though nothing has changed.
    days = np.datetime64("2020-01-01") + np.arange(ROWS) // 4
    data = {"y": ILL, "s": SCORES["a"], "day": days, "size": np.where(np.arange(ROWS) % 5, "big", "small")}

    def codes(per_row):
        metrics = [profit(per_row)[kind]]
        report = sy.evaluate("y", score="s", data=data, metrics=metrics, replicates=40, **option)
        return {found.code: found.message for found in report.findings}

    assert not codes(per_row=True).keys() & {"performance-drop", "left-out"}
    if "by" in option:
        assert "profit grows with the number of rows" in codes(per_row=False)["left-out"]
    else:
        with pytest.raises(sy.InputError, match=f"'profit' grows with .* `{next(iter(option))}=`"):
            codes(per_row=False)
