"""A function of `steelyard.metrics` gives the value that a report shows."""

from functools import partial

import numpy as np
import pytest

import steelyard as sy
from steelyard import metrics as m

RNG = np.random.default_rng(0)
ROWS = 200
NUMBERS = RNG.integers(1, 30, ROWS) / 4, {"pred": RNG.integers(1, 30, ROWS) / 4}
TWO_CLASSES = RNG.integers(0, 2, ROWS), {"score": RNG.random(ROWS).round(1)}
FOUR_CLASSES = RNG.integers(0, 4, ROWS), {"proba": RNG.multinomial(16, [0.25] * 4, ROWS) / 16}


@pytest.mark.parametrize("weight", [None, RNG.integers(0, 4, ROWS) / 10])
@pytest.mark.parametrize(
    ("rows", "key", "function"),
    [
        (NUMBERS, "mse", m.mean_squared_error),
        (NUMBERS, "mae", m.mean_absolute_error),
        (NUMBERS, "mape", m.mean_absolute_percentage_error),
        (NUMBERS, "r2", m.r2_score),
        (NUMBERS, "median_absolute_error", m.median_absolute_error),
        (TWO_CLASSES, "brier", m.brier_score_loss),
        (TWO_CLASSES, "log_loss", m.log_loss),
        (TWO_CLASSES, "roc_auc", m.roc_auc_score),
        (TWO_CLASSES, "average_precision", m.average_precision_score),
        (TWO_CLASSES, "ks", m.ks_score),
        (FOUR_CLASSES, "brier", m.brier_score_loss),
        (FOUR_CLASSES, "log_loss", m.log_loss),
        (FOUR_CLASSES, "roc_auc_ovr", partial(m.roc_auc_score, multi_class="ovr")),
    ],
)
def test_the_values_are_equal(rows, key, function, weight):
    truth, output = rows
    report = sy.evaluate(truth, **output, weight=weight, metrics=[key], interval="none")
    assert function(truth, *output.values(), sample_weight=weight) == pytest.approx(
        report[key].value, rel=1e-12
    )
