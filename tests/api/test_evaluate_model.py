import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import steelyard as sy

X, Y = make_classification(300, 8, n_informative=4, flip_y=0.1, random_state=0)
TEXT = np.array(["ok", "fraud"])[Y]


class LabelsOnly(ClassifierMixin, BaseEstimator):
    def fit(self, features, truth):
        self.classes_ = np.unique(truth)
        return self

    def predict(self, features):
        return self.classes_[(features[:, 0] > 0).astype(int)]


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()])
@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_the_score_is_that_of_the_positive_class(model, positive):
    model.fit(X, TEXT)
    report = sy.evaluate_model(model, X, TEXT, positive=positive)
    assert report["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(TEXT == "ok", model.decision_function(X))
    )
    assert report["recall"].value == pytest.approx(
        metrics.recall_score(TEXT, model.predict(X), pos_label=positive)
    )


def test_columns_follow_the_models_classes_in_any_order_of_labels():
    features, truth = make_classification(300, n_classes=4, n_informative=6, random_state=0)
    model = LogisticRegression().fit(features[truth != 1], truth[truth != 1])
    report = sy.evaluate_model(model, features[truth != 3], truth[truth != 3], labels=[3, 2, 1, 0])
    expected = metrics.confusion_matrix(
        truth[truth != 3], model.predict(features[truth != 3]), labels=[3, 2, 1, 0]
    )
    assert report.result.models["model"].confusion.counts == expected.tolist()


def test_models_of_unlike_outputs_are_compared_on_what_they_share():
    models = {
        "labels": LabelsOnly().fit(X, Y),
        "margin": RidgeClassifier().fit(X, Y),
        "proba": LogisticRegression().fit(X, Y),
    }
    report = sy.evaluate_model(models, X, Y)
    assert (report.result.primary, list(report.result.models)) == ("f1", list(models))
    for name, model in models.items():
        assert report[name, "f1"].value == pytest.approx(metrics.f1_score(Y, model.predict(X)))
    assert "labels" in str(report)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_boosting_libraries(library):
    module, prefix = pytest.importorskip(library), {"lightgbm": "LGBM", "xgboost": "XGB"}[library]
    frame = pd.DataFrame(X).add_prefix("x")
    classifier = getattr(module, f"{prefix}Classifier")(n_estimators=5, n_jobs=1).fit(frame, Y)
    regressor = getattr(module, f"{prefix}Regressor")(n_estimators=5, n_jobs=1).fit(frame, Y)
    expected = metrics.roc_auc_score(Y, classifier.predict_proba(frame)[:, 1])
    assert sy.evaluate_model(classifier, frame, Y)["roc_auc"].value == pytest.approx(expected)
    assert sy.evaluate_model(regressor, frame, Y)["r2"].value == pytest.approx(regressor.score(frame, Y))
    assert len(sy.evaluate_model(classifier, frame, Y, cv=3).result.models["model"].folds["roc_auc"]) == 3


def test_cross_validation_matches_scikit_learns_and_leaves_the_models_unfitted():
    folds = KFold(10, shuffle=True, random_state=0)
    models = {"linear": LogisticRegression(), "tree": DecisionTreeClassifier(max_depth=3, random_state=0)}
    report = sy.evaluate_model(models, X, Y, cv=folds)
    by_fold = {
        name: cross_val_score(model, X, Y, cv=folds, scoring="roc_auc") for name, model in models.items()
    }
    for name, model in models.items():
        pooled = cross_val_predict(model, X, Y, cv=folds, method="predict_proba")[:, 1]
        assert report[name, "brier"].value == pytest.approx(metrics.brier_score_loss(Y, pooled))
        assert report[name, "roc_auc"].value == pytest.approx(by_fold[name].mean())
        assert report.result.models[name].folds["roc_auc"] == pytest.approx(by_fold[name])
        assert not hasattr(model, "classes_")
    pair = report.comparisons[0]
    se = np.sqrt(np.var(by_fold["linear"] - by_fold["tree"], ddof=1) * (1 / 10 + 1 / 9))
    assert (pair.method, pair.p) == (
        "corrected-t",
        pytest.approx(2 * stats.t.sf(abs(pair.difference) / se, 9)),
    )
    assert sy.Report.from_dict(json.loads(report.to_json())).to_dict() == report.to_dict()


def test_folds_of_unlike_base_rates_do_not_reverse_a_score():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(10), 40)
    truth = rng.random(400) < (site + 2) / 13
    report = sy.evaluate_model(
        DummyClassifier(), site[:, None], truth, cv=GroupKFold(10), cluster=site, require="auc<0.5"
    )
    assert (report["roc_auc"].value, report["gini"].value, report.passed) == (0.5, 0, False)
    assert "reversed-score" not in {finding.code for finding in report.findings}


@pytest.mark.parametrize("cv", [None, KFold(3)])
def test_a_model_is_judged_by_its_own_threshold_unless_given_another(cv):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(X, Y)
    predicted = model.predict(X) if cv is None else cross_val_predict(model, X, Y, cv=cv)
    own, given = (sy.evaluate_model(model, X, Y, cv=cv, threshold=threshold) for threshold in (None, 0.5))
    assert own["recall"].value == pytest.approx(metrics.recall_score(Y, predicted))
    assert own["recall"].value > given["recall"].value
    assert own["roc_auc"] == given["roc_auc"]


@pytest.mark.parametrize(
    ("model", "features"),
    [
        (LogisticRegression(), sparse.coo_matrix(X)),
        *((SVC(kernel="precomputed"), form(X @ X.T)) for form in (np.array, pd.DataFrame, pl.DataFrame)),
    ],
)
def test_features_that_are_not_cut_by_rows_alone(model, features):
    expected = cross_val_score(
        model, features if sparse.issparse(features) else np.array(features), Y, cv=KFold(3)
    ).mean()
    assert sy.evaluate_model(model, features, Y, cv=KFold(3))["accuracy"].value == pytest.approx(expected)


def test_folds_keep_clusters_together():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": np.repeat(rng.normal(size=60), 5), "patient": np.repeat(np.arange(60), 5)})
    truth, nearest = np.repeat(rng.integers(0, 2, 60), 5), KNeighborsClassifier(1)
    assert sy.evaluate_model(nearest, frame, truth, cv=5)["accuracy"].value > 0.95
    assert sy.evaluate_model(nearest, frame, truth, cv=5, cluster="patient")["accuracy"].value < 0.7


def test_rows_that_no_fold_tests_are_not_judged():
    features, truth = make_regression(120, 3, noise=5, random_state=0)
    report = sy.evaluate_model(Ridge(), features, truth, cv=TimeSeriesSplit(3))
    errors = -cross_val_score(
        Ridge(), features, truth, cv=TimeSeriesSplit(3), scoring="neg_mean_squared_error"
    )
    assert (report.result.rows, report["mse"].value) == (90, pytest.approx(errors.mean()))


def test_rows_without_a_truth_are_neither_fitted_nor_judged():
    truth = [None, None, *TEXT[2:]]
    result = sy.evaluate_model(LogisticRegression(), X, truth, cv=3, missing="drop").result
    assert (result.rows, result.dropped) == (298, 2)


@pytest.mark.parametrize(
    ("model", "truth", "options", "message"),
    [
        (LogisticRegression(), Y, {}, "not fitted"),
        (LogisticRegression, Y, {}, "is a class"),
        (Y, Y, {}, "`evaluate`"),
        (LogisticRegression().fit(X, Y), TEXT, {}, "no label in common"),
        (LogisticRegression().fit(X, Y), Y[1:], {}, "299 rows but X has 300"),
        (LogisticRegression(), Y, {"cv": 1}, "at least 2"),
        (LogisticRegression(), Y, {"cv": 500}, "cannot be split"),
        (LogisticRegression(), Y, {"cv": GroupKFold(3)}, "`cluster=`"),
        (LogisticRegression(), Y, {"cv": [(range(200), range(200, 400))]}, "cannot be split"),
        (LogisticRegression(), np.arange(300) == 0, {"cv": KFold(3)}, "one class only"),
        (IsolationForest(n_estimators=5, random_state=0).fit(X), Y, {}, "predicts -1 for an outlier"),
        ([LogisticRegression()], Y, {}, "as a dict"),
        (LogisticRegression(), Y, {"cv": 3, "n_jobs": 0}, "`n_jobs=`"),
        (LogisticRegression(), Y, {"cv": [(range(200), range(150, 300))]}, "both sides"),
    ],
)
def test_refusals(model, truth, options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate_model(model, X, truth, **options)


def test_names_in_an_index_and_in_goals_by_model_are_looked_up_in_x():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 120)
    X = pd.DataFrame(
        {"x": y + rng.normal(size=120), "amount": rng.gamma(2, size=120), "site": np.arange(120) % 2}
    )
    models, goal = {"a": LogisticRegression().fit(X, y)}, sy.Goal(cost_fp=1, cost_fn="amount")
    for given, plain in [
        (dict(threshold={"a": goal}), dict(threshold=goal)),
        (dict(by=X.columns[2:]), dict(by="site")),
    ]:
        assert (
            sy.evaluate_model(models, X, y, **given).to_dict()
            == sy.evaluate_model(models, X, y, **plain).to_dict()
        )


def test_a_cross_validated_report_is_not_saved_over_its_reference(tmp_path):
    X, y = make_classification(100, random_state=0)
    path = tmp_path / "earlier.csv"
    pd.DataFrame({"model": np.linspace(0, 1, 50)}).to_csv(path, index=False)
    before = path.read_bytes()
    report = sy.evaluate_model(LogisticRegression(), X, y, cv=3, reference=path)
    with pytest.raises(sy.InputError):
        report.save(path)
    assert path.read_bytes() == before


def test_folds_do_not_depend_on_how_clusters_are_spelled():
    rng = np.random.default_rng(0)
    truth, ids = rng.integers(0, 2, 300), rng.integers(0, 30, 300)
    features = (truth + rng.normal(size=300))[:, None]
    aucs = {
        sy.evaluate_model(LogisticRegression(), features, truth, cv=3, cluster=spelled)["roc_auc"].value
        for spelled in (ids, ids * 1000, -ids, ids * 1.0, ids.astype(str))
    }
    assert len(aucs) == 1


@pytest.mark.parametrize("cv", [None, KFold(3)])
@pytest.mark.parametrize("options", [{"positive": 0}, {"positive": 1}, {"labels": [2, 1, 0]}, {}])
def test_ties_go_as_predict_has_them(cv, options):
    truth = Y if "positive" in options else np.where(X[:, 0] > 1, 2, Y)
    model = KNeighborsClassifier(4).fit(X, truth)
    predicted = model.predict(X) if cv is None else cross_val_predict(model, X, truth, cv=cv)
    expected = metrics.confusion_matrix(truth, predicted, labels=options.get("labels"))
    report = sy.evaluate_model(model, X, truth, cv=cv, **options)
    assert report.result.models["model"].confusion.counts == expected.tolist()


def test_a_regressor_with_an_empty_list_of_classes():
    class Regressor(Ridge):
        classes_ = np.array([], object)  # As CatBoost's has.

    model = Regressor().fit(X, Y + X[:, 0])
    assert sy.evaluate_model(model, X, Y + X[:, 0])["r2"].value == pytest.approx(model.score(X, Y + X[:, 0]))


@pytest.mark.parametrize("positive", [None, -1])
def test_an_outlier_detector_scores_inliers_higher(positive):
    truth = np.where(np.linalg.norm(X, axis=1) > 5, -1, 1)
    model = IsolationForest(n_estimators=20, random_state=0).fit(X)
    report = sy.evaluate_model(model, X, truth, positive=positive)
    assert report["roc_auc"].value == pytest.approx(metrics.roc_auc_score(truth, model.decision_function(X)))
    assert report["recall"].value == pytest.approx(
        metrics.recall_score(truth, model.predict(X), pos_label=positive or 1)
    )
    assert sy.evaluate_model(model, X, truth, positive=positive, cv=2)["roc_auc"].value > 0.8


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_a_search_inside_the_folds_gets_the_clusters(in_pipeline):
    groups, outer = np.arange(300) // 10, GroupKFold(3)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 5, 9, 15]}, cv=GroupKFold(2))
    expected = cross_val_predict(search, X, Y, cv=outer, groups=groups, params={"groups": groups})
    model = make_pipeline("passthrough", search) if in_pipeline else search
    report = sy.evaluate_model(model, X, Y, cv=outer, cluster=groups)
    assert report["accuracy"].value == pytest.approx(np.mean(expected == Y))
    with pytest.raises(sy.InputError, match="Name them in `cluster=`"):
        sy.evaluate_model(model, X, Y, cv=3)
    with pytest.raises(sy.InputError, match="inside another search"):
        sy.evaluate_model(GridSearchCV(model, {}), X, Y, cv=3, cluster=groups)


NOISE = np.random.default_rng(0).normal(size=(60, 3))
COINS = np.random.default_rng(1).permutation(60) % 2


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_leaving_one_out_gives_no_metric_of_a_ranking(lang):
    models = {"a": LogisticRegression(C=0.01), "b": RidgeClassifier(alpha=1000)}
    options = {
        "by": {"half": np.arange(60) // 30},
        "require": ["auc<=0.5", "ks>=0.1", "gini<0"],
        "lang": lang,
    }
    report = sy.evaluate_model(models, NOISE, COINS, cv=LeaveOneOut(), **options)
    ranking = ["roc_auc", "average_precision", "ks"]
    assert np.isnan([report[name, key].value for name in models for key in [*ranking, "gini"]]).all()
    assert np.isnan(report.result.slices["half"]["0"].models["a"].metrics["roc_auc"].value)
    assert not any(check.passed for check in report.result.checks)
    assert "reversed-score" not in {finding.code for finding in report.findings}
    reason = next(finding for finding in report.findings if finding.details.get("reason") == "folds")
    assert (reason.details["metrics"], "cv=5" in reason.message) == (ranking, True)
    assert report.result.primary == "f1"
    assert sy.Report.from_dict(json.loads(report.to_json())).to_dict() == report.to_dict()
    assert "nan" not in str(report).lower()
    assert "<svg" in report.to_html()


def test_tiny_folds_give_the_mean_of_the_aucs_that_they_have():
    model, folds = LogisticRegression(C=0.01), KFold(30)
    scores = cross_val_predict(model, NOISE, COINS, cv=folds, method="decision_function")
    by_fold = [
        metrics.roc_auc_score(COINS[test], scores[test])
        for _, test in folds.split(NOISE)
        if COINS[test].sum() == 1
    ]
    report = sy.evaluate_model(model, NOISE, COINS, cv=folds)
    assert report["roc_auc"].value == pytest.approx(np.mean(by_fold))
    assert metrics.roc_auc_score(COINS, scores) < report["roc_auc"].low < 0.5 < report["roc_auc"].high


def test_the_gate_reads_the_folds_auc_though_it_is_not_shown():
    shown, hidden = (
        sy.evaluate_model(
            LogisticRegression(), X, Y, cv=KFold(30), metrics=keys, require=["auc>=0.7", "gini>=0.4"]
        )
        for keys in (None, "f1")
    )
    auc, gini = (check.bound for check in hidden.result.checks)
    assert hidden.result.checks == shown.result.checks
    assert shown["roc_auc"].low < auc < shown["roc_auc"].value
    assert gini == pytest.approx(2 * auc - 1)


@pytest.mark.parametrize("cv", [None, KFold(3)])
def test_own_and_named_metrics_of_a_classifier(cv):
    models = {"linear": LogisticRegression().fit(X, Y), "near": KNeighborsClassifier(4).fit(X, Y)}
    own = [
        sy.MeanMetric("hits", lambda truth, pred: truth == pred, higher_is_better=True),
        sy.CountMetric("caught", lambda tp, fp, fn, tn: tp / (tp + fn)),
        sy.FunctionMetric("gap", lambda truth, score: np.mean((truth - score) ** 2), reads="score"),
    ]
    keys = [*own, "accuracy", "recall", "brier", "f2", "partial_auc_0.1"]
    report = sy.evaluate_model(models, X, Y, cv=cv, metrics=iter(keys), require="hits>=0.5", replicates=50)
    for name, model in report.result.models.items():
        for key, twin in {"hits": "accuracy", "caught": "recall", "gap": "brier"}.items():
            assert model.metrics[key].value == pytest.approx(model.metrics[twin].value)
            assert cv is None or model.folds[key] == pytest.approx(model.folds[twin])
        predicted = models[name].predict(X) if cv is None else cross_val_predict(models[name], X, Y, cv=cv)
        assert model.metrics["f2"].value == pytest.approx(metrics.fbeta_score(Y, predicted, beta=2))
    pair = report.comparisons[0]
    assert (pair.metric, pair.method == "corrected-t", report.passed) == ("hits", cv is not None, True)
    assert sy.Report.from_dict(json.loads(report.to_json())).to_dict() == report.to_dict()


@pytest.mark.parametrize("cv", [None, KFold(3), LeaveOneOut()])
def test_own_and_named_metrics_of_a_regression(cv):
    features, truth = X[:40], np.exp(X[:40, 0] / 4)
    model = Ridge().fit(features, truth)
    predicted = model.predict(features) if cv is None else cross_val_predict(model, features, truth, cv=cv)
    late = sy.MeanMetric("late", lambda truth, pred: np.maximum(truth - pred, 0), higher_is_better=False)
    rho = sy.FunctionMetric("rho", lambda truth, pred: stats.spearmanr(truth, pred)[0])
    report = sy.evaluate_model(model, features, truth, cv=cv, metrics=[late, rho, "wape"], replicates=20)
    errors = truth - predicted
    assert [report[key].value for key in ("late", "rho", "wape")] == pytest.approx(
        [errors.clip(0).mean(), stats.spearmanr(truth, predicted)[0], abs(errors).sum() / truth.sum()]
    )


@pytest.mark.filterwarnings("ignore:ROC AUC is undefined")
def test_leaving_one_out_spoils_named_and_own_metrics_of_a_ranking_too():
    own = sy.FunctionMetric("own", lambda truth, score: sy.metrics.roc_auc_score(truth, score), reads="score")
    options = {"metrics": [own, "partial_auc_0.1", "brier"], "require": "recall_at_specificity_0.9<=1"}
    report = sy.evaluate_model(LogisticRegression(), NOISE, COINS, cv=LeaveOneOut(), replicates=20, **options)
    assert np.isnan([report["own"].value, report["partial_auc_0.1"].value]).all()
    assert (report.result.primary, report.passed) == ("brier", False)
