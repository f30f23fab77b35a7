"""Coverage and false differences of the metrics that come when named, and of users' own.

python -m benchmarks.named_metrics [--trials N]

Each sample has two models that are equally good. The truth is the value on a million rows.
"""

import argparse

import numpy as np
from scipy.special import expit, softmax

import steelyard as sy
from benchmarks.harness import print_table

GMEAN = sy.CountMetric("gmean", lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5)
LATE = sy.MeanMetric("late_cost", lambda truth, pred: 3 * np.maximum(truth - pred, 0), higher_is_better=False)
CORRELATION = sy.FunctionMetric("correlation", lambda truth, pred: np.corrcoef(truth, pred)[0, 1])


def noises(rng, shape):
    """Two models' standard normal errors, which have half their variance in common."""
    shared = rng.normal(size=shape)
    return {name: (shared + rng.normal(size=shape)) / 2**0.5 for name in "ab"}


def binary(share, gap, spread=1.0):
    def draw(rng, rows):
        truth = rng.random(rows) < share
        logits = {
            k: gap * (truth - 0.5) + v * np.where(truth, spread, 1) for k, v in noises(rng, rows).items()
        }
        return dict(truth=truth, score={name: expit(logit) for name, logit in logits.items()})

    return draw


def graded(classes, noise, decay=1.0):
    def draw(rng, rows):
        shares = decay ** np.arange(classes)
        truth = rng.choice(classes, rows, p=shares / shares.sum())
        distances = abs(np.arange(classes) - truth[:, None]) ** 0.5
        tables = {k: softmax(noise * v - distances, axis=1) for k, v in noises(rng, (rows, classes)).items()}
        return dict(truth=truth, proba=tables, labels=range(classes))

    return draw


def sales(spread, zeros=0.0):
    def draw(rng, rows):
        level = rng.lognormal(2, spread, rows)
        truth = level * (rng.random(rows) >= zeros)
        forecasts = {name: level * np.exp(0.3 * noise) for name, noise in noises(rng, rows).items()}
        return dict(truth=truth, pred=forecasts)

    return draw


SETTINGS = [
    (
        [
            *("fnr", "selection_rate", "f2", "partial_auc_0.1"),
            *("recall_at_specificity_0.9", "specificity_at_recall_0.9", GMEAN),
        ],
        {
            "100 rows, 40% positive": (binary(0.4, 1.5), 100),
            "500 rows, 5% positive": (binary(0.05, 2.0), 500),
            "300 rows, a strong model": (binary(0.3, 3.2), 300),
            "2,000 rows, positives twice as spread": (binary(0.1, 1.5, 2.0), 2000),
            "250 rows, 16% positive, half as spread": (binary(0.16, 1.2, 0.5), 250),
            "600 rows, 90% positive": (binary(0.9, 2.2), 600),
        },
    ),
    (
        ["top_5_accuracy", "kappa_linear", "kappa_quadratic"],
        {
            "60 rows, 8 classes": (graded(8, 1.0), 60),
            "300 rows, 10 uneven classes": (graded(10, 0.8, 0.7), 300),
            "200 rows, 12 classes, few mistakes": (graded(12, 0.45), 200),
            "2,000 rows, 12 classes": (graded(12, 1.5), 2000),
        },
    ),
    (
        ["wape", "smape", "rmsle", LATE, CORRELATION],
        {
            "40 rows": (sales(0.4), 40),
            "200 rows, a long tail": (sales(0.9), 200),
            "300 rows, 30% zeros": (sales(0.6, 0.3), 300),
        },
    ),
]


def key_of(metric):
    return getattr(metric, "key", metric)


def rates(metrics, draw, rows, trials, population=1_000_000):
    """For each metric, the share of intervals that hold the truth, and of tests that find a difference."""
    rng = np.random.default_rng(rows)
    truth = sy.evaluate(**draw(rng, population), metrics=metrics, interval="none")
    keys = list(map(key_of, metrics))
    covered, differ = np.zeros((2, len(keys)))
    for _ in range(trials):
        report = sy.evaluate(**draw(rng, rows), metrics=metrics, replicates=400)
        p = {test.metric: test.p for test in report.comparisons}
        covered += [report["a", key].low <= truth["a", key].value <= report["a", key].high for key in keys]
        differ += [p.get(key, 1) < 0.05 for key in keys]
    return covered / trials, differ / trials


def main(trials=1000):
    for metrics, populations in SETTINGS:
        lines = (
            (
                name,
                *(
                    f"{held:.1%}, {false:.1%}"
                    for held, false in zip(*rates(metrics, *setting, trials), strict=True)
                ),
            )
            for name, setting in populations.items()
        )
        print_table(["coverage, false differences", *(f"`{key_of(metric)}`" for metric in metrics)], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    main(parser.parse_args().trials)
