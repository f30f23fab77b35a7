"""Users' metrics, and built-in ones that are gathered on request, in batches and on engines."""

import pickle

import numpy as np
import polars as pl
import pytest

import steelyard as sy


def in_batches(table, metrics, **job):
    parts = np.array_split(np.arange(len(table)), 7)
    return sum(sy.summarize(data=table.iloc[rows], metrics=metrics, **job) for rows in parts)


def reloaded(summary, folder):
    summary.save(folder / "saved")
    return sy.Summary.load(folder / "saved")


@pytest.fixture(params=["batches", "saved", "streamed", "threads"])
def report_of(request, table, tmp_path):
    def report(metrics, **job):
        if request.param == "streamed":
            return sy.evaluate(data=pl.from_pandas(table).lazy(), memory="40kB", metrics=metrics, **job)
        if request.param == "threads":
            frame = pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=3)
            return sy.evaluate(data=frame, metrics=metrics, **job)
        total = in_batches(table, metrics, **job)
        return (reloaded(total, tmp_path) if request.param == "saved" else total).report()

    return report


def test_a_mean_equal_to_a_built_in_loss_has_its_value_and_slices(report_of, table, twin, assert_twins):
    own, key, job = twin
    assert_twins(report_of([own], **job), own.key, sy.evaluate(data=table, **job), key)


@pytest.mark.parametrize("key", ["wape", "smape", "rmsle", "top_2_accuracy"])
def test_metrics_on_request(report_of, assert_same, table, key):
    job = {"truth": "price", "pred": "age", "by": "region"}
    if key == "top_2_accuracy":
        job = {"truth": "animal", "proba": ["p_cat", "p_dog", "p_owl"], "by": "region"}
    assert_same(report_of([key], **job), sy.evaluate(data=table, metrics=[key], **job))


def test_a_summary_without_named_metrics_keeps_the_built_in_ones(assert_same, table, tmp_path):
    job = {"truth": "price", "pred": "estimate"}
    total = reloaded(in_batches(table[:2000], None, **job), tmp_path) + in_batches(table[2000:], None, **job)
    total = pickle.loads(pickle.dumps(total))
    assert_same(total.report(metrics="wape"), sy.evaluate(data=table, metrics="wape", **job))


def test_a_mean_of_scores_is_exact_with_bins(table, twin, assert_twins):
    own, key, job = twin
    if "pred" in job:
        job = {"truth": "y", "score": "fine", "by": "region"}
        own, key = sy.MeanMetric("mine", np.equal, higher_is_better=True), "accuracy"
    expected = sy.evaluate(data=table, **job)
    assert_twins(sy.evaluate(data=table, bins=16, metrics=[own], **job), own.key, expected, key)
    assert_twins(in_batches(table, [own], bins=16, **job).report(), own.key, expected, key)


def test_a_saved_mean_keeps_its_direction_and_its_gate(table, tmp_path):
    late = sy.MeanMetric("late", lambda truth, pred: np.maximum(truth - pred, 0), higher_is_better=False)
    job = {"truth": "price", "pred": "estimate"}
    total = reloaded(in_batches(table[:2000], [late], **job), tmp_path)
    assert not total.report().result.own_metrics["late"].higher_is_better
    total += in_batches(table[2000:], [late], **job)
    assert total.report(metrics="late")["late"].value == pytest.approx(
        (table.price - table.estimate).clip(0).mean()
    )
    assert total.report(metrics="rmse", require="late<=9").passed
    assert not total.report(require="late<=1").passed


def test_a_count_metric(table, tmp_path):
    hits = sy.CountMetric("hits", lambda tp, fp, fn, tn: tp / (tp + fn))
    job = {"truth": "y", "score": "fine", "by": "region"}
    expected = pytest.approx(sy.evaluate(data=table, **job)["recall"].value)
    total = in_batches(table, [hits], **job)
    assert total.report()["hits"].value == expected
    for options in ({"memory": "40kB"}, {"bins": 16}):
        frame = pl.from_pandas(table).lazy()
        assert sy.evaluate(data=frame, metrics=[hits], **options, **job)["hits"].value == expected
    with pytest.raises(sy.InputError, match="function of the metric 'hits'"):
        reloaded(total, tmp_path).report()
    assert reloaded(total, tmp_path).report(metrics=[hits])["hits"].value == expected


def test_a_function_of_all_the_rows_is_refused_by_name(report_of):
    with pytest.raises(sy.InputError, match="'rho' needs all the rows"):
        report_of([sy.FunctionMetric("rho", lambda truth, pred: 0.5)], truth="price", pred="estimate")


@pytest.mark.parametrize("job", [{"truth": "price", "pred": "estimate"}, {"truth": "y", "score": "fine"}])
def test_a_function_that_raises_is_named(report_of, job):
    reads = "pred" if "pred" in job else "score"
    with pytest.raises(sy.InputError, match="'broken' raised ZeroDivisionError"):
        report_of([sy.MeanMetric("broken", lambda *_: 1 / 0, higher_is_better=True, reads=reads)], **job)


def test_a_function_of_classes_is_not_failed_for_floats():
    cost = sy.MeanMetric("price", lambda truth, pred: np.eye(3)[truth, pred], higher_is_better=True)
    assert sy.summarize([0, 1, 2, 2], pred=[0, 1, 2, 0], metrics=[cost]).report()["price"].value == 0.75


def test_what_the_batches_did_not_gather_is_refused():
    late = sy.MeanMetric("late", np.subtract, higher_is_better=False)
    rows = {"truth": [1.5, 2, 3], "pred": [1, 2, 4]}
    with pytest.raises(sy.InputError, match="'late' was not gathered"):
        sy.summarize(**rows).report(metrics=[late])
    with pytest.raises(sy.InputError, match="'wape' was not gathered"):
        sy.summarize(**rows, metrics=[late]).report(metrics="wape")
    with pytest.raises(sy.InputError, match="do not belong together: `metrics=`"):
        sy.summarize(**rows) + sy.summarize(**rows, metrics=[late])
