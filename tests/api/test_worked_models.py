"""The standard teaching cases that start from a fitted model, with scikit-learn run beside each."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import steelyard as sy


def fitted(models, features, truth, test_size=0.2, random_state=42, **split):
    train, test, train_truth, test_truth = train_test_split(
        features, truth, test_size=test_size, random_state=random_state, **split
    )
    for model in models.values() if isinstance(models, dict) else [models]:
        model.fit(train, train_truth)
    return models, test, test_truth


def matrix(report, name="model"):
    return report.result.models[name].confusion.counts


def auc_of(model, features, truth):
    return metrics.roc_auc_score(truth, model.predict_proba(features)[:, 1])


@pytest.fixture(scope="module")
def cancer():
    models = {
        "logistic": LogisticRegression(max_iter=10000),
        "tree": DecisionTreeClassifier(max_depth=5, random_state=42),
        "forest": RandomForestClassifier(100, random_state=42),
    }
    return fitted(models, *datasets.load_breast_cancer(return_X_y=True))


def test_synthetic():
    job = fitted(LogisticRegression(), *datasets.make_classification(1000, 20, random_state=100), 0.3, 100)
    report = sy.evaluate_model(*job)
    assert matrix(report) == [[132, 12], [16, 140]]
    assert report["roc_auc"].value == pytest.approx(auc_of(*job))


def test_breast_cancer_names_its_positive_class(cancer):
    models, features, truth = cancer
    default = sy.evaluate_model(models["logistic"], features, truth, labels={0: "malignant", 1: "benign"})
    cancers = sy.evaluate_model(models["logistic"], features, truth, positive=0)
    assert matrix(default) == matrix(cancers) == [[39, 4], [1, 70]]
    assert "benign" in default.verdict
    assert (default["recall"].value, cancers["recall"].value) == pytest.approx((70 / 71, 39 / 43))
    assert cancers["roc_auc"].value == pytest.approx(auc_of(models["logistic"], features, truth))


def test_three_models_and_which_differences_are_real(cancer):
    models, features, truth = cancer
    report = sy.evaluate_model(*cancer)
    for name, model in models.items():
        assert report[name, "roc_auc"].value == pytest.approx(auc_of(model, features, truth))
    p = {(pair.a, pair.b): pair.p for pair in report.comparisons if pair.metric == "roc_auc"}
    assert p["logistic", "tree"] < 0.05 < p["logistic", "forest"]
    legend = " ".join(text.get_text() for text in report.plot("roc").get_legend().get_texts())
    assert all(name in legend for name in models)


def test_threshold_tuning(cancer):
    models, features, truth = cancer
    report = sy.evaluate_model(models["logistic"], features, truth, threshold=sy.Goal(maximize="f1"))
    score = models["logistic"].predict_proba(features)[:, 1]
    best = max(metrics.f1_score(truth, score >= threshold) for threshold in score)
    assert report["f1"].value == pytest.approx(best)
    assert 0.9 < report.result.models["model"].threshold.expected["f1"].value < best


def test_four_models_on_wine():
    features, truth = datasets.load_wine(return_X_y=True)
    models = {
        "logistic": LogisticRegression(max_iter=10000),
        "tree": DecisionTreeClassifier(random_state=0),
        "forest": RandomForestClassifier(random_state=0),
        "svc": SVC(),
    }
    _, features, truth = fitted(models, features[truth < 2], truth[truth < 2])
    report = sy.evaluate_model(models, features, truth)
    assert report["svc", "roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(truth, models["svc"].decision_function(features))
    )
    assert matrix(report, "svc") == metrics.confusion_matrix(truth, models["svc"].predict(features)).tolist()
    assert report["forest", "roc_auc"].value == 1 > report["forest", "roc_auc"].low


def test_imbalance():
    job = fitted(
        LogisticRegression(), *datasets.make_classification(2000, weights=[0.95, 0.05], random_state=1)
    )
    model, features, truth = job
    report = sy.evaluate_model(*job)
    assert report["f1"].value == pytest.approx(metrics.f1_score(truth, model.predict(features)))
    assert report.result.baseline.metrics["accuracy"] == pytest.approx(np.mean(truth == 0))
    assert report.verdict.index("likeliest cases") < report.verdict.index("of the time")


def test_iris():
    report = sy.evaluate_model(
        *fitted(LogisticRegression(max_iter=1000), *datasets.load_iris(return_X_y=True))
    )
    assert matrix(report) == np.diag([10, 9, 11]).tolist()
    assert [report[f"f1_{average}"].value for average in ("macro", "micro", "weighted")] == [1, 1, 1]
    assert f"{report['accuracy']:.4f}" == "1.0000 [0.8865, 1.0000]"


def test_diabetes():
    models = {"linear": LinearRegression(), "ridge": Ridge()}
    report = sy.evaluate_model(*fitted(models, *datasets.load_diabetes(return_X_y=True)))
    expected = {
        "mse": (2900.19, 3077.42),
        "rmse": (53.85, 55.47),
        "mae": (42.79, 46.14),
        "r2": (0.4526, 0.4192),
    }
    for key, values in expected.items():
        assert tuple(round(report[name, key].value, 4 if key == "r2" else 2) for name in models) == values
    assert all(report.plot(kind).has_data() for kind in ("predicted", "residuals", "residual_histogram"))


def test_staff_turnover(shared_data, tmp_path):
    table = pd.read_csv(shared_data / "turnover_raw.csv")
    for text in ("department", "salary"):
        table[text] = table[text].astype("category").cat.codes
    truth = table.pop("turnover")
    tree = DecisionTreeClassifier(criterion="entropy", min_weight_fraction_leaf=0.01, random_state=123)
    _, features, truth = fitted(tree, table, truth, 0.15, 123, stratify=truth)
    report = sy.evaluate_model(tree, features, truth, by="salary", rows_out=tmp_path / "rows.csv")
    assert matrix(report) == [[1676, 38], [59, 477]]
    found = [round(report[key].value, 4) for key in ("precision", "recall", "f1", "accuracy")]
    assert found == [0.9262, 0.8899, 0.9077, 0.9569]
    assert report["log_loss"].value == pytest.approx(metrics.log_loss(truth, tree.predict_proba(features)))
    outcomes = pd.read_csv(tmp_path / "rows.csv")["outcome"].value_counts().to_dict()
    assert outcomes == {"TN": 1676, "TP": 477, "FN": 59, "FP": 38}
