"""Inputs on which evaluation tools are known to go wrong."""

import math
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

from steelyard import metrics as m
from steelyard.errors import InputError

approx = pytest.approx
REGRESSION = [
    getattr(m, name) for name in m.__all__ if getattr(m, name).__module__.endswith(("regression", "skill"))
]
OF_SCORES = [m.roc_auc_score, m.average_precision_score, m.ks_score, m.roc_curve, m.log_loss, m.hinge_loss]


def test_integers_do_not_wrap():
    truth, pred = np.uint8([3, 10, 200]), np.uint8([5, 40, 199])
    assert (m.max_error(truth, pred), m.median_absolute_error(truth, pred)) == (30, 2)
    assert m.auc(np.uint8([200, 100, 0]), np.uint8([200, 200, 200])) == 40_000


@pytest.mark.parametrize("metric", REGRESSION)
@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32])
def test_a_narrow_type_gives_the_wide_answer(metric, dtype):
    truth, pred = np.array([3.0, 10, 255, 1]), np.array([5.0, 250, 1, 255])
    assert metric(truth.astype(dtype), pred.astype(dtype)) == approx(metric(truth, pred), rel=1e-13)


def test_narrow_floats_neither_overflow_nor_lose_counts():
    truth, pred = np.float16([0, 600]), np.float16([300, 300])
    assert (m.mean_squared_error(truth, pred), m.r2_score(truth, pred)) == (90_000, 0)
    weight = np.float32([2**24, 1, 1])
    assert m.accuracy_score([1, 1, 1], [1, 1, 1], normalize=False, sample_weight=weight) == 2**24 + 2
    assert m.confusion_matrix([1, 1, 1], [1, 1, 1], labels=[0, 1], sample_weight=weight)[1, 1] == 2**24 + 2


@pytest.mark.parametrize("metric", [m.r2_score, m.d2_absolute_error_score, m.d2_tweedie_score])
def test_a_constant_target(metric):
    assert metric([0.1] * 3, [0.2] * 3) == 0
    assert metric([0.1] * 3, [0.1] * 3) == 1
    assert metric([7, 0.1, 0.1, 0.1], [0.2] * 4, sample_weight=[0, 0.3, 0.7, 0.1]) == 0


def test_a_constant_target_without_force_finite():
    assert m.r2_score([0.1] * 3, [0.2] * 3, force_finite=False) == -math.inf
    assert m.explained_variance_score([0.1] * 3, [0.1, 0.2, 0.3]) == 0
    with pytest.warns(m.UndefinedMetricWarning):
        assert math.isnan(m.d2_log_loss_score([1, 1], [0.2, 0.9], labels=[0, 1]))


@pytest.mark.parametrize("container", [list, np.array, pl.Series, lambda v: pd.Series(v, dtype="Int64")])
def test_large_whole_numbers_stay_apart(container):
    large = [2**53, 2**53 + 1]
    assert m.accuracy_score(container(large), container(large[::-1])) == 0
    assert m.roc_auc_score([0, 1], container(large)) == 1
    assert m.precision_recall_curve([0, 1], container(large))[2].tolist() == large


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_named_probability_columns_are_matched_by_name(frame):
    table = frame({"pear": [0.9, 0.2], "fig": [0.1, 0.8]})
    assert m.log_loss(["pear", "fig"], table) == approx(0.164252, abs=1e-6)
    assert m.brier_score_loss(["pear", "fig"], table) == approx(0.025)
    three = frame({"p_c": [0.8, 0.1, 0.1], "p_a": [0.1, 0.8, 0.1], "p_b": [0.1, 0.1, 0.8]})
    assert m.roc_auc_score(["c", "a", "b"], three, multi_class="ovr") == 1
    assert m.top_k_accuracy_score(["c", "a", "b"], three, k=1) == 1
    assert m.log_loss(["pear", "fig"], frame({"x": [0.1, 0.8], "y": [0.9, 0.2]})) == approx(
        0.164252, abs=1e-6
    )


def test_128_bit_labels():
    labels = pl.Series([1, 2**100, 2**100 + 1], dtype=pl.Int128)
    assert m.accuracy_score(labels, labels.gather([0, 2, 1])) == approx(1 / 3)


def test_a_repeated_column_name():
    table = pd.DataFrame([[0, 1], [1, 0]], columns=["a", "a"])
    with pytest.raises(InputError, match=r"several columns named 'a'\. Rename"):
        m.accuracy_score(table, table)


def test_two_frames_are_matched_by_their_column_names():
    table = pd.DataFrame({"a": [1, 0], "b": [0, 1]})
    assert m.accuracy_score(table, table[["b", "a"]]) == m.r2_score(table, table[["b", "a"]]) == 1


def test_values_for_each_class_stay_in_sorted_order_with_named_columns():
    table = pd.DataFrame({"c": [0.8, 0.1, 0.1], "a": [0.1, 0.8, 0.8], "b": [0.1, 0.1, 0.1]})
    aucs = m.roc_auc_score(["c", "a", "b"], table, multi_class="ovr", average=None)
    assert aucs.tolist() == [0.75, 0.5, 1]
    assert m.average_precision_score(["c", "a", "b"], table, average=None) == approx([1 / 2, 1 / 3, 1])


@pytest.mark.parametrize("labels", [["a", "b", np.nan], ["a", "b", None], [0, 1, np.nan], [0, 1, None]])
def test_a_missing_label(labels):
    with pytest.raises(InputError, match=r"y_true has 1 missing value, at position 2"):
        m.accuracy_score(labels, labels)


@pytest.mark.parametrize("metric", REGRESSION + OF_SCORES)
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_number_that_is_not_finite(metric, bad):
    with pytest.raises(InputError, match=r"(missing|infinite) value, at position 2"):
        metric([1, 1, 1] if metric in REGRESSION else [0, 1, 1], [0.5, 0.5, bad])


def test_one_class():
    with pytest.warns(m.UndefinedMetricWarning, match="only one class") as caught:
        assert math.isnan(m.roc_auc_score([1, 1, 1], [0.2, 0.6, 0.9]))
    assert caught[0].filename == __file__
    assert m.hinge_loss([1, 1], [2.0, 3.0]) == 0


def test_rankings():
    assert m.roc_auc_score([0, 0, 1, 1], [0, 1, 1, 1]) == 0.75
    assert m.roc_auc_score([1, 1, 0, 0], [0.1, 0.6, 0.5, 0.9]) == 0.25
    assert m.roc_auc_score([0, 1, 0, 1], [0.8, 0.9, -3, 1.2]) == 1
    assert m.average_precision_score([1] + [0] * 9, [0.3] * 10) == approx(0.1)
    truth, score = np.array([0, 1, 0, 1]), np.array([0.2, 0.5, 0.5, 0.8])
    for order in ([0, 1, 2, 3], [3, 2, 1, 0]):
        assert m.roc_auc_score(truth[order], score[order]) == 7 / 8
        assert m.average_precision_score(truth[order], score[order]) == approx(5 / 6)


def test_which_class_is_positive():
    truth, score = ["fraud", "fraud", "ok", "ok"], [0.9, 0.4, 0.5, 0.1]
    assert m.roc_auc_score(truth, score, pos_label="fraud") == 0.75
    with pytest.raises(InputError, match="not a label"):
        m.roc_auc_score(truth, score, pos_label="Fraud")
    with pytest.raises(InputError, match="pos_label="):
        m.roc_curve(truth, score)


@pytest.mark.parametrize("metric", [m.accuracy_score, m.mean_squared_error, *OF_SCORES])
def test_a_negative_weight(metric):
    with pytest.raises(InputError, match="sample_weight has 1 negative value, at position 2"):
        metric([0, 1, 1], [0, 1, 0], sample_weight=[1, 2, -1])


def test_a_class_absent_from_a_slice():
    assert m.f1_score(pd.Categorical(["a", "b"], ["a", "b", "c"]), ["a", "b"], average="macro") == 1


def test_the_same_ids_in_another_order():
    truth, pred = pd.Series([1, 0, 0], list("abc")), pd.Series([0, 0, 1], list("cba"))
    with pytest.raises(InputError, match=r"by id.*by position"):
        m.accuracy_score(truth, pred)
    with pytest.raises(InputError, match="sample_weight"):
        m.accuracy_score(truth, truth.to_numpy(), sample_weight=pred)
    with pytest.warns(UserWarning, match="by position"):
        assert m.accuracy_score(pd.Series([1, 0, 0], [2, 0, 1]), pd.Series([1, 0, 0])) == 1


def test_a_column_against_a_vector():
    assert m.mean_squared_error([1, 2, 4], [[1], [2], [5]]) == approx(1 / 3)


def test_a_zero_target():
    with pytest.warns(UserWarning, match="zeros"):
        assert m.mean_absolute_percentage_error([0, 10], [1, 11]) == approx(2.0**51)


def test_certain_and_wrong_is_clipped_at_the_types_precision():
    assert m.log_loss([1, 0], [0.0, 0.0]) == approx(18.021827)
    assert m.log_loss([1, 0], np.float32([0, 0])) == approx(23 * math.log(2) / 2)


def test_many_labels_take_linear_memory():
    labels = np.arange(200_000)
    m.matthews_corrcoef(labels[:300], labels[:300])
    tracemalloc.start()
    values = [m.matthews_corrcoef(labels, labels), m.cohen_kappa_score(labels, labels)]
    values += [m.f1_score(labels, labels, average="macro"), m.balanced_accuracy_score(labels, labels)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values == approx([1] * 4)
    assert peak < 1000 * len(labels)


def test_a_score_on_the_threshold_is_flagged():
    recalls, thresholds = m.metric_at_thresholds([0, 1, 1], [0.2, 0.5, 0.8], m.recall_score)
    assert recalls[thresholds == 0.5] == 1


@pytest.mark.parametrize("metric", REGRESSION + OF_SCORES)
def test_input_is_never_changed(metric):
    truth, output = np.array([1.0, 0, 1, 0]) + (metric in REGRESSION), np.array([0.9, 0.1, 0.3, 0.5])
    before = truth.tolist(), output.tolist()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        metric(truth, output)
    assert (truth.tolist(), output.tolist()) == before


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: m.f1_score([0, 1], [0, 1], average="mean"), TypeError, "Choose from"),
        (lambda: m.accuracy_score(None, [0, 1]), TypeError, "must be a list"),
        (lambda: m.accuracy_score([0, 1], ["0", "1"]), ValueError, "mix text"),
        (lambda: m.accuracy_score([0, 1], [0.2, 0.9]), ValueError, "Turn scores into classes"),
        (lambda: m.accuracy_score([], []), ValueError, "no rows"),
        (lambda: m.r2_score([1, 2], [1, 2, 3]), ValueError, "2 rows but y_pred has 3"),
        (lambda: m.r2_score([1, 2], ["1", "x"]), ValueError, "text"),
        (lambda: m.r2_score([1, 2], [1, 2], sample_weight=[0, 0]), ValueError, "zero"),
        (lambda: m.roc_auc_score([0, 1], [1, 2], sample_weight=[1e-200] * 2), ValueError, "Scale the"),
        (lambda: m.log_loss([0, 1], [0.2, 1.5]), ValueError, "position 1"),
    ],
)
def test_bad_input_is_named(call, kind, words):
    with pytest.raises(kind, match=words) as caught:
        call()
    assert isinstance(caught.value, InputError)
