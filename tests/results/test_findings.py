"""Each finding fires on its fault, and a sound model on ample data has none."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr, softmax

import steelyard as sy


def binary(rng, rows=5000, shift=0.0):
    score = expit(rng.normal(shift, 2, rows))
    return (rng.random(rows) < score).astype(int), score


def codes(truth, **options):
    report = sy.evaluate(truth, **options)
    assert all(finding.message for finding in report.findings)
    return {finding.code for finding in report.findings}


@pytest.mark.parametrize("seed", range(5))
def test_sound_models_have_no_findings(seed):
    rng = np.random.default_rng(seed)
    truth, score = binary(rng, shift=-1)
    assert codes(truth, score=score, by=rng.integers(0, 4, 5000)) == set()
    proba = softmax(rng.normal(0, 2, (5000, 4)), axis=1)
    assert codes((rng.random((5000, 1)) > proba.cumsum(axis=1)).sum(axis=1), proba=proba) == set()
    predicted = rng.normal(50, 10, 5000)
    assert codes(predicted + rng.standard_t(3, 5000), pred=predicted) == set()


def faults():
    rng = np.random.default_rng(0)
    truth, score = binary(rng)
    rare, rare_score = binary(rng, shift=-5)
    price, group = rng.uniform(10, 100, 2000), rng.integers(0, 5, 5000)
    return {
        "accuracy-trap": dict(truth=rare, score=rare_score),
        "too-few-positives": dict(truth=truth[:40], score=score[:40]),
        "reversed-score": dict(truth=truth, score=-score),
        "labels-as-scores": dict(truth=truth, score=score.round()),
        "too-good": dict(truth=truth, score=truth + score / 2),
        "miscalibrated": dict(truth=truth, score=score**3),
        "weak-slice": dict(truth=truth, score=np.where(group == 2, rng.permutation(score), score), by=group),
        "class-never-predicted": dict(truth=group, pred=np.minimum(group, 3)),
        "undefined-metric": dict(truth=truth, pred=0 * truth),
        "biased-residuals": dict(truth=price + rng.normal(2, 4, 2000), pred=price),
        "uneven-residuals": dict(truth=price * rng.normal(1, 0.1, 2000), pred=price),
        "goal-unsupported": dict(truth=truth[:60], score=score[:60], threshold=sy.Goal(min_recall=0.95)),
        "few-clusters": dict(truth=truth, score=score, cluster=group),
        "population-shift": dict(truth=truth, score=score, reference=rare_score),
    }


@pytest.mark.parametrize("code", faults())
def test_each_fault_is_found(code):
    assert code in codes(**faults()[code])


def test_an_average_says_which_classes_it_left_out():
    report = sy.evaluate(list("aabbcc"), pred=list("aabbbd"))
    left_out = {
        found.details["metrics"][0]: found.details["labels"]
        for found in report.findings
        if found.code == "undefined-metric"
    }
    assert left_out == {"recall_macro": ["d"], "precision_macro": ["c"]}
    assert report["precision_macro"].value == pytest.approx((1 + 2 / 3 + 0) / 3)


def test_the_weak_slice_is_the_one_named():
    report = sy.evaluate(**faults()["weak-slice"])
    assert [name for name, part in report.result.slices["slice"].items() if part.weak] == ["2"]


def test_unlike_base_rates_do_not_make_every_slice_weak():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 2, 20_000)
    score = expit(rng.normal(0, 1, 20_000) + 4 * group - 2)
    assert "weak-slice" not in codes(rng.random(20_000) < score, score=score, by=group)


def test_a_slice_equals_its_rows_alone_and_one_class_breaks_nothing():
    truth, score = binary(np.random.default_rng(0), 300)
    group = np.where(np.arange(300) < 20, np.where(truth, "ones", "zeros"), "rest")
    slices = sy.evaluate(truth, score=score, by={"g": group}, threshold=0.3).result.slices["g"]
    alone = sy.evaluate(truth[20:], score=score[20:], threshold=0.3)
    assert slices["rest"].models["model"].metrics == alone.result.models["model"].metrics
    assert np.isnan(slices["ones"].models["model"].metrics["roc_auc"].value)


def test_numbers_are_binned_at_quartiles_whose_names_hold():
    age = np.arange(1, 101) + 0.123456
    slices = sy.evaluate(np.arange(100) % 2, pred=np.arange(100) % 3 % 2, by={"age": age}).result.slices[
        "age"
    ]
    assert {name: part.rows for name, part in slices.items()} == dict.fromkeys(
        ["≤ 25.6", "(25.6, 50.6]", "(50.6, 75.6]", "> 75.6"], 25
    )


def test_a_slice_is_not_weak_for_its_mix_of_classes():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 4, 20_000)
    truth = rng.random(20_000) < np.array([0, 0.03, 0.3, 0.3])[group]
    right = rng.random(20_000) < 0.9
    assert "weak-slice" not in codes(truth, pred=truth == right, by=group)
    assert "weak-slice" in codes(
        truth, pred=truth == (right & (rng.random(20_000) < np.where(group == 3, 0.8, 1))), by=group
    )


@pytest.mark.parametrize(
    ("by", "names"),
    [
        (np.minimum(np.arange(400), 40), ["≤ 39", "> 39"]),
        (["10 rooms", "2 rooms"] * 200, ["2 rooms", "10 rooms"]),
        (pd.Categorical(["high", "low"] * 200, ["low", "mid", "high"], ordered=True), ["low", "high"]),
    ],
)
def test_slices_come_in_a_natural_order(by, names):
    truth = np.arange(400) % 3 % 2
    assert list(sy.evaluate(truth, pred=truth, by={"g": by}).result.slices["g"]) == names


def test_the_gate_is_not_flattered_by_a_tuned_threshold():
    rng, too_high = np.random.default_rng(0), 0
    for _ in range(200):
        truth = rng.random(200) < 0.15
        result = sy.evaluate(
            truth, score=rng.normal(truth), threshold=sy.Goal(maximize="f1"), require="f1>=0.4"
        ).result
        cut = result.models["model"].threshold.value
        found, false = 0.15 * ndtr(1 - cut), 0.85 * ndtr(-cut)
        too_high += result.checks[0].bound > 2 * found / (found + false + 0.15)
    assert too_high <= 12


def test_diagnostics_can_be_required():
    truth, score = binary(np.random.default_rng(0))
    assert sy.evaluate(truth, score=score, require="calibration_error<=0.05").passed
    assert not sy.evaluate(truth, score=score**3, require="calibration_error<=0.05").passed
