"""What every interval promises, on small and awkward samples."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steelyard.batches.in_memory import read_rows, summarize_model
from steelyard.families.metric import estimate_metrics
from steelyard.inference.estimate import Design, Settings
from steelyard.inference.intervals.classes import estimate_classes
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading
from steelyard.tasks.registry import METRICS, TASKS

KINDS = ("score", "pred", "proba", "regression")


def sample(kind, rows, seed, skill=0.7, weighted=False):
    """Coarse values, so that ties, empty cells and perfect models are common."""
    rng = np.random.default_rng(seed)
    classes = {"score": 2, "pred": 6}.get(kind, 3)
    truth = rng.integers(0, classes, rows)
    guess = np.where(rng.random(rows) < skill, truth, rng.integers(0, classes, rows))
    columns = {"truth": truth, "weight": rng.choice([0.01, 0.3, 1, 70], rows) if weighted else None}
    if kind == "score":
        return columns | {"score": (2 * guess + rng.integers(0, 3, rows)) / 4}
    if kind == "proba":
        votes = 2 * np.eye(classes)[guess] + rng.integers(0, 2, (rows, classes))
        return columns | {"proba": votes / votes.sum(axis=1, keepdims=True)}
    if kind == "pred":
        return columns | {"pred": guess}
    return columns | {"truth": truth + 0.1, "pred": guess + 0.1}


def statistics_of(kind, truth, pred=None, score=None, proba=None, **weights):
    labels = {"pred": range(6), "proba": range(3)}.get(kind)
    reading = Reading(task="regression" if kind == "regression" else None, labels=labels and list(labels))
    rows = read_rows(sort_inputs(truth, pred, score, proba, None, False, **weights).as_columns({}), reading)
    return summarize_model(rows, "model").statistics(0.5, True)


def estimates(kind, columns, design=Design(), **settings):  # noqa: B008
    statistics, chosen = statistics_of(kind, **columns), Settings(**settings)
    metrics = [metric for metric in TASKS[statistics.task].metrics.everyday if metric.applies(statistics)]
    found = estimate_metrics(metrics, statistics, chosen, {metric.key: design for metric in metrics})
    if (confusion := statistics.confusion) is not None:
        designs = {key: [design] * confusion.classes for key in ("precision", "recall", "f1")}
        for key, by_class in estimate_classes(confusion, chosen, designs).items():
            found |= {f"{key} {code}": estimate for code, estimate in enumerate(by_class)}
    return found


def assert_alike(found, expected):
    for key in found.keys() & METRICS.keys():
        assert astuple(found[key])[:3] == pytest.approx(astuple(expected[key])[:3], abs=1e-7, nan_ok=True), (
            key
        )


samples = {
    "kind": st.sampled_from(KINDS),
    "rows": st.integers(1, 6) | st.integers(7, 60),
    "seed": st.integers(0, 10_000),
    "skill": st.sampled_from([0, 0.7, 1]),
    "weighted": st.booleans(),
}


@pytest.mark.filterwarnings("error")
@given(
    **samples,
    level=st.sampled_from([0.02, 0.95, 0.9999]),
    design=st.sampled_from([Design(), Design(20, 1)]),
    interval=st.sampled_from(["auto", "delong"]),
)
def test_an_interval_has_a_width_and_holds_its_estimate(
    kind, rows, seed, skill, weighted, level, design, interval
):
    found = estimates(kind, sample(kind, rows, seed, skill, weighted), design, level=level, interval=interval)
    for key, estimate in found.items():
        if math.isnan(estimate.value) or key == "max_error":
            assert np.isnan([estimate.low, estimate.high, estimate.se]).all(), key
            continue
        metric = METRICS[key.split()[0]]
        assert metric.low <= estimate.low <= estimate.value <= estimate.high <= metric.high, key
        assert 1e-9 < estimate.high - estimate.low < math.inf, key
        assert 0 <= estimate.se < math.inf, key


@given(**samples, factor=st.sampled_from([1e-20, 0.1, 3e20]))
def test_the_scale_of_the_weights_changes_nothing(kind, rows, seed, skill, weighted, factor):
    columns = sample(kind, rows, seed, skill, weighted)
    scaled = factor * (columns["weight"] if weighted else np.ones(rows))
    assert_alike(estimates(kind, columns | {"weight": scaled}), estimates(kind, columns))


@given(**samples)
def test_counted_rows_equal_their_expansion(kind, rows, seed, skill, weighted):
    columns = sample(kind, rows, seed, skill, weighted)
    repeats = np.random.default_rng(seed).integers(1, 4, rows)
    expanded = {name: np.repeat(part, repeats, axis=0) for name, part in columns.items() if part is not None}
    assert_alike(estimates(kind, columns | {"frequency": repeats}), estimates(kind, expanded))


@given(**samples | {"kind": st.just("pred")}, names=st.permutations(range(6)))
def test_renamed_classes_get_the_same_draws(kind, rows, seed, skill, weighted, names):
    columns = sample(kind, rows, seed, skill, weighted)
    renamed = {name: np.array(names)[columns[name]] for name in ("truth", "pred")}
    assert_alike(estimates(kind, columns | renamed), estimates(kind, columns))


@pytest.mark.parametrize("kind", KINDS)
def test_an_inflation_undoes_copying_every_row(kind):
    columns = sample(kind, 400, 0)
    if kind == "regression":
        columns["pred"] = columns["pred"] + np.random.default_rng(0).normal(size=400)
    once = estimates(kind, columns)
    for key, copied in estimates(kind, columns | {"frequency": np.full(400, 9)}, Design(9)).items():
        if key != "max_error":
            tolerance = 0.05 * (once[key].high - once[key].low)
            assert (copied.low, copied.high) == pytest.approx(
                (once[key].low, once[key].high), abs=tolerance
            ), key
            assert copied.se == pytest.approx(once[key].se, rel=0.05), key


@pytest.mark.parametrize("kind", KINDS)
def test_few_degrees_of_freedom_widen_every_interval(kind):
    columns = sample(kind, 400, 0)
    plain = estimates(kind, columns)
    for key, wide in estimates(kind, columns, Design(1, 3)).items():
        if key != "max_error":
            assert wide.high - wide.low > 1.25 * (plain[key].high - plain[key].low), key


@pytest.mark.parametrize("kind", KINDS)
def test_no_interval_leaves_the_values(kind):
    columns = sample(kind, 50, 0)
    full = estimates(kind, columns)
    for key, bare in estimates(kind, columns, interval="none").items():
        assert bare.value == full[key].value
        assert np.isnan([bare.low, bare.high, bare.se]).all()


@pytest.mark.parametrize("unit", [1e-30, 1e29])
def test_a_regression_scales_with_its_unit(unit):
    columns = sample("regression", 50, 0, weighted=True)
    plain = estimates("regression", columns)
    scaled = estimates("regression", columns | {name: unit * columns[name] for name in ("truth", "pred")})
    for key, power in {"mse": 2, "rmse": 1, "mae": 1, "r2": 0, "median_absolute_error": 1}.items():
        assert np.divide(astuple(scaled[key])[:4], unit**power) == pytest.approx(astuple(plain[key])[:4]), key
