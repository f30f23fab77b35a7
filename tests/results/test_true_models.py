"""A true, calibrated model on ample rows has no findings, however it is sliced."""

import numpy as np
import pytest
from scipy.special import expit, softmax

import steelyard as sy

ROWS = 30_000


def true_model(task, rng):
    """The truth, the model's output, one of its features, and a summary of its output."""
    x = rng.normal(size=ROWS)
    if task == "binary":
        score = expit(2 * x + rng.normal(size=ROWS) - 0.5)
        return rng.random(ROWS) < score, {"score": score}, x, score
    if task == "multiclass":
        proba = softmax(rng.normal(size=(ROWS, 4)) + np.outer(x, [2, 0, 0, -2]), axis=1)
        return (
            (rng.random((ROWS, 1)) > proba.cumsum(axis=1)).sum(axis=1),
            {"proba": proba},
            x,
            proba.max(axis=1),
        )
    pred = 100 + 10 * x + 5 * rng.normal(size=ROWS)
    return pred + 4 * rng.standard_t(5, ROWS), {"pred": pred}, x, pred


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("design", ["plain", "weight", "cluster", "batches"])
def test_no_slicing_makes_a_finding(task, design):
    rng = np.random.default_rng(0)
    truth, outputs, x, output = true_model(task, rng)
    by = {
        "at random": rng.choice(list("abcde"), ROWS),
        "by a feature": np.digitize(x, [-1, 0, 1]).astype(str),
        "by difficulty": np.where(abs(x) < 0.5, "hard", "easy"),
        "by the output": np.digitize(output, np.quantile(output, np.arange(1, 10) / 10)).astype(str),
        "in uneven parts": rng.choice(12, ROWS, p=0.7 ** np.arange(12) / sum(0.7 ** np.arange(12))).astype(
            str
        ),
        "in many parts": rng.integers(0, 50, ROWS).astype(str),
    }
    if design == "batches":
        halves = (slice(None, ROWS // 2), slice(ROWS // 2, None))
        report = sum(
            sy.summarize(
                truth[half],
                by={name: column[half] for name, column in by.items()},
                **{name: column[half] for name, column in outputs.items()},
            )
            for half in halves
        ).report()
    else:
        extras = {"weight": rng.lognormal(0, 0.7, ROWS), "cluster": np.arange(ROWS) // 10}
        report = sy.evaluate(
            truth,
            by=by | {"in quartiles": x},
            **outputs,
            **{design: extras[design]} if design in extras else {},
        )
    assert [finding.message for finding in report.findings] == []


def test_a_model_that_is_true_for_the_population_has_no_findings_on_balanced_rows():
    rng = np.random.default_rng(0)
    truth = np.arange(ROWS) % 2
    signal = rng.normal(size=ROWS) + 2.5 * truth
    score = expit(2.5 * signal - 2.5**2 / 2 + np.log(0.1 / 0.9))
    by = {"signal": signal, "group": rng.choice(list("abc"), ROWS)}
    assert "miscalibrated" in [finding.code for finding in sy.evaluate(truth, score=score).findings]
    assert [
        finding.message for finding in sy.evaluate(truth, score=score, prevalence=0.1, by=by).findings
    ] == []
