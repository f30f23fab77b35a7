"""A wrong call says what the right one is."""

import inspect
import re

import pytest
from sklearn.linear_model import LogisticRegression

import steelyard as sy

Y, X = [0, 1, 1], [[0], [1], [2]]


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        (lambda: sy.evaluate(Y, Y), "evaluate(truth, pred=labels)"),
        (lambda: sy.evaluate(pred=Y), "'truth'"),
        (lambda: sy.evaluate(y_true=Y, y_pred=Y), "Did you mean `truth=`?"),
        (lambda: sy.evaluate(Y, y_score=Y), "Did you mean `score=`?"),
        (lambda: sy.evaluate(Y, pred=Y, sample_weight=Y), "Did you mean `weight=`?"),
        (lambda: sy.evaluate(Y, score=Y, treshold=0.5), "Did you mean `threshold=`?"),
        (lambda: sy.summarize(Y, Y), "summarize(truth, pred=labels)"),
        (lambda: sy.summarize(Y, pred=Y, level=0.9), ".report(level=0.9)"),
        (lambda: sy.evaluate_model(LogisticRegression(), X, Y, 5), "evaluate_model(model, X, y, cv=5)"),
        (lambda: sy.evaluate_model(LogisticRegression(), X, y_true=Y), "Did you mean `y=`?"),
        (lambda: sy.evaluate_model(LogisticRegression(), X, Y, groups=Y), "Did you mean `cluster=`?"),
        (lambda: sy.from_counts(1, 2, 3, 4), "from_counts(tp=45"),
        (lambda: sy.from_counts(tp=1, fp=2, fn=3), "'tn'"),
        (lambda: sy.from_counts(tp=1, fp=2, fn=3, tn=4, levl=0.9), "Did you mean `level=`?"),
        (lambda: sy.bootstrap("f1", Y, Y, n_resamples=99), "Did you mean `replicates=`?"),
    ],
)
def test_the_error_shows_the_right_call(call, shown):
    with pytest.raises(sy.InputError, match=re.escape(shown)) as raised:
        call()
    assert isinstance(raised.value, TypeError)


def test_help_shows_the_real_signature():
    assert list(inspect.signature(sy.evaluate).parameters)[:3] == ["truth", "pred", "score"]
    assert list(inspect.signature(sy.evaluate_model).parameters)[:4] == ["model", "X", "y", "cv"]
