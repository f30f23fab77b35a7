"""What scikit-learn lacks, its other names, and its tools."""

import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
import sklearn.exceptions
import sklearn.metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from steelyard import metrics as m
from steelyard.metrics import sweep

RNG = np.random.default_rng(0)
TRUTH, PRED = RNG.integers(0, 2, (2, 60))
SCORE, WEIGHT = RNG.random(60).round(1), RNG.integers(0, 4, 60)


def test_rates_of_the_negative_class():
    weight = {"sample_weight": WEIGHT}
    specificity = sklearn.metrics.recall_score(TRUTH, PRED, pos_label=0, **weight)
    assert m.specificity_score(TRUTH, PRED, **weight) == pytest.approx(specificity)
    assert m.fpr_score(TRUTH, PRED, **weight) == pytest.approx(1 - specificity)
    npv = sklearn.metrics.precision_score(TRUTH, PRED, pos_label=0, **weight)
    assert m.npv_score(TRUTH, PRED, **weight) == pytest.approx(npv)
    assert m.specificity_score([0, 1, 2, 2], [0, 2, 2, 1], average=None) == pytest.approx([1, 2 / 3, 1 / 2])


def test_a_class_that_is_every_row_has_no_specificity_whatever_the_weights():
    weight = [0.1, 0.7, 0.3]
    values = m.specificity_score(
        [0, 0, 0], [0, 1, 2], average=None, sample_weight=weight, zero_division=np.nan
    )
    assert np.isnan(values).tolist() == [True, False, False]


@pytest.mark.parametrize("seed", range(5))
def test_a_class_that_is_always_predicted_has_no_correlation_whatever_the_weights(seed):
    rng = np.random.default_rng(seed)
    for classes in (3, 50):
        truth = rng.integers(0, classes, 40)
        assert m.matthews_corrcoef(truth, [2] * 40, sample_weight=rng.random(40)) == 0


def test_ks_is_the_two_sample_statistic():
    truth, score = TRUTH.repeat(WEIGHT), SCORE.repeat(WEIGHT)
    expected = scipy.stats.ks_2samp(score[truth == 1], score[truth == 0], method="asymp").statistic
    assert m.ks_score(truth, score) == pytest.approx(expected)
    assert m.ks_score(TRUTH, SCORE, sample_weight=WEIGHT) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("weight", [None, WEIGHT])
@pytest.mark.parametrize("truth", [TRUTH, TRUTH == 1])
@pytest.mark.parametrize(
    "metric",
    [
        *(m.accuracy_score, m.zero_one_loss, m.hamming_loss, m.matthews_corrcoef, m.cohen_kappa_score),
        *(m.class_likelihood_ratios, m.confusion_matrix, m.multilabel_confusion_matrix, m.npv_score),
        m.precision_recall_fscore_support,
        partial(m.balanced_accuracy_score, adjusted=True),
        partial(m.cohen_kappa_score, weights="linear", labels=[1, 0]),
        partial(m.confusion_matrix, normalize="pred", labels=[1, 5, 0]),
        partial(m.fbeta_score, beta=2, average="weighted", labels=[1, 5]),
        partial(m.precision_score, pos_label=0, zero_division=np.nan),
    ],
)
def test_a_sweep_equals_a_call_for_each_threshold(metric, truth, weight, monkeypatch):
    monkeypatch.setattr(sweep, "_THRESHOLDS_AT_ONCE", 4)
    values, thresholds = m.metric_at_thresholds(truth, SCORE, metric, sample_weight=weight)
    expected = np.array([metric(truth, (cut <= SCORE) * 1, sample_weight=weight) for cut in thresholds])
    np.testing.assert_allclose(values, expected, atol=1e-12, strict=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("truth", [TRUTH * 0, TRUTH * 0 + 1, TRUTH * 2 - 1])
def test_a_sweep_sees_the_classes_that_each_call_would(truth):
    macro = {"average": "macro"}
    ours = m.metric_at_thresholds(truth, SCORE, m.f1_score, metric_params=macro)
    theirs = sklearn.metrics.metric_at_thresholds(truth, SCORE, sklearn.metrics.f1_score, metric_params=macro)
    np.testing.assert_allclose(ours, theirs)


def test_a_sweep_reads_the_rows_once(monkeypatch):
    monkeypatch.setattr("steelyard.metrics.outcomes.read_pair", None)
    assert len(m.metric_at_thresholds(TRUTH, SCORE, m.f1_score)[0]) == len(set(SCORE))


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        lambda values: np.array(values, object),
        lambda values: np.array(values).repeat(2)[::2],
        pd.Series,
        pd.DataFrame,
        lambda values: pd.Series(values, dtype=object),
        lambda values: pd.Series(values, dtype="category"),
        pl.Series,
    ],
)
@pytest.mark.parametrize("spelling", [[0, 1], [False, True], [-1.0, 1.0], [7, 1000], ["否", "是"]])
def test_every_container_gives_one_answer(container, spelling):
    truth, pred = (container([spelling[code] for code in codes]) for codes in (TRUTH, PRED))
    assert m.confusion_matrix(truth, pred).tolist() == sklearn.metrics.confusion_matrix(TRUTH, PRED).tolist()
    auc = m.roc_auc_score(truth, container(SCORE.tolist()), sample_weight=container(WEIGHT.tolist()))
    assert auc == pytest.approx(sklearn.metrics.roc_auc_score(TRUTH, SCORE, sample_weight=WEIGHT))


def test_other_names_are_scikit_learns():
    assert m.silhouette_score is sklearn.metrics.silhouette_score
    assert all(hasattr(m, name) for name in sklearn.metrics.__all__)
    assert not hasattr(m, "no_such_score")


def test_a_filter_on_scikit_learns_warning_catches_ours():
    with warnings.catch_warnings():
        warnings.simplefilter("error", sklearn.exceptions.UndefinedMetricWarning)
        with pytest.raises(m.UndefinedMetricWarning) as caught:
            m.precision_score([0, 1], [0, 0])
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_inside_a_parallel_grid_search():
    features, truth = make_classification(random_state=0)
    scoring = {
        "our f1": m.make_scorer(m.f1_score),
        "our auc": m.make_scorer(m.roc_auc_score, response_method="predict_proba"),
        "f1": "f1",
        "auc": "roc_auc",
    }
    search = GridSearchCV(
        LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit=False, n_jobs=2, cv=2
    )
    results = search.fit(features, truth).cv_results_
    for name in ("f1", "auc"):
        assert results[f"mean_test_our {name}"] == pytest.approx(results[f"mean_test_{name}"])
