import numpy as np
import pytest

from steelyard.inference.influence import EVERY_ROW
from steelyard.tasks.registry import METRICS

ROWS = 60
NOT_SMOOTH = {"max_error", "median_absolute_error", "recall_at_specificity_0.9", "specificity_at_recall_0.9"}


def assert_is_the_derivative(sample, columns):
    weight = np.random.default_rng(1).uniform(0.5, 2, len(columns["truth"]))
    whole = sample(**columns, weight=weight)
    model = whole.model()
    keys = [key for key in whole.keys if key not in NOT_SMOOTH]

    def values(weights):
        statistics = sample(**columns, weight=weights).statistics_by_model["a"]
        return np.array([METRICS[key].value(statistics) for key in keys])

    nudges = 1e-5 * np.eye(len(weight))
    gradients = np.array([values(weight + nudge) - values(weight - nudge) for nudge in nudges]) / 2e-5
    for key, expected in zip(keys, gradients.T, strict=True):
        np.testing.assert_allclose(
            model.by_row(METRICS[key].influence(model))(EVERY_ROW), expected, atol=1e-8, err_msg=key
        )


def test_influence_is_the_derivative_by_a_rows_weight(sample, columns_of, task):
    assert_is_the_derivative(sample, columns_of(task, ROWS, models="a"))


def test_classes_that_are_never_predicted_or_never_true(sample):
    truth, pred = np.array([0, 0, 1, 1, 2, 2, 0, 1]), np.array([0, 3, 1, 0, 1, 0, 0, 1])
    assert_is_the_derivative(sample, {"truth": truth, "pred": {"a": pred}})


def test_a_class_with_a_column_and_no_rows(sample, columns_of, taken):
    columns = columns_of("multiclass", ROWS, models="a")
    assert_is_the_derivative(sample, taken(columns, columns["truth"] < 3) | {"labels": [0, 1, 2, 3]})


def test_a_reversed_score(sample, columns_of):
    columns = columns_of("binary", ROWS, models="a")
    assert_is_the_derivative(sample, columns | {"truth": 1 - columns["truth"]})


def test_the_median_has_its_large_sample_variance(sample):
    rows = 200_000
    errors = np.random.default_rng(0).exponential(size=rows)  # Its density at the median is ½.
    whole = sample(np.full(rows, 0.5), pred={"a": 0.5 + errors})
    influence = METRICS["median_absolute_error"].influence(whole.model())(EVERY_ROW)
    assert np.sqrt(influence @ influence) == pytest.approx(rows**-0.5, rel=0.1)


def test_a_float32_score_on_the_threshold_is_flagged(sample):
    whole = sample([0, 1, 1], score={"a": np.float32([0.2, 0.7, 0.9])}, thresholds={"a": 0.7})
    assert whole.model().predicted.tolist() == [0, 1, 1]
