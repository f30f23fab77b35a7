"""Whatever the rows, down to one of a class, the answers are finite and consistent."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import steelyard as sy
from steelyard.tasks.registry import TASKS


@st.composite
def samples(draw, with_forecasts=False):
    rows = draw(st.integers(2, 12))

    def column(values):
        return np.array(draw(st.lists(st.sampled_from(values), min_size=rows, max_size=rows)))

    task = draw(st.sampled_from(["binary", "multiclass", "regression"]))
    if task == "binary":
        truth, models = column([0, 1]), {name: column([0, 0.3, 0.5, 1.0]) for name in "abc"}
    elif task == "regression":
        truth, models = column([0.0, 1.5, -4]), {name: column([0.0, 1.5, 1e6]) for name in "abc"}
    else:
        truth, models = column([0, 1, 2]), {name: np.eye(3)[column([0, 1, 2])] * 0.7 + 0.1 for name in "abc"}
    options = {"task": task, "labels": [0, 1, 2] if task == "multiclass" else None}
    for option, values in (
        ("weight", [1e-3, 1, 50]),
        ("frequency", [1, 2, 10**9]),
        ("cluster", [0, 1, 2, 3]),
    ):
        options[option] = column(values) if draw(st.booleans()) else None
    if options["cluster"] is not None:
        options["cluster"][:2] = 0, 1
    role = {"binary": "score", "multiclass": "proba", "regression": "pred"}[task]
    reads = {key: metric.reads for key, metric in TASKS[task].metrics.listed.items()}
    key = draw(st.sampled_from([key for key in reads if with_forecasts or reads[key] != "quantiles"]))
    if reads[key] == "quantiles":
        role, models = "quantiles", {name: {0.1: own, 0.9: column([0.0, 2])} for name, own in models.items()}
    return truth, role, models, key, options


@settings(max_examples=300)
@given(samples(with_forecasts=True))
def test_comparisons(drawn):
    truth, role, models, key, options = drawn
    report = sy.evaluate(truth, **{role: models}, metrics=key, replicates=20, **options)
    assert key != "accuracy" or len(report.result.comparisons) == 3
    for pair in report.result.comparisons:
        assert -math.inf < pair.low <= pair.difference <= pair.high < math.inf
        assert pair.low < pair.high
        assert 0 <= pair.p <= pair.p_adjusted <= 1
        assert (pair.p < 0.05) == (pair.low > 0 or pair.high < 0)
        assert pair.rows_needed is None or pair.rows_needed > report.result.rows


@settings(max_examples=300)
@given(samples())
def test_bootstrap(drawn):
    truth, _, models, key, options = drawn
    found = sy.bootstrap(key, truth, models["a"], replicates=20, **options)
    if math.isfinite(found.value) and key != "max_error":
        assert found.low <= found.value <= found.high
        assert found.low < found.high
