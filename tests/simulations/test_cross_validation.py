"""The gate on out-of-fold rows, against a target just above the truth. Run with -s to see the shares."""

import numpy as np
import pytest
from sklearn.model_selection import KFold

import steelyard as sy

TRIALS = 200


class Linear:
    """Least squares with a small ridge. It notes each fit, so that its true performance can be measured."""

    fits = None

    def fit(self, features, truth):
        self.centre, self.mean = features.mean(axis=0), truth.mean()
        centred = features - self.centre
        self.slopes = np.linalg.solve(centred.T @ centred + np.eye(len(self.centre)), centred.T @ truth)
        type(self).fits.append(self)
        return self

    def predict(self, features):
        return (features - self.centre) @ self.slopes + self.mean


class Classifier(Linear):
    classes_ = (0, 1)

    def decision_function(self, features):
        return super().predict(features) - 0.5

    def predict(self, features):
        return (self.decision_function(features) > 0).astype(int)


def population(rng, rows, columns, signal, model):
    features = rng.normal(size=(rows, columns))
    truth = signal * features[:, 0] + rng.normal(size=rows)
    return features, truth if model is Linear else (truth > 0).astype(int)


def true_values(fit, features, truth):
    """On new rows. Errors are negated, so that higher is better throughout."""
    if type(fit) is Linear:
        errors = truth - fit.predict(features)
        return [-np.mean(errors**2), -np.mean(abs(errors))]
    auc = sy.metrics.roc_auc_score(truth, fit.decision_function(features))
    return [auc, np.mean(fit.predict(features) == truth)]


@pytest.mark.parametrize(
    ("model", "rows", "columns", "signal", "cv"),
    [
        (Classifier, 80, 30, 1.0, 10),
        (Classifier, 150, 10, 0.0, 5),
        (Classifier, 40, 3, 1.5, KFold(20)),
        (Linear, 90, 15, 2.0, 3),
        (Linear, 80, 50, 0.5, 8),
    ],
)
def test_the_gate_seldom_passes_a_model_that_falls_short(monkeypatch, model, rows, columns, signal, cv):
    rng = np.random.default_rng(0)
    new_rows = population(rng, 20_000, columns, signal, model)
    rules, sign = (["mse<=1", "mae<=1"], -1) if model is Linear else (["roc_auc>=0.5", "accuracy>=0.5"], 1)
    options = {"cv": cv, "require": rules, "replicates": 20}
    monkeypatch.setattr(model, "fits", [])
    bounds = [
        [check.bound for check in sy.evaluate_model(model(), *sample, **options).result.checks]
        for sample in (population(rng, rows, columns, signal, model) for _ in range(TRIALS))
    ]
    truth = np.mean([true_values(fit, *new_rows) for fit in model.fits[:: len(model.fits) // TRIALS]], axis=0)
    passes = np.mean(sign * np.array(bounds) > truth, axis=0)
    print(rules, passes)
    assert np.isfinite(bounds).mean() > 0.95
    assert passes.max() <= 0.06
