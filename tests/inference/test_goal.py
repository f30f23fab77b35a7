import numpy as np
import pytest

from steelyard import CountMetric
from steelyard.errors import InputError
from steelyard.inference.goal import Goal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs an aim"),
        ({"min_recall": 0.9, "budget": 10}, "one aim"),
        ({"maximize": "f1", "cost_fp": 1}, "both costs"),
        ({"maximize": "auc"}, "f1, fbeta or youden"),
        ({"maximize": "f2"}, "`beta=2`"),
        ({"maximize": CountMetric("hits", lambda tp, fp, fn, tn: tp)}, "not 'hits'"),
        ({"maximize": "youden", "beta": 2}, "`beta=` goes with"),
        ({"maximize": "fbeta", "beta": 0}, "above 0"),
        ({"min_recall": 95}, "between 0 and 1"),
        ({"min_precision": "0.9"}, "between 0 and 1"),
        ({"min_recall": float("nan")}, "between 0 and 1"),
        ({"min_recall": 1}, "No number of rows"),
        ({"max_fpr": 0}, "No number of rows"),
        ({"budget": 1.0}, "one row or all"),
        ({"budget": 2.5}, "count of rows"),
        ({"budget": 0}, "count of rows"),
        ({"budget": True}, "count of rows"),
        ({"budget": float("inf")}, "count of rows"),
        ({"cost_fn": 5}, "both costs"),
        ({"cost_fp": -1, "cost_fn": 5}, "`cost_fp=` must be a number"),
        ({"cost_fp": 1, "cost_fn": -5}, "`cost_fn=` must be a number"),
        ({"cost_fp": 1e300, "cost_fn": 5}, "Scale it"),
    ],
)
def test_a_bad_goal_says_what_is_wrong(options, message):
    with pytest.raises(InputError, match=message):
        Goal(**options)


def test_options_become_plain_values():
    assert Goal(maximize="F1", beta=2) == Goal(maximize="f-beta", beta=2.0)
    assert type(Goal(budget=np.int64(3)).budget) is type(Goal(budget=200.0).budget) is int
    assert type(Goal(min_recall=np.float32(0.5)).min_recall) is float
    assert Goal(cost_fp=1, cost_fn=np.int8(2)).cost_column is None
    assert Goal(cost_fp=1, cost_fn="amount").cost_column == "amount"
