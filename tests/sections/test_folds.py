"""`fold=`, and splitters that test a row several times or never."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

import steelyard as sy

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
SIZE = X[:, 0] + RNG.normal(size=120)
Y = (SIZE > 0).astype(int)
MODELS = {"bayes": GaussianNB(), "linear": LogisticRegression()}
REPEATED = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
SHUFFLED = ShuffleSplit(4, test_size=0.3, random_state=0)


def out_of_fold(cv):
    return pl.concat(
        pl.DataFrame(
            {"id": test, "fold": number, "y": Y[test]}
            | {
                name: each.fit(X[train], Y[train]).predict_proba(X[test])[:, 1]
                for name, each in MODELS.items()
            }
        )
        for number, (train, test) in enumerate(cv.split(X))
    )


def figures(report):
    estimates = [report[name, key] for name in MODELS for key in ("roc_auc", "accuracy", "log_loss")]
    return [end for each in estimates for end in (each.value, each.low, each.high)] + [
        figure for test in report.result.comparisons for figure in (test.p, test.low)
    ]


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("cv", [KFold(4, shuffle=True, random_state=1), REPEATED])
def test_a_file_gives_what_cross_validation_gives(cv, long):
    table, options = out_of_fold(cv), {"score": list(MODELS)}
    if long:
        table = table.unpivot(list(MODELS), index=["id", "fold", "y"])
        options = {"score": "value", "model": "variable"}
    from_file = sy.evaluate("y", data=table, fold="fold", on="id", require="auc>0.6", **options)
    fitted = sy.evaluate_model(MODELS, X, Y, cv=cv, require="auc>0.6")
    assert figures(from_file) == pytest.approx(figures(fitted))
    assert from_file.result.checks[0].bound == pytest.approx(fitted.result.checks[0].bound)
    assert (from_file.result.rows, from_file.result.level, from_file.result.folds[0]) == (120, 0.95, "0")


@pytest.mark.parametrize("cv", [REPEATED, SHUFFLED])
def test_a_row_may_be_tested_several_times_or_never(cv):
    report = sy.evaluate_model(MODELS, X, Y, cv=cv, by=X[:, 1] > 0)
    by_fold = {name: cross_val_score(model, X, Y, cv=cv, scoring="roc_auc") for name, model in MODELS.items()}
    tested = np.concatenate([test for _, test in cv.split(X)])
    assert (report.result.rows, report.result.predictions) == (len(set(tested)), len(tested))
    for name, values in by_fold.items():
        assert report.result.models[name].folds["roc_auc"] == pytest.approx(values)
        assert report[name, "roc_auc"].value == pytest.approx(values.mean())
    gaps, (train, test) = by_fold["bayes"] - by_fold["linear"], next(cv.split(X))
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + len(test) / len(train)))
    assert report.result.comparisons[0].p >= 2 * stats.t.sf(abs(t), len(gaps) - 1) - 1e-9


def test_repeating_the_same_folds_adds_no_rows():
    splits = list(KFold(3).split(X))
    once, often = (sy.evaluate_model(Ridge(), X, SIZE, cv=splits * times)["mae"] for times in (1, 6))
    assert often.value == pytest.approx(once.value)
    assert often.high - often.low == pytest.approx(once.high - once.low, rel=0.1)


def test_a_rare_class_is_counted_once():
    rare = (np.sort(SIZE)[-21] < SIZE).astype(int)
    report = sy.evaluate_model(GaussianNB(), X, rare, cv=REPEATED)
    assert [found.details["count"] for found in report.findings if found.code == "too-few-positives"] == [20]


def test_fitting_in_parallel_changes_nothing():
    from joblib import parallel_config

    with parallel_config("threading"):
        reports = [sy.evaluate_model(MODELS, X, Y, cv=REPEATED, n_jobs=jobs) for jobs in (None, 2)]
    assert reports[0].to_json() == reports[1].to_json()


def test_rows_without_a_fold_can_be_dropped():
    table = out_of_fold(KFold(4)).with_columns(pl.col("fold").replace(0, None))
    with pytest.raises(sy.InputError, match="30 missing values"):
        sy.evaluate("y", score="bayes", data=table, fold="fold")
    report = sy.evaluate("y", score="bayes", data=table, fold="fold", missing="drop")
    by_fold = [roc_auc_score(part["y"], part["bayes"]) for part in table.drop_nulls().partition_by("fold")]
    assert (report.result.dropped, report["roc_auc"].value) == (30, pytest.approx(np.mean(by_fold)))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (pl.lit(1).alias("fold"), {}, "leaves rows to train on"),
        (pl.col("id") // 2, {"on": "id"}, "differs between the rows"),
        (pl.col("id"), {"bins": 100}, "`fold=` needs all the rows"),
    ],
)
def test_what_is_refused(change, options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate(
            "y", score="bayes", data=out_of_fold(KFold(4)).with_columns(change), fold="fold", **options
        )


@pytest.mark.parametrize("fold", [None, np.arange(240) % 3])
def test_quantiles_in_long_format(fold):
    ids, widths = np.arange(240) % 120, np.repeat([1.0, 2.0], 120)
    quantiles = {0.1: X[ids, 0] - widths, 0.9: X[ids, 0] + widths}
    report = sy.evaluate(SIZE[ids], quantiles=quantiles, model=widths.astype(int), on=ids, fold=fold)
    for width in (1, 2):
        assert report[str(width), "coverage"].value == pytest.approx(np.mean(abs(SIZE - X[:, 0]) <= width))


def test_an_error_calls_an_array_of_folds_by_its_option():
    with pytest.raises(sy.InputError, match=r"^fold has no fold that leaves rows"):
        sy.evaluate([0, 1, 0, 1], score=[0.1, 0.8, 0.4, 0.6], fold=[1, 1, 1, 1])
