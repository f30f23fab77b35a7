"""Faults that other evaluation tools have had, through `evaluate`."""

import math
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import steelyard as sy


def regression(truth, pred):
    return sy.evaluate(truth, pred=pred, task="regression")


def finding(report, code):
    return next(finding for finding in report.findings if finding.code == code)


def test_integers_do_not_wrap():
    report = regression(np.uint8([3, 10, 200]), np.uint8([5, 40, 199]))
    assert (report["max_error"].value, report["median_absolute_error"].value) == (30, 2)


def test_narrow_floats_do_not_overflow():
    report = regression(np.float16([0, 600]), np.float16([300, 300]))
    assert (report["mse"].value, report["r2"].value) == (90000, 0)


def test_a_constant_target_has_no_r2():
    report = regression([0.1] * 3, [0.2] * 3)
    assert math.isnan(report["r2"].value)
    assert finding(report, "undefined-metric").details == {"metrics": ["r2"], "reason": "constant-truth"}


@pytest.mark.parametrize("container", [lambda labels: pd.Series(labels, dtype="Int64"), list, np.uint64])
def test_large_labels_stay_apart(container):
    labels = [2**53, 2**53 + 1]
    assert sy.evaluate(container(labels), pred=container(labels[::-1]))["accuracy"].value == 0


@pytest.mark.parametrize(
    "names",
    [("pear", "fig"), ("prob_pear", "prob_fig"), ("Pear-confidence", "FIG-confidence"), ("p(pear)", "fig")],
)
def test_probability_columns_are_matched_by_name(names):
    frame = pd.DataFrame(dict(zip(names, [[0.9, 0.2], [0.1, 0.8]], strict=True)))
    assert sy.evaluate(["pear", "fig"], proba=frame)["log_loss"].value == pytest.approx(0.164252, abs=1e-6)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["spam", "not spam"], ["prob_spam", "prob_not_spam"]),
        ([1, -1], ["p_1", "p_-1"]),
        ([10, 1], ["class10", "class1"]),
        ([1, 0], [1, 0]),
        (["猫", "熊猫"], ["猫概率", "熊猫概率"]),
        (["p", "a"], ["p_p", "p_a"]),
    ],
)
def test_a_label_inside_another_is_not_confused_with_it(labels, names):
    frame = pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], columns=names)
    assert sy.evaluate(labels, proba=frame)["accuracy"].value == 1


def test_a_named_column_may_be_of_a_class_that_no_row_has():
    frame = pd.DataFrame({"p_fox": [0.1, 0.1], "p_cat": [0.8, 0.1], "p_dog": [0.1, 0.8]})
    report = sy.evaluate(["cat", "dog"], proba=frame)
    assert (report.result.labels, report["accuracy"].value) == (["cat", "dog", "fox"], 1)


@pytest.mark.parametrize("gap", [math.nan, None, pd.NA])
def test_a_missing_label_is_named(gap):
    with pytest.raises(sy.InputError, match=r"truth has 1 missing value, at position 2"):
        sy.evaluate(["a", "b", gap], pred=["a", "b", gap])


def test_one_class_keeps_a_square_matrix():
    report = sy.evaluate([1, 1, 1], score=[0.2, 0.6, 0.9])
    assert math.isnan(report["roc_auc"].value)
    assert "roc_auc" in finding(report, "undefined-metric").details["metrics"]
    assert report.result.models["model"].confusion.counts == [[0, 0], [1, 2]]


def test_labels_given_as_scores():
    report = sy.evaluate([0, 0, 1, 1], score=[0, 1, 1, 1])
    assert report["roc_auc"].value == 0.75
    assert finding(report, "labels-as-scores").message


def test_the_positive_class_is_never_guessed():
    truth, score = ["fraud", "fraud", "ok", "ok"], [0.9, 0.4, 0.5, 0.1]
    with pytest.raises(sy.InputError, match="positive="):
        sy.evaluate(truth, score=score)
    assert sy.evaluate(truth, score=score, positive="fraud")["roc_auc"].value == 0.75


def test_a_reversed_score_is_never_flipped():
    assert sy.evaluate([1, 1, 0, 0], score=[0.1, 0.6, 0.5, 0.9])["roc_auc"].value == 0.25


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]])
def test_ties(order):
    report = sy.evaluate(np.array([0, 1, 0, 1])[order], score=np.array([0.2, 0.5, 0.5, 0.8])[order])
    assert (report["roc_auc"].value, report["average_precision"].value) == pytest.approx((7 / 8, 5 / 6))


def test_a_constant_score():
    assert sy.evaluate([1] + [0] * 9, score=[0.3] * 10)["average_precision"].value == pytest.approx(0.1)


def test_logits_have_no_threshold_and_no_log_loss():
    model = sy.evaluate([0, 1, 0, 1], score=[0.8, 0.9, -3, 1.2]).result.models["model"]
    assert (set(model.metrics), model.threshold) == ({"roc_auc", "average_precision", "ks"}, None)


def test_a_negative_weight():
    with pytest.raises(sy.InputError, match="negative value, at position 2"):
        sy.evaluate([0, 1, 1], pred=[0, 1, 0], weight=[1, 2, -1])


def test_a_class_absent_from_a_slice():
    report = sy.evaluate(list("ababc"), pred=list("ababa"), by=list("xxyyy"))
    model = report.result.slices["slice"]["x"].models["model"]
    assert (model.metrics["f1_macro"].value, model.averaged) == (1, ["a", "b"])


@pytest.mark.parametrize("ids", [list("abc"), [0, 1, 2]])
def test_the_same_ids_in_another_order(ids):
    with pytest.raises(sy.InputError, match=r"by id.*by position"):
        sy.evaluate(pd.Series([1, 0, 0], ids), pred=pd.Series([0, 0, 1], ids[::-1]))


def test_unrelated_indexes_go_by_position():
    assert sy.evaluate(pd.Series([1, 0, 0], [7, 3, 9]), pred=pd.Series([1, 0, 0]))["accuracy"].value == 1


def test_a_column_against_a_vector():
    assert regression([1, 2, 4], [[1], [2], [5]])["mse"].value == pytest.approx(1 / 3)


def test_a_zero_target_has_no_mape():
    report = regression([0, 10], [1, 11])
    assert math.isnan(report["mape"].value)
    assert finding(report, "undefined-metric").details["count"] == 1


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_certain_and_wrong(dtype):
    report = sy.evaluate([1, 0], score=np.zeros(2, dtype))
    assert report["log_loss"].value == pytest.approx(18.021827, abs=1e-6)
    assert finding(report, "clipped-probabilities").details == {"count": 1}


def test_a_perfect_ranking_is_still_uncertain():
    auc = sy.evaluate([0, 0, 0, 1, 1, 1], score=[0.1, 0.2, 0.3, 0.7, 0.8, 0.9])["roc_auc"]
    assert auc.value == 1
    assert auc.low < 0.7


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("threshold", [0.5, 0.7, 0.3])
def test_a_score_on_the_threshold_is_flagged(dtype, threshold):
    report = sy.evaluate([0, 1, 1], score=np.array([0.2, threshold, 0.8], dtype), threshold=threshold)
    curve = report.result.models["model"].curves.score
    assert report["recall"].value == 1
    assert curve.tp[curve.thresholds.index(threshold)] == 2


@pytest.mark.parametrize("scale", [1, 0.1, 1e7])
def test_rounding_in_weights_gives_no_value_to_an_undefined_metric(scale):
    report = sy.evaluate([2, 0, 2, 1], pred=[2, 2, 2, 2], weight=scale * np.array([1, 70, 70, 0.3]))
    assert math.isnan(report["mcc"].value)


def test_a_vanishing_weight_keeps_its_interval():
    recall = sy.evaluate([0, 0, 1], pred=[0, 1, 1], weight=[1, 1, 1e-200])["recall"]
    assert 0 < recall.low < recall.value == 1


@pytest.mark.parametrize("names", [("left", "stayed"), ("p_left", "p_stayed"), ("p1", "p0")])
def test_probability_columns_may_bear_the_display_names(names):
    frame = pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], columns=names)
    assert sy.evaluate([1, 0], proba=frame, labels={0: "stayed", 1: "left"})["roc_auc"].value == 1


def test_the_ways_people_name_columns():
    frame = pd.DataFrame({"y": [0, 1] * 4, "a": [0.2, 0.7] * 4, "b": [0.6, 0.4] * 4, "g": list("xxxxyyyy")})
    assert list(sy.evaluate("y", score=frame.columns[1:3], data=frame).result.models) == ["a", "b"]
    for by in (frame[["g", "b"]], [frame.g, frame.b]):
        assert list(sy.evaluate("y", score="a", by=by, data=frame).result.slices) == ["g", "b"]
    assert list(sy.evaluate("y", score="a", by=list(frame.g), data=frame).result.slices["slice"]) == [
        "x",
        "y",
    ]
    assert sy.evaluate(frame.y, score={1: frame.a, 2: frame.b}, threshold={2: 0.3})[2, "recall"].value == 1


def test_everything_named_precision_is_restated_for_the_prevalence():
    result = sy.from_counts(tp=90, fp=20, fn=10, tn=180, prevalence=0.01).result
    model = result.models["model"]
    assert model.metrics["precision"].value == pytest.approx(0.009 / (0.009 + 0.099))
    assert (model.classes["1"].precision, model.classes["0"].precision) == (
        model.metrics["precision"],
        model.metrics["npv"],
    )
    assert result.baseline.metrics["npv"] == 0.99


def test_models_with_no_metric_in_common_are_told_to_set_a_threshold():
    models = dict(score={"svm": [-2, 1, 0.3, 2], "rule": None}, pred={"svm": None, "rule": [0, 1, 1, 1]})
    with pytest.raises(sy.InputError, match=r"no metric in common.*'svm'.*`threshold=`"):
        sy.evaluate([0, 1, 0, 1], **models)
    assert sy.evaluate([0, 1, 0, 1], threshold={"svm": 0.5}, **models)["svm", "f1"].value == 1


def test_slicings_of_one_name_do_not_replace_each_other():
    age = pd.Series([20, 40, 70, 80], name="age")
    with pytest.raises(sy.InputError, match="share a name"):
        sy.evaluate([0, 1, 0, 1], pred=[0, 1, 1, 1], by=[age > 30, age > 60])


def test_an_empty_batch_of_probabilities_adds_nothing():
    frame = pd.DataFrame({"y": list("abc"), "a": [0.8, 0.1, 0.5], "b": [0.1, 0.8, 0.1], "c": [0.1, 0.1, 0.4]})
    empty, full = (sy.summarize("y", proba=list("abc"), data=part) for part in (frame[:0], frame))
    assert (empty + full).report().to_dict() == full.report().to_dict()
    with pytest.raises(sy.InputError, match="no rows"):
        sy.evaluate("y", proba=list("abc"), data=frame[:0])


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize(
    "container", [np.asarray, pd.Series, pl.Series, list, lambda at: list(pd.Series(at))]
)
def test_moments_are_named_alike_from_every_library(container, unit):
    moments = np.array(["2024-01-01", "2024-01-01T10:00", "2024-01-02"], f"datetime64[{unit}]")
    slices = sy.evaluate([0, 1, 1], pred=[0, 1, 0], by={"day": container(moments)}).result.slices["day"]
    assert list(slices) == ["2024-01-01", "2024-01-01 10:00:00", "2024-01-02"]


def test_dask_columns_point_to_data_and_lend_no_task_names():
    dd, da = pytest.importorskip("dask.dataframe"), pytest.importorskip("dask.array")
    frame = dd.from_pandas(pd.DataFrame({"y": [0, 1, 1], "p": [0, 1, 0]}), npartitions=2)
    with pytest.raises(sy.InputError, match=r"Dask.*`data=`"):
        sy.evaluate(frame["y"], pred=frame["p"])
    result = sy.evaluate(da.from_array(np.array([0, 1, 1])), pred=da.from_array(np.array([0, 1, 0]))).result
    assert (result.truth, list(result.models)) == (None, ["model"])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [50, 50_000])
@pytest.mark.parametrize("goal", [sy.Goal(maximize="f1"), sy.Goal(max_fpr=0.2), sy.Goal(budget=7)])
def test_the_printed_threshold_is_short_and_flags_the_same_rows(goal, rows, dtype):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, rows)
    score = rng.normal(truth).astype(dtype)
    tuned = sy.evaluate(truth, score=score, threshold=goal)
    printed = re.search(r"score >= (-?[\d.]*\d)", tuned.verdict)[1]
    typed = sy.evaluate(truth, score=score, threshold=float(printed))
    assert len(printed) <= 10
    assert typed.result.models["model"].confusion == tuned.result.models["model"].confusion


@pytest.mark.parametrize("last", [1, 2.5, True])
def test_a_long_list_is_read_to_its_end(last):
    values = [*range(300_000), last]
    report = regression(values, np.array(values, float) + 1)
    assert (report["mae"].value, report["max_error"].value) == (1, 1)
