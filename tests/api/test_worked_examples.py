"""The standard teaching cases that start from labels or counts."""

import math

import pytest

import steelyard as sy


def values(report, *keys):
    return [report[key].value for key in keys]


def codes(report):
    return {finding.code for finding in report.findings}


def matrix(report):
    return report.to_dict()["models"]["model"]["confusion"]["counts"]


def test_cats_and_dogs():
    report = sy.evaluate(
        list("猫" * 6 + "狗" * 4), pred=list("猫猫狗猫猫猫猫猫狗狗"), positive="猫", labels=["猫", "狗"]
    )
    assert matrix(report) == [[5, 1], [2, 2]]
    assert values(report, "accuracy", "precision", "recall", "f1") == pytest.approx(
        [0.7, 5 / 7, 5 / 6, 10 / 13]
    )
    assert "猫" in report.verdict


def test_ten_transactions():
    score = [0.1, 0.2, 0.15, 0.05, 0.3, 0.7, 0.2, 0.1, 0.85, 0.4]
    report = sy.evaluate([0] * 8 + [1, 1], pred=[0, 0, 0, 0, 0, 1, 0, 0, 1, 0], score=score)
    assert matrix(report) == [[7, 1], [1, 1]]
    assert values(report, "roc_auc", "average_precision", "log_loss") == pytest.approx(
        [0.9375, 5 / 6, 0.3510], abs=5e-5
    )
    assert "too-few-positives" in codes(report)


def test_four_rows():
    assert values(sy.evaluate([1, 0, 1, 1], pred=[1, 1, 1, 0]), "precision", "recall") == pytest.approx(
        [2 / 3] * 2
    )


def test_the_accuracy_trap():
    report = sy.evaluate(["normal"] * 990 + ["spam"] * 10, pred=["normal"] * 1000, positive="spam")
    assert report["accuracy"].value == 0.99
    assert f"{report['recall']:.4f}" == "0.0000 [0.0000, 0.2775]"
    assert math.isnan(report["precision"].value)
    assert {"accuracy-trap", "undefined-metric", "class-never-predicted"} <= codes(report)
    assert "no better than always" in report.verdict
    assert "normal" in report.verdict


def test_flag_everyone():
    assert values(sy.from_counts(tp=100, fp=900, fn=0, tn=0), "recall", "precision") == [1, 0.1]


@pytest.mark.parametrize(
    ("counts", "key", "expected"),
    [
        (dict(tp=45, fn=5, fp=0, tn=0), "recall", "0.9000 [0.7864, 0.9565]"),
        (dict(tp=90, fp=60, fn=0, tn=0), "precision", "0.6000 [0.5200, 0.6750]"),
        (dict(tn=900, fp=50, tp=0, fn=0), "specificity", "0.9474 [0.9313, 0.9599]"),
    ],
)
def test_proportions_from_counts(counts, key, expected):
    assert f"{sy.from_counts(**counts)[key]:.4f}" == expected


@pytest.mark.parametrize(
    ("options", "positive", "expected"),
    [
        ({}, 1, [[4, 2], [3, 1]]),
        ({"positive": 0}, 0, [[4, 2], [3, 1]]),
        ({"positive": "ill"}, "ill", [[4, 2], [3, 1]]),
        ({"labels": ["ill", "well"], "positive": "ill"}, "ill", [[1, 3], [2, 4]]),
        ({"labels": {0: "well", 1: "ill"}}, 1, [[4, 2], [3, 1]]),
    ],
)
def test_counts_keep_their_meaning_under_any_labels(options, positive, expected):
    report = sy.from_counts(tp=1, fp=2, fn=3, tn=4, **options)
    assert (report.result.positive, matrix(report), report["recall"].value) == (positive, expected, 0.25)
