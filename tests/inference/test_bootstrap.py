import math
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sklearn_metrics

import steelyard as sy
from steelyard.api.bootstrap_schema import _KEYS
from steelyard.families.counts import FunctionOfCounts
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.bootstrap.multipliers import Multipliers, drawn_weights
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.estimate import Settings
from steelyard.tasks.registry import METRICS, tasks_with


def bootstrap(metric, columns, **options):
    others = dict(columns)
    truth = others.pop("truth")
    (models,) = (others.pop(role) for role in ("pred", "score", "proba") if role in others)
    return sy.bootstrap(metric, truth, models["a"], **others, **options)


def hit_rate(truth, pred, sample_weight=None):
    return np.average(truth == pred, weights=sample_weight)


def mean_error(truth, pred, sample_weight=None):
    return np.average(abs(truth - pred), weights=sample_weight)


def assert_same(found, expected):
    assert astuple(found)[:4] == pytest.approx(astuple(expected)[:4], rel=1e-6, nan_ok=True)


@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_every_metric_agrees_with_the_report(sample, columns_of, task, design):
    columns, rng = columns_of(task, 4000, models="a"), np.random.default_rng(1)
    if design == "weighted":
        columns["weight"] = rng.uniform(0.2, 3, 4000)
    if design == "clustered":
        columns |= {"cluster": np.arange(4000) // 2, "frequency": np.full(4000, 3)}
    keys = [key.replace("top_5", "top_2") for key in sample(**columns).keys]  # There are four classes.
    report = sy.evaluate(**columns, metrics=keys)
    for key in keys:
        found, expected = bootstrap(key, columns), report[key]
        assert found.value == pytest.approx(expected.value), key
        if key == "max_error":
            assert math.isnan(found.low)
        else:
            assert found.low < found.value < found.high
            assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.25), key


def test_each_replicate_is_the_metric_with_its_multipliers_as_weights(sample, columns_of, task, monkeypatch):
    rng = np.random.default_rng(0)
    columns, weight = columns_of(task, 200, models="a"), rng.uniform(0.5, 2, 200)
    whole = sample(**columns, weight=weight)
    units = Units(np.arange(200) // 2, np.full(100, 2.0), None)
    resampler = Resampler(whole.model(), units, Multipliers.of(units.repeats, 7), weight, 300)
    drawn = drawn_weights(resampler.multipliers.take(units.codes), weight, 295, 5)
    statistics_by_model = [sample(**columns, weight=weights).statistics_by_model["a"] for weights in drawn]
    for key in whole.keys:
        metric = METRICS[key]
        if not isinstance(metric, FunctionOfCounts) and key != "max_error":
            monkeypatch.setattr(metric, "percentile_interval", lambda _, __, draw, *___: draw(resampler))
            found = metric.bootstrap(whole.model(), Settings())
            assert found[295:] == pytest.approx([metric.value(each) for each in statistics_by_model]), key


@pytest.mark.parametrize("repeats", [1.0, 5.0, 1e9])
def test_multipliers_have_the_mean_and_variance_of_resampled_counts(repeats):
    drawn = drawn_weights(Multipliers.of(np.full(2000, repeats), 0), np.full(2000, repeats), 0, 256)
    assert drawn.mean() == pytest.approx(repeats, rel=0.01)
    assert drawn.var() == pytest.approx(repeats, rel=0.02)
    assert drawn.sum(axis=1).var() == pytest.approx(2000 * repeats, rel=0.25)


@pytest.mark.parametrize("clustered", [False, True])
def test_order_names_scale_and_expansion_change_nothing(sample, columns_of, taken, task, clustered):
    rng = np.random.default_rng(2)
    columns = columns_of(task, 150, models="a") | {"weight": rng.choice([0.5, 1, 3], 150)}
    if clustered:
        columns["cluster"] = rng.integers(0, 40, 150)
    frequency = rng.integers(0, 4, 150)
    expanded = taken(columns, rng.permutation(np.repeat(np.arange(150), frequency)))
    expanded["weight"] = expanded["weight"] * 7
    if clustered:
        expanded["cluster"] = [f"c{100 - code}" for code in expanded["cluster"]]
    for metric in [*sample(**columns).keys, *[mean_error] * (task != "multiclass")]:
        assert_same(bootstrap(metric, columns, frequency=frequency), bootstrap(metric, expanded))


def test_a_function_gets_text_labels_in_any_order():
    rng = np.random.default_rng(0)
    truth, pred = rng.choice(["猫", "狗", "鸟"], (2, 90))
    found = sy.bootstrap(lambda truth, pred: np.mean((truth == "猫") & (pred != "狗")), truth, pred)
    assert found.value == np.mean((truth == "猫") & (pred != "狗"))
    assert sy.bootstrap(hit_rate, truth, pred) == sy.bootstrap(
        hit_rate, list(truth[::-1]), pd.Series(pred[::-1])
    )


def test_a_function_against_scipy(columns_of):
    columns = columns_of("regression", 300)
    pair = columns["truth"], columns["pred"]["a"]
    expected = stats.bootstrap(pair, mean_error, paired=True, n_resamples=4000, random_state=0)
    found = sy.bootstrap(mean_error, *pair, replicates=4000)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval, abs=0.25 * found.se)
    assert found.se == pytest.approx(expected.standard_error, rel=0.05)


def test_a_function_resamples_whole_clusters(columns_of, taken):
    columns = columns_of("regression", 200)
    copies = taken(columns | {"cluster": np.arange(200)}, np.tile(np.arange(200), 9))
    assert bootstrap(mean_error, copies).se == pytest.approx(bootstrap(mean_error, columns).se, rel=0.1)


@pytest.mark.parametrize(("name", "key"), _KEYS.items())
def test_our_functions_take_the_fast_path(columns_of, name, key):
    columns = columns_of(tasks_with(key)[0], 100)
    truth, given = columns["truth"], columns.get("score", columns.get("pred"))["a"]
    given = (
        (given >= 0.5).astype(int) if isinstance(METRICS[key], FunctionOfCounts) else np.maximum(given, 0.01)
    )
    found = sy.bootstrap(getattr(sy.metrics, name), truth, given)
    assert_same(found, sy.bootstrap(key, truth, given))
    assert found.value == pytest.approx(getattr(sklearn_metrics, name)(truth, given))


def test_several_outputs_go_to_the_function():
    truth, pred = np.random.default_rng(0).normal(size=(2, 50, 3))
    found = sy.bootstrap(sy.metrics.r2_score, truth, pred, replicates=50)
    assert found.low < found.value == pytest.approx(sklearn_metrics.r2_score(truth, pred))


def test_flawless_samples_have_an_interval(sample):
    truth = np.arange(30) % 2
    for columns in (
        {"truth": truth, "score": {"a": truth * 1.0}},
        {"truth": truth + 0.5, "pred": {"a": truth + 0.5}},
    ):
        for key in set(sample(**columns).keys) - {"max_error", "lr_positive"}:
            found = bootstrap(key, columns)
            assert found.high - found.low > 0.001, key
            assert METRICS[key].low <= found.low <= found.value <= found.high <= METRICS[key].high
    found = sy.bootstrap(hit_rate, truth, truth)
    assert 0.75 < found.low < 0.92
    assert found.high == 1
    assert math.isnan(sy.bootstrap(lambda truth, pred: 3, truth, truth).low)


def test_undefined_and_tiny_inputs():
    assert math.isnan(sy.bootstrap("roc_auc", [1, 1, 1], [0.2, 0.6, 0.9]).value)
    assert sy.bootstrap("specificity", [0, 0, 0], [0, 0, 0]).low < 0.6
    assert sy.bootstrap("mae", [1.0], [3.0]).high > 2
    assert sy.bootstrap("accuracy", np.arange(50), np.arange(50) // 2 * 2).value == 0.5
    assert sy.bootstrap("recall", ["a", "b", "a"], [3.0, -1, 1], positive="a", threshold=2).value == 0.5
    assert sy.bootstrap(hit_rate, [1, None, 0], [1, 1, 1], missing="drop").value == 0.5


def test_a_function_that_is_mostly_undefined_has_no_interval():
    def needs_every_row(truth, pred):
        return 1 / (len(set(truth)) == 8)

    found = sy.bootstrap(needs_every_row, np.arange(8), np.arange(8))
    assert (found.value, found.method) == (1, "none")


def test_the_seed_decides_the_draws(columns_of):
    columns = columns_of("binary", 3000)
    for metric in ("roc_auc", "f1", mean_error):
        first, again, other = (bootstrap(metric, columns, rng=seed, replicates=200) for seed in (1, 1, 2))
        assert first == again
        assert first.low != other.low


def test_a_function_cannot_change_the_input():
    truth, pred = np.arange(9.0), np.arange(9.0)[::-1].copy()
    sy.bootstrap(lambda truth, pred: truth.sort() or pred.sort() or truth[0], truth, pred, replicates=20)
    assert pred[0] == 8


@pytest.mark.parametrize(
    ("metric", "truth", "given", "options", "words"),
    [
        ("roc_au", [0, 1], [0.1, 0.9], {}, "roc_auc"),
        ([0, 1], [0, 1], "f1", {}, "comes first"),
        ("roc_auc", ["a", "b"], [0.1, 0.9], {}, "positive="),
        ("f1", ["a", "b"], ["a", "b"], {}, "positive="),
        ("f1", [0, 1], [-1.5, 2.5], {}, "threshold="),
        ("f1", [0, 1], [0.1, 0.9], {"threshold": "high"}, "takes a number"),
        ("roc_auc", [0, 1], [0.1, 0.9], {"threshold": 0.5}, "Leave it out"),
        ("log_loss", [0, 1], [-1.5, 2.5], {}, "needs probabilities"),
        ("roc_auc", [0, 1, 2], np.eye(3), {}, "roc_auc_ovr"),
        ("f1", [0, 1], [0, 1], {"replicates": 3}, "replicates="),
        (hit_rate, [0, 1], [0, 1, 1], {}, "3"),
        (hit_rate, [0, None], [0, 1], {}, "missing"),
        (hit_rate, [0, 1], [0, 1], {"weight": [1, -1]}, "negative"),
        (hit_rate, [0, 1], [0, 1], {"positive": 1}, "inside it"),
        (hit_rate, [0, 1], [0, 1], {"frequency": [1e9, 1]}, "adds up to"),
        (hit_rate, pd.Series([0, 1], [5, 6]), pd.Series([0, 1], [6, 5]), {}, "another order"),
        (lambda truth, pred: 1.0, [0, 1], [0, 1], {"weight": [1, 2]}, "sample_weight"),
        (lambda truth, pred: truth, [0, 1], [0, 1], {}, "one number"),
    ],
)
def test_bad_input(metric, truth, given, options, words):
    with pytest.raises(sy.InputError, match=words):
        sy.bootstrap(metric, truth, given, **options)
