"""Bad input gets an `InputError` that says what, where and how to mend it."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import steelyard as sy

Y, P = [0, 1, 1], [0.2, 0.6, 0.9]
FRAME = pd.DataFrame({"churn": Y, "forest": P})
MANY = np.arange(20_000)

REFUSALS = {
    "unequal lengths": (dict(truth=Y, score=P[:2]), "truth has 3 rows but score has 2"),
    "no rows": (dict(truth=[], pred=[]), "no rows"),
    "no model": (dict(truth=Y), "`pred=`"),
    "a missing score": (
        dict(truth=Y, score=[0.1, math.nan, math.nan]),
        '2 missing values, the first at position 1.*missing="drop"',
    ),
    "a null": (dict(truth=pl.Series([0, None, 1]), score=P), "missing value, at position 1"),
    "a masked value": (dict(truth=np.ma.array(Y, mask=[0, 0, 1]), score=P), "missing value, at position 2"),
    "a missing category": (dict(truth=pd.Categorical(["a", None, "b"]), pred=list("aab")), "at position 1"),
    "only missing values": (dict(truth=[None] * 3, score=P, missing="drop"), "no rows are left"),
    "an infinite score": (dict(truth=Y, score=[0.1, math.inf, 0.3]), "infinite value, at position 1"),
    "an infinite label": (dict(truth=[0, 1, math.inf], pred=Y), "infinite value, at position 2"),
    "a huge quantity": (dict(truth=[0.5, 1e200, 2], pred=P), "position 1.*limit"),
    "text as a score": (dict(truth=Y, score=[0.1, "high", 0.3]), "position 1.*'high'"),
    "an unknown column": (dict(truth="churn", score="forrest", data=FRAME), "Did you mean 'forest'"),
    "a name without data": (dict(truth="churn", score=P), "`data=`"),
    "data of no kind": (dict(truth="churn", score="forest", data=7), "`data=`"),
    "an unknown positive": (dict(truth=list("aab"), score=P, positive="c"), "not among the labels.*'a', 'b'"),
    "no label in common": (dict(truth=["yes", "no", "no"], pred=Y), "no label in common"),
    "mixed labels": (dict(truth=["a", 1, "a"], pred=["a", 1, 1]), "mix text"),
    "two spellings": (
        dict(truth=["Yes", "yes ", "no"], pred=["Yes", "no", "no"]),
        "differ only in case or spaces",
    ),
    "a label left out": (dict(truth=list("abc"), pred=list("abb"), labels=["a", "b"]), "leaves out 'c'"),
    "probabilities as labels": (dict(truth=Y, pred=P), "`score=`"),
    "swapped arguments": (dict(truth=P, score=Y), "swapped"),
    "two columns as a score": (dict(truth=Y, score=np.full((3, 2), 0.5)), "`proba=`"),
    "a score of three classes": (dict(truth=[0, 1, 2], score=P), "two classes"),
    "one column as proba": (dict(truth=Y, proba=P), "`score=`"),
    "rows that do not sum to 1": (
        dict(truth=Y, proba=[[0.5, 0.5], [0.5, 0.4], [0, 1]]),
        "position 1.*sum to 0.9",
    ),
    "logits as proba": (dict(truth=Y, proba=[[2, -1]] * 3), "`logits=`"),
    "a partial match": (
        dict(truth=list("abb"), proba=pd.DataFrame({"a": P, "c": 1 - np.array(P)})),
        "do not match",
    ),
    "too many columns": (dict(truth=[1, 2, 2], proba=np.full((3, 4), 0.25)), "`labels=`"),
    "ragged rows": (dict(truth=Y, proba=[[1], [0, 1], [0, 1]]), "one length"),
    "many whole numbers": (dict(truth=range(21), pred=range(21)), "task="),
    "an id as the truth": (dict(truth=MANY, pred=MANY, task="multiclass"), "limit is 10,000 classes.*id"),
    "an id as a slice": (
        dict(truth=MANY % 2, pred=MANY % 2, by=MANY.astype(str)),
        "limit is 5,000 slices.*id",
    ),
    "too many models": (dict(truth=Y, score=dict.fromkeys(range(101), P)), "limit is 100"),
    "too many replicates": (dict(truth=Y, score=P, replicates=10**9), "100,000"),
    "unpaired models": (dict(truth=Y, pred={"a": Y}, score={"b": P}), "same key"),
    "a threshold on labels": (dict(truth=Y, pred=Y, threshold=0.3), "`score=`"),
    "a goal with no positive class": (
        dict(truth=list("aab"), proba=[[0.5, 0.5]] * 3, threshold=0.3),
        "`positive=`",
    ),
    "recall with no positive class": (
        dict(truth=list("aab"), pred=list("abb"), metrics="recall"),
        "`positive=`",
    ),
    "quantities that are whole": (dict(truth=[100, 200, 300], pred=[110, 190, 320]), "task="),
    "a requirement in percent": (dict(truth=Y, score=P, require="fpr<=5"), "80%"),
    "a flattered requirement": (
        dict(truth=Y, score=P, threshold=sy.Goal(maximize="f1"), require="accuracy_gain>0"),
        "tuned",
    ),
    "a count of weighted rows": (dict(truth=Y, score=P, weight=P, threshold=sy.Goal(budget=2)), "as a share"),
    "keys that read alike": (dict(truth=Y, score={1: P, "1": P}), "Rename"),
    "an array as an option": (dict(truth=Y, score=P, task=np.array(["binary"] * 2)), "`task=`"),
    "an array as the positive": (dict(truth=Y, score=P, positive=np.array(Y)), "one label"),
    "outcomes in another format": (dict(truth=Y, score=P, rows_out="rows.xlsx"), ".csv"),
    "a threshold for no model": (dict(truth=Y, score=P, threshold={"tree": 0.3}), "'tree'"),
    "a level in percent": (dict(truth=Y, score=P, level=95), "0.95"),
    "an unknown metric": (dict(truth=Y, score=P, metrics=["recal"]), "'recall'"),
    "a metric of another task": (dict(truth=Y, score=P, metrics="rmse"), "does not apply"),
    "a malformed requirement": (dict(truth=Y, score=P, require="recall is high"), "recall>=0.8"),
    "an unknown language": (dict(truth=Y, score=P, lang="fr"), "en or zh"),
    "a fractional frequency": (dict(truth=Y, score=P, frequency=[1, 1.5, 1]), "position 1.*`weight=`"),
    "no weight at all": (dict(truth=Y, score=P, weight=[0, 0, 0]), "no rows are left"),
    "one cluster": (dict(truth=Y, score=P, cluster=[7, 7, 7]), "one value only"),
    "prevalence in a regression": (dict(truth=P, pred=P, prevalence=0.1), "`prevalence=`"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal(case):
    arguments, message = REFUSALS[case]
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate(**arguments)


@pytest.mark.parametrize("count", [-1, 1.5, "3", None, math.nan, math.inf])
def test_a_count_must_be_a_count(count):
    with pytest.raises(sy.InputError, match="`fp=`"):
        sy.from_counts(tp=1, fp=count, fn=1, tn=1)


def test_dropped_rows_are_counted_and_dropped_for_all_models():
    scores = {"a": [0.1, math.nan, 0.8, 0.3], "b": [0.2, 0.6, 0.7, None]}
    result = sy.evaluate([0, 1, 1, 0], score=scores, frequency=[2, 5, 3, 1], missing="drop").result
    assert (result.rows, result.dropped) == (5, 6)
    assert [model.confusion.counts for model in result.models.values()] == [[[2, 0], [0, 3]]] * 2


def test_an_error_after_dropping_names_the_first_position():
    with pytest.raises(sy.InputError, match="infinite value, at position 2"):
        sy.evaluate(Y, score=[math.nan, 0.5, math.inf], missing="drop")


@pytest.mark.parametrize(
    ("truth", "pred", "task"),
    [
        ([0, 0, 0], [0, 0, 0], "binary"),
        ([True, True, False], [1, 1, 1], "binary"),
        ([-1, 1, 1], [1.0, 1.0, -1.0], "binary"),
        ([1, 2, 2], [1, 1, 2], "multiclass"),
        (list("aab"), list("abb"), "multiclass"),
        ([1, 2, 3], [1, 2, 2.5], "regression"),
        ([0, 1, 1], [0.2, 1.4, 0.9], "regression"),
    ],
)
def test_the_task_is_read_from_the_columns(truth, pred, task):
    assert sy.evaluate(truth, pred=pred).result.task == task


def test_listed_labels_may_differ_only_in_case():
    assert sy.evaluate(list("aAa"), pred=list("aaa"), labels=["a", "A"])["accuracy"].value == pytest.approx(
        2 / 3
    )
