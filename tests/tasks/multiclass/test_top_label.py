"""The calibration of the confidence in the predicted class, and the classes that a verdict names."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

import steelyard as sy


def sample(rows=3000, classes=10, sharpness=1.0):
    """The truth is drawn from the softmax of the logits, so a sharpness of 1 is calibrated."""
    rng = np.random.default_rng(0)
    logits = 1.5 * rng.normal(size=(rows, classes))
    return (logits + rng.gumbel(size=logits.shape)).argmax(1), softmax(sharpness * logits, 1)


def slow_error(is_right, confidence, weight=1.0):
    bins = [(confidence > at / 15) & (confidence <= (at + 1) / 15) for at in range(15)]
    weight = weight * np.ones(len(is_right))
    return sum(abs((weight * (is_right - confidence))[rows].sum()) for rows in bins) / weight.sum()


def finding(report):
    return next((each for each in report.result.findings if each.code == "miscalibrated"), None)


@pytest.mark.parametrize(("sharpness", "word"), [(3, "overconfident"), (0.4, "underconfident"), (1, None)])
def test_the_error_and_the_finding(sharpness, word):
    truth, table = sample(sharpness=sharpness)
    is_right, confidence = table.argmax(1) == truth, table.max(1)
    report = sy.evaluate(truth, proba=table)
    assert report["calibration_error"].value == pytest.approx(slow_error(is_right, confidence))
    if word is None:
        assert finding(report) is None
        return
    assert (
        f"is {word}: it gives its predicted class {100 * confidence.mean():.3g}%" in finding(report).message
    )
    assert finding(report).details["accuracy"] == pytest.approx(is_right.mean())
    assert not sy.evaluate(truth, proba=table, require="calibration_error<=0.05").passed


def test_errors_that_cancel_get_no_direction():
    truth, confidence = np.arange(3000) % 3, np.repeat([0.4, 0.8], 1500)
    pred = np.where(np.arange(3000) % 10 < 10 * (1.2 - confidence) - 0.5, truth, (truth + 1) % 3)
    report = sy.evaluate(truth, pred=pred, score=confidence)
    assert report["calibration_error"].value == pytest.approx(0.4)
    assert "too high on some rows and too low on others" in finding(report).message


def test_the_confidence_is_that_of_the_given_label():
    truth, table = sample()
    pred, weight = table.argsort(1)[:, -2], np.random.default_rng(1).uniform(1, 4, len(truth))
    expected = slow_error(pred == truth, table[np.arange(len(truth)), pred], weight)
    report = sy.evaluate(truth, pred=pred, proba=table, weight=weight)
    assert report["calibration_error"].value == pytest.approx(expected)


def test_a_confidence_beside_a_label_gives_the_same_through_every_door(tmp_path, command):
    truth, table = sample(classes=4, sharpness=3)
    order = np.argsort(np.maximum(truth, table.argmax(1)), kind="stable")  # Early batches have few classes.
    frame = pl.DataFrame(
        {"y": truth, "said": table.argmax(1), "sure": table.max(1), "half": np.arange(3000) % 2}
    )[order]
    frame.write_csv(tmp_path / "t.csv")
    expected = sy.evaluate(truth, proba=table)["calibration_error"]
    given = {"pred": "said", "score": "sure", "by": "half"}
    parts = [sy.summarize("y", data=part, **given) for part in frame.iter_slices(300)]
    parts[0].save(tmp_path / "first")
    (sy.Summary.load(tmp_path / "first") + sum(parts[1:])).save(tmp_path / "all")
    for report in (
        sy.evaluate("y", data=frame, **given),
        sy.Summary.load(tmp_path / "all").report(),
        sy.evaluate("y", data=tmp_path / "t.csv", memory="10kB", **given),
        sy.evaluate("y", data=frame, bins=64, **given),
    ):
        found = report["calibration_error"]
        assert (found.value, found.low, found.high) == pytest.approx(
            (expected.value, expected.low, expected.high)
        )
        assert finding(report)
        assert "log_loss" not in report.result.models["said"].metrics
    flags = ["--truth", "y", "--pred", "said", "--score", "sure", "--lang", "zh"]
    assert "模型过于自信" in command("report", tmp_path / "t.csv", *flags).out


def test_two_classes_have_a_confidence_only_if_none_is_positive():
    truth, table = sample(classes=2, sharpness=3)
    given = {"pred": table.argmax(1), "score": table.max(1)}
    assert sy.evaluate(truth, **given).result.task == "binary"
    expected = pytest.approx(slow_error(table.argmax(1) == truth, table.max(1)))
    assert sy.evaluate(truth, task="multiclass", **given)["calibration_error"].value == expected
    assert sy.summarize(truth, **given).report(task="multiclass")["calibration_error"].value == expected


def test_a_score_that_is_no_confidence_is_refused():
    with pytest.raises(sy.InputError, match="between 0 and 1"):
        sy.evaluate([0, 1, 2], pred=[0, 1, 1], score=[90, 80, 70])
    with pytest.raises(sy.InputError, match="between 0 and 1"):
        sy.summarize([0, 1], pred=[0, 1], score=[90, 80]).report(task="multiclass")


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    truth, table = sample(1000, sharpness=3)
    alone = sy.evaluate(truth, proba=table)["calibration_error"]
    copied = sy.evaluate(truth.repeat(4), proba=table.repeat(4, 0), cluster=np.arange(1000).repeat(4))
    assert copied["calibration_error"].se == pytest.approx(alone.se, rel=0.05)


def test_the_plot_shows_each_bin_after_a_report_is_reopened(tmp_path):
    truth, table = sample(sharpness=3)
    sy.evaluate(truth, proba=table).save(tmp_path / "r.json")
    axes = sy.Report.load(tmp_path / "r.json").plot("calibration")
    top = table.max(1) > 14 / 15
    point = [table.max(1)[top].mean(), (table.argmax(1) == truth)[top].mean()]
    assert any(np.allclose(line.get_xydata()[-1], point) for line in axes.lines)
    assert axes.get_xlabel() == "Confidence in the predicted class"


@pytest.mark.parametrize(
    ("found", "clause"),
    [
        ([9, 2, 10], "worst on “b”, finding 20%"),
        ([9, 2, 10, 4, 9], "worst on “b” (20% found) and “d” (40% found)"),
        ([9, 2, 10, 4, 9, 3, 5, 10], "worst on “b” (20% found), “f” (30% found) and “d” (40% found)"),
        ([10, 1, 10, 1, 10, 1, 1, 1], "and “f” (10% found), with 2 more classes as low as the last"),
        ([9, 2, 9, 9, 9, 9], "worst on “b”, finding 20%"),
    ],
)
def test_the_verdict_names_the_worst_classes(found, clause):
    labels = np.array(list("abcdefgh"[: len(found)]))
    truth = labels.repeat(10)
    pred = np.where(np.tile(np.arange(10), len(found)) < np.repeat(found, 10), truth, np.roll(truth, 10))
    assert clause in sy.evaluate(truth, pred=pred).result.verdict
