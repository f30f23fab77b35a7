"""On random labels, ties, weights and types, each function returns what scikit-learn's does."""

import inspect
from functools import partial

import numpy as np
import pytest
import scipy.sparse
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st

from steelyard import InputError, metrics

pytestmark = pytest.mark.filterwarnings("ignore")

NAMES = [name for name in metrics.__all__ if hasattr(sklearn.metrics, name)]
PER_CLASS = [
    "precision_score",
    "recall_score",
    "f1_score",
    "jaccard_score",
    "precision_recall_fscore_support",
]
CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
SPELLINGS = [
    np.array([0, 1, 2, 3]),
    np.array([0, 1, 2, 3], np.uint8),
    np.array([-1.0, 1.0, 70.0, 300.0]),
    np.array([-128, 60, 127, 2**40]),
    np.array(["a", "b", "猫", "狗狗"]),
    np.array(["no", "yes", "yes sir", "z"], object),
]
rngs = st.integers(0, 2**32).map(np.random.default_rng)
few = settings(max_examples=30)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_same(tuple(ours.values()), tuple(theirs.values()))
    elif isinstance(theirs, tuple):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    elif isinstance(theirs, np.ndarray | float):
        assert isinstance(ours, np.ndarray if isinstance(theirs, np.ndarray) else float)
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9)
    else:
        assert ours == theirs


def agree(name, *args, raises=None, **options):
    """Both give the same answer or, only where `raises` names a kind of error, both raise that kind."""
    calls = [partial(getattr(library, name), *args, **options) for library in (metrics, sklearn.metrics)]
    if raises is None:
        assert_same(*(call() for call in calls))
        return
    with pytest.raises(InputError) as ours:
        calls[0]()
    with pytest.raises(raises) as theirs:
        calls[1]()
    kinds = (raises, ValueError, TypeError)
    assert [
        kind for kind in kinds if isinstance(theirs.value, kind) and not isinstance(ours.value, kind)
    ] == []


def refused_if(condition, kind=ValueError):
    return {"raises": kind if condition else None}


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def weights(rng, rows):
    """Eighths add without rounding, so both libraries meet the same ties."""
    return pick(rng, None, rng.integers(1, 4, rows), np.append(rng.integers(0, 9, rows - 1) / 8, 1))


def every_class(rng, classes):
    return rng.permutation(np.append(np.arange(classes), rng.integers(0, classes, rng.integers(1, 40))))


def scores(rng, *shape):
    return pick(
        rng, rng.normal(size=shape), rng.integers(-2, 3, shape), rng.random(shape, np.float32).round(1)
    )


def test_two_errors_are_not_taken_for_agreement():
    with pytest.raises(InputError):
        agree("f1_score", [0, 1], [0, 1, 1])
    with pytest.raises(pytest.fail.Exception):
        agree("f1_score", [0, 1], [0, 1], raises=ValueError)
    agree("f1_score", [0, 1], [0, 1, 1], raises=ValueError)
    agree("f1_score", [0, 1], [0, 1], average="mean", raises=TypeError)


def test_there_are_47_with_the_same_arguments():
    assert len(NAMES) == 47
    for name in NAMES:
        ours, theirs = (
            inspect.signature(getattr(lib, name)).parameters for lib in (metrics, sklearn.metrics)
        )
        assert list(ours)[: len(theirs)] == list(theirs), name
        for key, parameter in theirs.items():
            assert ours[key].kind == parameter.kind, (name, key)
            assert parameter.default == "deprecated" or repr(ours[key].default) == repr(parameter.default)


@few
@given(rngs)
def test_labels(rng):
    spelling, rows = pick(rng, *SPELLINGS), rng.integers(1, 40)
    truth, pred = spelling[rng.integers(0, rng.integers(1, 5), (2, rows))]
    weight = {"sample_weight": weights(rng, rows)}
    labels = pick(rng, None, rng.permutation(spelling)[: rng.integers(1, 5)])
    options = {**weight, "labels": labels, "zero_division": pick(rng, "warn", 0, 1, np.nan)}
    for name in ("accuracy_score", "zero_one_loss"):
        agree(name, truth, pred, normalize=pick(rng, True, False), **weight)
    for name in ("hamming_loss", "matthews_corrcoef", "balanced_accuracy_score"):
        agree(name, truth, pred, **weight)
    unlisted = refused_if(labels is not None and not np.isin(labels, truth).any())
    agree(
        "confusion_matrix",
        truth,
        pred,
        labels=labels,
        normalize=pick(rng, None, "true", "pred", "all"),
        **unlisted,
        **weight,
    )
    agree("multilabel_confusion_matrix", truth, pred, labels=labels, **weight)
    agree(
        "cohen_kappa_score",
        truth,
        pred,
        labels=labels,
        weights=pick(rng, None, "linear", "quadratic"),
        **unlisted,
        **weight,
    )
    agree("classification_report", truth, pred, output_dict=True, **options)
    options |= {
        "average": pick(rng, "binary", "micro", "macro", "weighted", None),
        "pos_label": spelling.tolist()[1],
    }
    seen = set(truth) | set(pred)
    has_no_positive = len(seen) > 2 or (len(seen) == 2 and spelling[1] not in seen)
    options |= refused_if(options["average"] == "binary" and has_no_positive)
    agree("fbeta_score", truth, pred, beta=pick(rng, 0, 0.5, 2, np.inf), **options)
    for name in PER_CLASS:
        if name != "jaccard_score" or options["zero_division"] is not np.nan:
            agree(name, truth, pred, **options)


@few
@given(rngs)
def test_two_labels_and_the_printed_report(rng):
    truth = every_class(rng, 2)
    pred = np.append(truth[0], rng.integers(0, 2, len(truth) - 1))
    weight = {"sample_weight": weights(rng, len(truth))}
    agree("class_likelihood_ratios", truth, pred, replace_undefined_by=pick(rng, np.nan, 1.0), **weight)
    agree("balanced_accuracy_score", truth, pred, adjusted=True)
    names = pick(rng, None, ["a rather long name", "b"])
    agree("classification_report", truth, pred.astype(pick(rng, bool, float)), digits=7, target_names=names)


@few
@given(rngs)
def test_multilabel(rng):
    rows = rng.integers(2, 20)
    truth, pred = (rng.random((2, rows, 3)) < rng.random()).astype(pick(rng, int, bool, float))
    weight = {"sample_weight": weights(rng, rows)}
    for name in ("roc_auc_score", "average_precision_score"):
        agree(name, truth, scores(rng, rows, 3), average=pick(rng, "micro", "macro", "weighted", None))
    truth, pred = (
        pick(rng, np.asarray, scipy.sparse.csr_array, scipy.sparse.coo_matrix)(t) for t in (truth, pred)
    )
    for name in ("accuracy_score", "zero_one_loss", "hamming_loss"):
        agree(name, truth, pred, **weight)
    options = {**weight, "labels": pick(rng, None, [2, 0])}
    agree("multilabel_confusion_matrix", truth, pred, samplewise=pick(rng, True, False), **options)
    agree("classification_report", truth, pred, output_dict=True, **options)
    for name in PER_CLASS:
        agree(name, truth, pred, average=pick(rng, "micro", "macro", "weighted", "samples", None), **options)


@few
@given(rngs)
def test_one_score_a_row(rng):
    spelling = pick(rng, *SPELLINGS)
    truth = spelling[every_class(rng, 2)]
    score, weight = scores(rng, len(truth)), {"sample_weight": weights(rng, len(truth))}
    options = {**weight, "pos_label": pick(rng, *spelling[:2].tolist())}
    agree("roc_auc_score", truth, score, max_fpr=pick(rng, None, 0.25, rng.random()), **weight)
    agree("average_precision_score", truth, score, **options)
    agree("confusion_matrix_at_thresholds", truth, score, **options)
    for name in CURVES:
        agree(name, truth, score, drop_intermediate=pick(rng, True, False), **options)
    agree("hinge_loss", truth, score.astype(float), **weight)
    agree("top_k_accuracy_score", truth, score, k=1, **weight)
    chances = rng.random(len(truth)).round(1)
    agree("log_loss", truth, chances, **weight)
    agree("brier_score_loss", truth, chances, scale_by_half=pick(rng, "auto", True, False), **options)
    agree("d2_brier_score", truth, chances, pos_label=options["pos_label"])
    agree("auc", np.sort(chances)[:: pick(rng, 1, -1)], score.astype(float))


@few
@given(rngs)
def test_a_column_a_class(rng):
    classes = rng.integers(3, 5)
    truth = pick(rng, *SPELLINGS)[every_class(rng, classes)]
    table = rng.multinomial(pick(rng, 4, 1024), np.ones(classes) / classes, len(truth))
    table, weight = table / table[0].sum(), {"sample_weight": pick(rng, None, rng.random(len(truth)))}
    average = pick(rng, "micro", "macro", "weighted", None)
    agree("roc_auc_score", truth, table, multi_class="ovr", average=average, **weight)
    agree("roc_auc_score", truth, table, multi_class="ovo", average=pick(rng, "macro", "weighted"))
    agree("average_precision_score", truth, table, average=pick(rng, average, "samples"), **weight)
    agree("top_k_accuracy_score", truth, table, k=pick(rng, 1, 2, 3), **weight)
    for name in ("log_loss", "brier_score_loss", "d2_log_loss_score", "d2_brier_score"):
        agree(name, pick(rng, truth, truth[:, None] == np.unique(truth)), table, **weight)
    agree("hinge_loss", truth, table, **weight)


@few
@given(rngs)
def test_regression(rng):
    rows = rng.integers(3, 40)
    shape = pick(rng, (rows,), (rows, 3))
    truth, pred = (pick(rng, rng.integers(1, 9, shape), rng.gamma(2, size=shape)) for _ in range(2))
    truth[-1], weight = 10, weights(rng, rows)
    if weight is not None:
        weight[0] = 1
    given_options = {
        "sample_weight": weight,
        "multioutput": pick(rng, "raw_values", "uniform_average", "variance_weighted", [1, 2, 0]),
        "alpha": pick(rng, 0.0, 0.25, 0.5, rng.random(), 1.0),
        "power": pick(rng, -1, 0, 1, 1.5, 2, 3),
    }
    for name in NAMES:
        function = getattr(metrics, name)
        if function.__module__.endswith(("regression", "skill")):
            taken = inspect.signature(function).parameters
            options = {key: value for key, value in given_options.items() if key in taken}
            multioutput = options.get("multioutput")
            if multioutput == "variance_weighted" and name not in ("r2_score", "explained_variance_score"):
                options["raises"] = TypeError
            elif isinstance(multioutput, list) and truth.ndim == 1:
                options["raises"] = TypeError if name == "root_mean_squared_error" else ValueError
            elif multioutput is None and truth.ndim == 2:  # It takes one output.
                options["raises"] = ValueError
            agree(name, truth, pred, **options)


@pytest.mark.parametrize("weighted", [False, True])
def test_rows_enough_for_blocks_and_threads(weighted):
    rng, rows = np.random.default_rng(0), 600_000
    truth, chances = rng.integers(0, 2, rows), rng.random(rows).round(5)
    weight = {"sample_weight": rng.integers(1, 9, rows) / 8 if weighted else None}
    agree("confusion_matrix", truth * 100, rng.integers(-3, 3, rows), **weight)
    agree("matthews_corrcoef", truth, chances > 0.5, **weight)
    for name in ("roc_auc_score", "average_precision_score", "log_loss", "r2_score", "median_absolute_error"):
        agree(name, truth, chances, **weight)
    agree("mean_poisson_deviance", truth, chances + 1, **weight)
    agree("mean_squared_error", truth.reshape(-1, 3), chances.reshape(-1, 3), multioutput="raw_values")
    agree("max_error", truth, chances)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("arrange", [np.asarray, np.sort, lambda scores: np.sort(scores)[::-1]])
def test_scores_that_differ_only_in_their_last_bits(arrange, weighted):
    rng, rows = np.random.default_rng(1), 20_000
    score = rng.choice([-1e300, -1.0, 0.5, 1e300], rows) * (1 + rng.integers(0, 5000, rows) * 2.0**-52)
    score[:4] = 0.0, -0.0, 5e-324, -5e-324
    weight = rng.integers(1, 9, rows) if weighted else None
    agree("confusion_matrix_at_thresholds", rng.integers(0, 2, rows), arrange(score), sample_weight=weight)
    agree("roc_auc_score", rng.integers(0, 2, rows), arrange(score), sample_weight=weight)
