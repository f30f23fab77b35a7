"""A `CountMetric` in a multilabel task is the mean over the labels."""

import numpy as np
import pytest
from sklearn import metrics as peer

import steelyard as sy

JACCARD = sy.CountMetric("overlap", lambda tp, fp, fn, tn: tp / (tp + fp + fn))
RECALL = sy.CountMetric("found", lambda tp, fp, fn, tn: tp / (tp + fn))


def evaluate(truth, **options):
    return sy.evaluate(truth, task="multilabel", **options)


@pytest.mark.parametrize("weight", [None, 1 + np.arange(400) % 3])
def test_the_value_is_the_macro_average_in_memory_and_in_batches(rows, weight):
    truth, score, _ = rows
    expected = peer.jaccard_score(truth, score >= 0.5, average="macro", sample_weight=weight)
    report = evaluate(truth, score=score, weight=weight, metrics=[JACCARD], by=np.arange(400) % 2)
    summary = sy.summarize(truth, score=score, weight=weight, metrics=[JACCARD], task="multilabel")
    for found in (report["overlap"], summary.report()["overlap"]):
        assert found.low < found.value == pytest.approx(expected)
        assert found.high > expected
    assert str(sy.Report.from_dict(report.to_dict())) == str(report)


@pytest.mark.parametrize("cluster", [None, np.arange(400) // 4])
def test_a_copy_of_macro_recall_gets_its_interval_and_its_paired_test(rows, cluster):
    truth, good, noisy = rows
    report = evaluate(truth, score={"a": good, "b": noisy}, metrics=[RECALL, "recall_macro"], cluster=cluster)
    own, built_in = (report.result.models["a"].metrics[key] for key in ("found", "recall_macro"))
    assert own.se == pytest.approx(built_in.se, rel=1e-3)
    assert (own.low, own.high) == pytest.approx((built_in.low, built_in.high), abs=0.005)
    own, built_in = report.result.comparisons
    assert (own.difference, own.low, own.high) == pytest.approx(
        (built_in.difference, built_in.low, built_in.high), abs=1e-3
    )


def test_a_label_without_a_value_is_left_out_and_stops_the_gate(rows):
    truth, score, _ = rows
    assert evaluate(truth, score=score, metrics=[RECALL], require="found>=0.3").passed
    truth[:, 3] = 0
    report = evaluate(truth, score=score, metrics=[RECALL], require="found>=0.3")
    expected = peer.recall_score(truth[:, :3], score[:, :3] >= 0.5, average="macro")
    assert report["found"].value == pytest.approx(expected)
    assert not report.passed


def test_a_total_cannot_compare_groups(rows):
    cost = sy.CountMetric("price", lambda tp, fp, fn, tn: fp + 10 * fn, higher_is_better=False)
    with pytest.raises(sy.InputError, match="grows with the number of rows"):
        evaluate(rows[0], score=rows[1], metrics=[cost], fairness=np.arange(400) % 2)


def test_scores_without_a_threshold_are_told_to_take_one(rows):
    with pytest.raises(sy.InputError, match="need a `threshold=`"):
        evaluate(rows[0], score=9 * rows[1], metrics=[JACCARD])
