"""Seeded simulations: how often equal models are called different, and how often intervals cover.

python -m benchmarks.error_rates [--trials N] [TABLE ...]
"""

import argparse
import math
import sys
from functools import partial
from typing import NamedTuple

import numpy as np

import steelyard as sy
from benchmarks.harness import print_table
from benchmarks.samplings import Sampling, binary, multiclass, regression

BINARY = ("roc_auc", "average_precision", "accuracy", "f1", "log_loss", "brier")
MULTICLASS = ("accuracy", "f1_macro", "roc_auc_ovr", "log_loss")
REGRESSION = ("rmse", "mae", "r2", "median_absolute_error")

CLUSTERS = Sampling(sizes=[20] * 30)
TIGHT_CLUSTERS = Sampling(sizes=[20] * 30, correlation=0.8)
FEW_CLUSTERS = Sampling(sizes=[20] * 8)
UNEVEN_CLUSTERS = Sampling(sizes=np.ceil(200 / np.arange(1, 41)).astype(int))
WEIGHTED = Sampling(300, weight_spread=1)


class Case(NamedTuple):
    population: object
    sampling: Sampling
    keys: tuple[str, ...]

    def samples(self, trials, models=1):
        rng = np.random.default_rng(0)
        models = getattr(self.population, "keywords", {}).get("models", models)
        return (self.population(rng, self.sampling, models=models) for _ in range(trials))

    def true_values(self):
        """On so many independent rows that the error is about a thirtieth of a sample's."""
        columns = self.population(np.random.default_rng(1), Sampling(500_000))
        report = sy.evaluate(**columns, metrics=self.keys, interval="none")
        return {key: report[key].value for key in self.keys}


EQUAL_MODELS = {
    "binary-tests": {
        "30 rows": Case(binary, Sampling(30), BINARY),
        "200 rows": Case(binary, Sampling(200), BINARY),
        "500 rows, 2% positive": Case(partial(binary, prevalence=0.02), Sampling(500), BINARY),
        "the same, ROC curves that cross": Case(
            partial(binary, prevalence=0.02, spread=2), Sampling(500), BINARY[:1]
        ),
        "five models, 200 rows": Case(partial(binary, models=5), Sampling(200), BINARY),
        "uneven weights": Case(binary, WEIGHTED, BINARY),
        "30 clusters of 20": Case(binary, CLUSTERS, BINARY),
        "8 clusters of 20": Case(binary, FEW_CLUSTERS, BINARY),
        "40 clusters of 5 to 200": Case(binary, UNEVEN_CLUSTERS, BINARY),
    },
    "multiclass-tests": {
        "60 rows": Case(multiclass, Sampling(60), MULTICLASS),
        "60 rows, 25 classes": Case(partial(multiclass, shares=[0.04] * 25), Sampling(60), MULTICLASS),
        "uneven weights": Case(multiclass, WEIGHTED, MULTICLASS),
        "30 clusters of 20": Case(multiclass, CLUSTERS, MULTICLASS),
    },
    "regression-tests": {
        "30 rows": Case(regression, Sampling(30), REGRESSION),
        "200 rows": Case(regression, Sampling(200), REGRESSION),
        "100 rows, both very skewed": Case(partial(regression, skewed=2, skew=1), Sampling(100), REGRESSION),
        "100 rows, one skewed": Case(partial(regression, skewed=1), Sampling(100), ("rmse", "r2")),
        "100 rows, one very skewed": Case(
            partial(regression, skewed=1, skew=1), Sampling(100), ("rmse", "r2")
        ),
        "1,000 rows, one very skewed": Case(
            partial(regression, skewed=1, skew=1), Sampling(1000), ("rmse", "r2")
        ),
        "uneven weights": Case(regression, WEIGHTED, REGRESSION),
        "30 clusters of 20": Case(regression, CLUSTERS, REGRESSION),
        "40 clusters of 5 to 200": Case(regression, UNEVEN_CLUSTERS, REGRESSION),
    },
}

REAL_SAMPLES = {
    "binary-coverage": {
        "uneven weights": Case(binary, WEIGHTED, BINARY),
        "30 clusters of 20": Case(binary, CLUSTERS, BINARY),
        "the same, correlation 0.8": Case(binary, TIGHT_CLUSTERS, BINARY),
        "the same, 1% errors": Case(partial(binary, separation=4.5), TIGHT_CLUSTERS, BINARY),
        "30 clusters of 20, 3% positive": Case(partial(binary, prevalence=0.03), CLUSTERS, BINARY),
        "8 clusters of 20": Case(binary, FEW_CLUSTERS, BINARY),
        "40 clusters of 5 to 200": Case(binary, UNEVEN_CLUSTERS, BINARY),
    },
    "multiclass-coverage": {
        "uneven weights": Case(multiclass, WEIGHTED, MULTICLASS),
        "30 clusters of 20": Case(multiclass, CLUSTERS, MULTICLASS),
    },
    "regression-coverage": {
        "uneven weights": Case(regression, WEIGHTED, REGRESSION),
        "30 clusters of 20": Case(regression, CLUSTERS, REGRESSION),
        "the same, skewed errors": Case(partial(regression, skewed=1), CLUSTERS, REGRESSION),
        "40 clusters of 5 to 200": Case(regression, UNEVEN_CLUSTERS, REGRESSION),
    },
}

RESAMPLED = ("roc_auc", "average_precision", "f1", "log_loss")
BOOTSTRAPS = {
    "binary-bootstrap": {
        "50 rows": Case(binary, Sampling(50), RESAMPLED),
        "2,000 rows": Case(binary, Sampling(2000), RESAMPLED),
        "uneven weights": Case(binary, WEIGHTED, RESAMPLED),
        "30 clusters of 20": Case(binary, CLUSTERS, RESAMPLED),
    },
    "regression-bootstrap": {
        "100 rows": Case(regression, Sampling(100), ("rmse", "mae", "function")),
        "100 rows, skewed": Case(partial(regression, skewed=1), Sampling(100), ("rmse", "mae", "function")),
        "30 clusters of 20": Case(regression, CLUSTERS, ("rmse", "mae", "function")),
    },
}


def false_claims(case, trials):
    """For each metric, the share of trials in which any two of the models are called different."""
    claims = dict.fromkeys(case.keys, 0)
    for columns in case.samples(trials, models=2):
        # The first metric is tested whatever it is; the others that the cases name are always tested.
        report = sy.evaluate(**columns, metrics=case.keys[-1:] + case.keys[:-1], replicates=20)
        for key in {pair.metric for pair in report.result.comparisons if pair.p_adjusted < 0.05} & set(
            claims
        ):
            claims[key] += 1
    return {key: count / trials for key, count in claims.items()}


def reported(columns, keys, _trial):
    report = sy.evaluate(**columns, metrics=keys)
    return [report[key] for key in keys]


def mean_error(truth, pred):
    return np.abs(truth - pred).mean()


def bootstrapped(columns, keys, trial):
    (given,) = (columns.get("score") or columns["pred"]).values()
    options = {"weight": columns["weight"], "cluster": columns["cluster"], "rng": trial}
    return [
        sy.bootstrap(mean_error if key == "function" else key, columns["truth"], given, **options)
        for key in keys
    ]


def coverage(case, trials, estimate=reported):
    """For each metric, the share of its intervals that hold the true value. The function is the MAE."""
    true = case._replace(keys=tuple(key for key in case.keys if key != "function")).true_values()
    covered = {key: [] for key in case.keys}
    for trial, columns in enumerate(case.samples(trials)):
        for key, found in zip(case.keys, estimate(columns, case.keys, trial), strict=True):
            if not math.isnan(found.value):
                covered[key].append(found.low <= true["mae" if key == "function" else key] <= found.high)
    return {key: np.mean(hits) for key, hits in covered.items()}


def _cell(share, misses):
    return "" if share is None else f"**{share:.1%}**" if misses(share) else f"{share:.1%}"


def main(arguments=()):
    tables = {
        title: (cases, measure, trials, misses)
        for group, measure, trials, misses in [
            (EQUAL_MODELS, false_claims, 2000, lambda share: share > 0.06),
            (REAL_SAMPLES, coverage, 1000, lambda share: share < 0.92),
            (BOOTSTRAPS, partial(coverage, estimate=bootstrapped), 1000, lambda share: share < 0.92),
        ]
        for title, cases in group.items()
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, help="by default, as many as the docs' tables have")
    parser.add_argument("tables", nargs="*", help=f"any of: {', '.join(tables)}")
    options = parser.parse_args(arguments)
    for title in options.tables or tables:
        cases, measure, trials, misses = tables[title]
        keys = next(iter(cases.values())).keys
        measured = ((name, measure(case, options.trials or trials)) for name, case in cases.items())
        rows = ([name, *(_cell(shares.get(key), misses) for key in keys)] for name, shares in measured)
        print_table([title.replace("-", " "), *keys], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
