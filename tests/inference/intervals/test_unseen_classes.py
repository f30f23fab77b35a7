"""Averages over classes allow for the classes that the sample lacks."""

import numpy as np
import pytest

import steelyard as sy

AVERAGES = ["balanced_accuracy", "recall_macro", "precision_macro", "f1_macro"]


def labelled(sizes):
    """Every fifth row is taken for the next class."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return truth, np.where(np.arange(len(truth)) % 5, truth, (truth + 1) % len(sizes))


@pytest.mark.parametrize("key", AVERAGES)
def test_a_listed_class_without_rows_may_take_any_value(key):
    truth, pred = labelled([500, 400, 300])
    seen, listed = (sy.evaluate(truth, pred=pred, labels=range(count))[key] for count in (3, 4))
    assert listed.value == seen.value
    assert (listed.low, listed.high) == pytest.approx((3 * seen.low / 4, (3 * seen.high + 1) / 4))


@pytest.mark.parametrize("key", AVERAGES)
def test_classes_seen_once_stand_for_others_unless_all_are_listed(key):
    truth, pred = labelled([50] * 10 + [2] * 4 + [1] * 6)
    listed, unlisted = (sy.evaluate(truth, pred=pred, labels=labels)[key] for labels in (range(20), None))
    unseen = 1.5 * 6 * 5 / (2 * (4 + 1))
    expected = 20 * listed.low / (20 + unseen), (20 * listed.high + unseen) / (20 + unseen)
    assert (unlisted.low, unlisted.high) == pytest.approx(expected)


def test_a_label_that_is_only_predicted_is_no_unseen_class():
    truth, pred = labelled([5000, 4000, 3000])
    pred[:10] = 3
    estimate = sy.evaluate(truth, pred=pred)["balanced_accuracy"]
    assert estimate.high - estimate.low < 0.02


def test_one_class_of_two_leaves_half_of_balanced_accuracy_open():
    estimate = sy.evaluate([1] * 500, pred=[1] * 500)["balanced_accuracy"]
    assert estimate.low < 0.5


def test_a_summary_knows_that_its_classes_were_listed():
    truth, pred = labelled([500, 400, 300])
    whole = sy.evaluate(truth, pred=pred, labels=range(4))["f1_macro"]
    assert sy.summarize(truth, pred=pred, labels=range(4)).report()["f1_macro"] == whole


@pytest.mark.parametrize(("key", "known"), [("roc_auc_ovr", 3 / 4), ("roc_auc_ovo", 9 / 16)])
def test_a_mean_auc_allows_for_a_column_whose_class_has_no_rows(key, known):
    truth, _ = labelled([500, 400, 300])
    proba = (np.random.default_rng(0).dirichlet(np.ones(3), len(truth)) + np.eye(3)[truth] / 4) / 1.25
    seen = sy.evaluate(truth, proba=proba)[key]
    listed = sy.evaluate(truth, proba=np.pad(proba, [(0, 0), (0, 1)]), labels=range(4))[key]
    assert (listed.low, listed.high) == pytest.approx((known * seen.low, known * seen.high + 1 - known))
