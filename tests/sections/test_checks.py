"""A gate passes only on what the rows can show."""

import numpy as np
import pytest
from scipy.special import expit

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")

TRUTH = np.repeat([0, 1], 1000)
SCORE = expit(4 * (TRUTH - 0.5) + np.random.default_rng(0).normal(size=2000))


def doubts(report):
    return [(check.passed, check.doubt) for check in report.result.checks]


@pytest.mark.parametrize("batched", [False, True])
def test_a_class_that_was_mostly_dropped_fails_the_gate_unless_a_rule_allows_it(batched):
    score = np.where(np.arange(2000) >= 1100, np.nan, SCORE)

    def report(*require):
        if batched:
            return sy.summarize(TRUTH, score=score, missing="drop").report(require=require)
        return sy.evaluate(TRUTH, score=score, missing="drop", require=require)

    failed = report("recall>=0.8")
    assert [(check.metric, check.passed) for check in failed.result.checks] == [
        ("recall", True),
        ("dropped", False),
    ]
    assert failed.result.checks[1].bound == 0.9
    (finding,) = (found for found in failed.result.findings if found.code == "rows-dropped")
    assert (finding.details["label"], finding.details["share"]) == (1, 0.9)
    assert report("recall>=0.8", "dropped<=0.95").passed
    assert not report("recall>=0.8", "dropped<=50%").passed


@pytest.mark.parametrize(("missing", "passed"), [(0, True), (100, True), (101, False)])
def test_a_regression_may_lose_a_twentieth_of_its_rows(missing, passed):
    pred = np.where(np.arange(2000) < missing, np.nan, SCORE + 0.1)
    assert sy.evaluate(SCORE, pred=pred, missing="drop", require="mae<=1").passed == passed


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(("dropped_weight", "passed"), [(1.0, True), (np.nan, True), (50.0, False)])
def test_dropped_rows_count_by_their_weight(regression, dropped_weight, passed, tmp_path):
    gap = np.arange(2000) % 100 == 0
    weight = np.where(gap, dropped_weight, np.random.default_rng(0).lognormal(size=2000))
    truth, output, rule = (SCORE + 0.1, "pred", "mae<=1") if regression else (TRUTH, "score", "recall>=0.5")
    columns = {"truth": truth, output: np.where(gap, np.nan, SCORE), "weight": weight}
    thirds = [{key: column[at::3] for key, column in columns.items()} for at in range(3)]
    sum(sy.summarize(**part, missing="drop") for part in thirds).save(tmp_path / "all.summary")
    assert sy.evaluate(**columns, missing="drop", require=rule).passed == passed
    assert sy.Summary.load(tmp_path / "all.summary").report(require=rule).passed == passed


def test_a_class_that_was_dropped_whole_counts():
    truth, pred = ["a", "b"] * 500 + ["c"] * 5, ["a", "b"] * 500 + [None] * 5
    assert sy.evaluate(truth, pred=pred, missing="drop", require="accuracy>=0.9").result.checks[-1].bound == 1


@pytest.mark.parametrize(
    ("label", "options", "key"),
    [
        (1, {}, "balanced_accuracy"),
        (0, {}, "balanced_accuracy"),
        (1, {}, "precision"),
        (1, {}, "f1"),
        ("a", {}, "f1_macro"),
        ("a", {}, "f1_weighted"),
        ("a", {"labels": ["a", "b", "c"]}, "precision_macro"),
    ],
)
def test_one_class_in_the_truth_fails_what_needs_two(label, options, key):
    assert not sy.evaluate([label] * 500, pred=[label] * 500, require=f"{key}>=0.95", **options).passed


@pytest.mark.parametrize("key", ["balanced_accuracy", "f1_macro", "precision_macro", "roc_auc_ovr"])
def test_an_average_that_lacks_a_known_class_allows_for_it(key):
    truth = np.arange(3000) % 3
    assert sy.evaluate(truth, proba=np.eye(3)[truth], require=f"{key}>=0.9").passed
    lacking = sy.evaluate(truth, proba=np.eye(4)[truth], labels=[0, 1, 2, 3], require=f"{key}>=0.9")
    assert not lacking.passed
    assert 0.7 < lacking.result.checks[0].bound < 0.75


@pytest.mark.parametrize(
    ("rows", "rule"), [(1, "mae<=1"), (2, "r2>=0.9"), (9, "rmse<=1"), (3, "mape<=1"), (58, "max_error<=1")]
)
def test_too_few_rows_bound_nothing(rows, rule):
    def report(rows):
        truth = 10.5 * np.arange(1, rows + 1)
        return sy.evaluate(truth, pred=truth + 0.01, task="regression", require=rule)

    assert doubts(report(rows)) == [(False, "few-rows")]
    assert "too few to bound" in str(report(rows))
    assert doubts(report(59)) == [(True, None)]


def test_ks_of_a_reversed_score_fails():
    assert sy.evaluate(TRUTH, score=SCORE, require="ks>=0.5").passed
    assert doubts(sy.evaluate(TRUTH, score=1 - SCORE, require="ks>=0.5")) == [(False, "reversed")]


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_the_error_of_binning_is_inside_every_interval(side, prevalence):
    rng = np.random.default_rng(0)
    truth, crowded = np.tile(TRUTH, 4), rng.random(8000) < 0.6
    # Inside one bin the classes are wholly apart, one way or the other.
    score = np.where(crowded, 0.3 + 1e-9 * (side * truth + rng.random(8000)), np.tile(SCORE, 4))
    options = dict(score=score, by={"half": np.tile(["a", "b"], 4000)}, prevalence=prevalence)
    exact, binned = (sy.evaluate(truth, bins=bins, **options).result for bins in (None, 100))
    for found, wanted in ((binned, exact), (binned.slices["half"]["a"], exact.slices["half"]["a"])):
        found, wanted = found.models["model"], wanted.models["model"]
        assert abs(found.metrics["roc_auc"].value - wanted.metrics["roc_auc"].value) > 0.1
        for key, estimate in (found.metrics | found.diagnostics).items():
            assert estimate.low <= (wanted.metrics | wanted.diagnostics)[key].value <= estimate.high, key
    target = exact.models["model"].metrics["roc_auc"].value
    assert not sy.evaluate(truth, bins=100, require=f"roc_auc>={target}", **options).passed


def test_the_error_of_binning_is_inside_the_interval_of_many_classes():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 3000)
    proba = np.where(
        rng.random((3000, 1)) < 0.7, 0.3 - 1e-9 * np.eye(3)[truth], np.eye(3)[truth] + rng.random((3000, 3))
    )
    proba /= proba.sum(axis=1, keepdims=True)
    exact, binned = (sy.evaluate(truth, proba=proba, bins=bins) for bins in (None, 50))
    for key in ("roc_auc_ovr", "roc_auc_ovo"):
        assert binned[key].low < exact[key].value < binned[key].value - 0.1


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_in_the_truth_fails_a_users_metric_that_needs_two(label):
    def judged(metric):
        truth, pred = [label] * 300, [label] * 297 + [1 - label] * 3
        return doubts(sy.evaluate(truth, pred=pred, metrics=[metric], require="mine>=0.9", replicates=100))

    def predictive_value(tp, fp, fn, tn):
        return tp / (tp + fp) if label else tn / (tn + fn)

    def share_found(tp, fp, fn, tn):
        return tp / (tp + fn) if label else tn / (tn + fp)

    def jaccard(truth, pred):
        return np.mean((truth == pred)[(truth == label) | (pred == label)])

    of_rows = sy.FunctionMetric("mine", jaccard)
    assert judged(of_rows) == judged(sy.CountMetric("mine", predictive_value)) == [(False, "one-class")]
    assert judged(sy.CountMetric("mine", share_found)) == [(True, None)]


def test_a_class_that_the_interval_allows_for_is_not_discounted_again():
    def report(strangers, **options):
        # Ten classes seen once tell the interval that dozens more are unseen.
        truth = np.r_[np.arange(3000) % 30, 30:40]
        pred = np.r_[100 : 100 + strangers, truth[strangers:]]
        return sy.evaluate(truth, pred=pred, task="multiclass", **options)

    (check,) = report(5, require="balanced_accuracy>=0.1").result.checks
    assert (check.bound, check.doubt) == (pytest.approx(report(5, level=0.9)["balanced_accuracy"].low), None)
    # More classes are known from the predictions than the interval expects.
    (check,) = report(360, require="balanced_accuracy>=0.1").result.checks
    assert check.doubt == "absent-classes"
    assert 0.07 < check.bound < 40 / 400
