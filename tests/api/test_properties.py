"""On any small input: scikit-learn's values, sound intervals, and a report that survives saving."""

import json
import math
import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import steelyard as sy
from steelyard.tasks.registry import METRICS

SCORES = st.sampled_from([0.0, 0.25, 0.5, 1.0]) | st.floats(0, 1)
WEIGHTS = st.sampled_from([1.0, 2.0]) | st.floats(0.01, 100)
QUANTITIES = st.sampled_from([0.0, 1.0]) | st.floats(-1e6, 1e6).map(lambda value: round(value, 6))
GOALS = [
    sy.Goal(maximize="f1"),
    sy.Goal(min_recall=0.8),
    sy.Goal(min_precision=0.5),
    sy.Goal(budget=0.3),
    sy.Goal(cost_fp=1, cost_fn=3),
]


@st.composite
def jobs(draw):
    rows = draw(st.integers(1, 25))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    task = draw(st.sampled_from(["binary", "multiclass", "regression"]))
    names = "ab"[: draw(st.integers(1, 2))]
    if task == "binary":
        job = dict(truth=column(st.integers(0, 1)), score={name: column(SCORES) for name in names})
        job |= draw(
            st.fixed_dictionaries(
                {}, optional=dict(threshold=st.sampled_from(GOALS), prevalence=st.just(0.1))
            )
        )
    elif task == "multiclass":
        job = dict(truth=column(st.integers(0, 2)), labels=[2, 0, 1])
        rows_of = st.sampled_from([[1, 0, 0], [0.2, 0.5, 0.3], [0.1, 0.1, 0.8], [0.4, 0.3, 0.3]])
        job["proba"] = {name: column(rows_of) for name in names}
    else:
        job = dict(truth=column(QUANTITIES), pred={name: column(QUANTITIES) for name in names})
    for option, values in dict(weight=WEIGHTS, by=st.sampled_from("xy"), frequency=st.integers(1, 3)).items():
        if draw(st.booleans()):
            job[option] = column(values)
    if rows > 3 and draw(st.booleans()):
        job["cluster"] = np.arange(rows) // 2
    return job | {"task": task}


def evaluated(job):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return sy.evaluate(**job)


@settings(max_examples=300)
@given(jobs())
def test_intervals_are_sound_and_what_is_undefined_is_explained(job):
    report = evaluated(job)
    assert sy.Report.from_dict(report.to_dict()).result.rows == report.result.rows
    for name, model in report.result.models.items():
        explained = {
            key
            for found in report.findings
            if found.model == name
            for key in found.details.get("metrics", [])
        }
        for key, estimate in model.metrics.items():
            if math.isnan(estimate.value):
                assert key in explained
            elif key != "max_error":
                assert (
                    METRICS[key].low <= estimate.low <= estimate.value <= estimate.high <= METRICS[key].high
                ), key
                assert estimate.low < estimate.high, key


@given(jobs())
def test_values_are_scikit_learns(job):
    report, truth = evaluated(job | {"prevalence": None}), np.array(job["truth"])
    weight = np.multiply(job.get("weight", np.ones(len(truth))), job.get("frequency", 1))
    if job["task"] == "regression":
        output = job["pred"]["a"]
        peers = {
            "mse": metrics.mean_squared_error,
            "mae": metrics.mean_absolute_error,
            "median_absolute_error": metrics.median_absolute_error,
        }
    elif job["task"] == "binary":
        output = job["score"]["a"]
        peers = {
            "roc_auc": metrics.roc_auc_score,
            "average_precision": metrics.average_precision_score,
            "log_loss": metrics.log_loss,
            "brier": metrics.brier_score_loss,
        }
    else:
        output = np.array(job["labels"])[np.argmax(job["proba"]["a"], axis=1)]
        peers = {
            "accuracy": metrics.accuracy_score,
            "mcc": metrics.matthews_corrcoef,
            "kappa": metrics.cohen_kappa_score,
        }
    for key, peer in peers.items():
        if len(set(truth)) > 1 and not math.isnan(value := report["a", key].value):
            assert value == pytest.approx(peer(truth, output, sample_weight=weight), rel=1e-9, abs=1e-9), key


@given(jobs(), st.sampled_from(["en", "zh"]))
def test_a_saved_report_reopens_whole(job, lang):
    report = evaluated(job | {"lang": lang})
    again = sy.Report.from_dict(json.loads(json.dumps(report.to_dict(), allow_nan=False)))
    assert again.to_dict() == report.to_dict()
    assert (str(again), again.to_markdown(), again.to_csv()) == (
        str(report),
        report.to_markdown(),
        report.to_csv(),
    )


def places(data):
    """Every (container, key) within nested JSON data, sampling long lists by their first item."""
    for key in data if isinstance(data, dict) else range(min(len(data), 1)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


JUNK = st.sampled_from(
    [None, "x", -1, 0, 1e308, 2**70, True, [], {}, [[]], [1], {"x": 1}, "roc_auc", "regression"]
)


@settings(max_examples=300)
@given(jobs(), st.data())
def test_a_damaged_report_opens_or_is_refused(job, data):
    saved = evaluated(job).to_dict()
    spots = list(places(saved))
    container, key = spots[data.draw(st.integers(0, 10**6)) % len(spots)]
    if data.draw(st.booleans()):
        del container[key]
    else:
        container[key] = data.draw(JUNK)
    with suppress(sy.InputError):
        report = sy.Report.from_dict(saved)
        assert str(report)
        assert report.in_language("zh").to_markdown()
        assert report.to_csv()
