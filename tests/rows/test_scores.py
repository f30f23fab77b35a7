"""Whole numbers past 2^53 as scores: the right answer, or a refusal where floats cannot give it."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import steelyard as sy
from steelyard.rows.containers import as_column
from steelyard.rows.scores import read_scores

RNG = np.random.default_rng(0)
Y = RNG.integers(0, 2, 200)
SMALL = RNG.integers(0, 20, 200) + 6 * Y
AUC = metrics.roc_auc_score(Y, SMALL)
LONG = {
    "int64": 2**60 + SMALL,
    "negative": SMALL - 2**62,
    "uint64": SMALL.astype(np.uint64) + np.uint64(2**64 - 100),
    "list": [10**30 + int(score) for score in SMALL],
    "nullable": pd.Series(2**60 + SMALL, dtype="Int64"),
    "Polars": pl.Series(2**60 + SMALL),
    "decimals": pl.Series([Decimal(10**25 + int(score)) for score in SMALL]),
}


@pytest.mark.parametrize("kind", LONG)
def test_metrics_are_those_of_the_same_order_in_small_numbers(kind):
    report, small = (sy.evaluate(Y, score=scores) for scores in (LONG[kind], SMALL))
    assert report["roc_auc"].value == pytest.approx(AUC)
    assert report.result.models["model"].metrics == small.result.models["model"].metrics
    assert "rounded-scores" in {finding.code for finding in report.findings}
    assert report.result.models["model"].deciles == []
    assert sy.bootstrap("roc_auc", Y, LONG[kind]).value == pytest.approx(AUC)


def test_a_perfect_score():
    assert sy.evaluate(Y, score=2**60 + Y)["roc_auc"].value == 1


@given(
    st.lists(st.builds(int.__add__, st.sampled_from([0, 2**53, -(2**60), 10**25]), st.integers(-600, 600)))
)
def test_order_and_ties_are_kept(numbers):
    values = read_scores(as_column([2**60 + 1, *numbers], "score")).values[1:].tolist()
    assert [sorted(values).index(each) for each in values] == [sorted(numbers).index(n) for n in numbers]


def test_a_threshold_flags_the_rows_it_says_where_the_scores_lie_far_apart():
    scores = 2**60 + 1000 * SMALL + 201
    report = sy.evaluate(Y, score=scores, threshold=sy.Goal(maximize="f1"))
    model = report.result.models["model"]
    flagged = [score >= model.threshold.printed for score in scores.tolist()]
    assert report["f1"].value == pytest.approx(metrics.f1_score(Y, flagged))
    curve = model.curves.score
    assert curve.tp == [sum(score >= cut for score in scores[Y == 1].tolist()) for cut in curve.thresholds]


@pytest.mark.parametrize(
    "call",
    [
        lambda scores: sy.evaluate(Y, score=scores, threshold=2**60),
        lambda scores: sy.evaluate(Y, score=scores, threshold=sy.Goal(min_recall=0.5)),
        lambda scores: sy.evaluate(Y, score=scores, reference=SMALL),
        lambda scores: sy.evaluate(Y, score=SMALL, reference=scores),
        lambda scores: sy.evaluate(Y, score=scores, bins=100),
        lambda scores: sy.evaluate(Y, score=2**60 + 1024 * Y, threshold=2**60 + 1),
        lambda scores: sy.bootstrap("f1", Y, scores, threshold=2**60),
        lambda scores: sy.summarize(Y[:1], score=[2**60 + 1]),
    ],
)
def test_what_needs_the_values_is_refused(call):
    with pytest.raises(sy.InputError, match="Subtract the same number"):
        call(2**60 + SMALL)


@pytest.mark.parametrize("kind", ["int64", "uint64"])
@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson"])
def test_files_keep_every_digit(tmp_path, form, kind):
    path = tmp_path / f"scores.{form}"
    frame = pl.DataFrame({"y": Y, "s": LONG[kind]})
    getattr(pl.concat([frame, frame.head(1).with_columns(s=None)]), f"write_{form}")(path)
    assert sy.evaluate("y", score="s", data=path, missing="drop")["roc_auc"].value == pytest.approx(AUC)
    with pytest.raises(sy.InputError, match="Subtract the same number"):
        sy.evaluate("y", score="s", data=path, missing="drop", bins=100)


def test_large_floats_in_a_file_stay_floats(tmp_path):
    (path := tmp_path / "scores.csv").write_text("y,s\n0,1e17\n1,3e17\n0,2.5e17\n1,2e17\n")
    assert sy.evaluate("y", score="s", data=path, threshold=2e17)["recall"].value == 1
