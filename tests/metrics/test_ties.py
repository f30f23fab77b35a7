"""Long columns of a few scores are counted, where others are sorted."""

import numpy as np
import pytest
import sklearn.metrics

from steelyard import metrics as m
from steelyard.jit import LONG_BLOCK

ROWS = LONG_BLOCK + 3_000
SCORES = {
    "signed zeros": lambda noise: noise.round(),
    "float32": lambda noise: noise.round(1).astype(np.float32),
    "whole numbers": lambda noise: (40 * noise).astype(np.int64),
    "many only at the end": lambda noise: np.where(np.arange(ROWS) < LONG_BLOCK, noise.round(), noise),
}


@pytest.mark.parametrize("kind", SCORES)
def test_ties_in_many_rows(kind):
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    score = SCORES[kind](rng.normal(size=ROWS) + truth)
    for name in ("roc_auc_score", "average_precision_score"):
        expected = getattr(sklearn.metrics, name)(truth, score)
        assert getattr(m, name)(truth, score) == pytest.approx(expected, rel=1e-12)
    for ours, theirs in zip(m.roc_curve(truth, score), sklearn.metrics.roc_curve(truth, score), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
