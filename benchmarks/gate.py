"""How often the gate passes where the population falls just short of the target. The aim is at most 6%."""

import sys
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

import steelyard as sy
from benchmarks.harness import print_table

MOST = 0.06
LOSSES = ("fpr", "log_loss", "brier", "mae", "rmse", "median_absolute_error")
# A fine grid of the standard normal's quantiles stands for a population.
QUANTILES = ndtri((np.arange(100_000) + 0.5) / 100_000)


def normals(rng, rows, cluster):
    """Standard normal values, which correlate at 0.4 within a cluster."""
    own = rng.normal(size=rows)
    return own if cluster is None else 0.6**0.5 * own + 0.4**0.5 * rng.normal(size=cluster.max() + 1)[cluster]


def design(rng, rows, sampling):
    return {
        "weight": rng.lognormal(size=rows) if "weights" in sampling else None,
        "cluster": np.arange(rows) // 20 if "clusters" in sampling else None,
    }


def rules(truths):
    """Each target lies a hair beyond the truth."""
    return [
        f"{key}<={value - 1e-9:.12f}" if key in LOSSES else f"{key}>={value + 1e-9:.12f}"
        for key, value in truths.items()
    ]


@dataclass
class Binary:
    """The signal is standard normal, plus `gap` for a positive. The score is its true probability."""

    rows: int = 400
    positives: float = 0.3
    sampling: str = ""
    options: dict = field(default_factory=dict)
    gap: float = 1.7

    def score(self, signal):
        chance = expit(self.gap * signal - self.gap**2 / 2 + logit(self.positives))
        if "crowded" in self.sampling:  # The middle scores fall into one bin, in reverse order.
            return np.where(abs(chance - 0.3) < 0.15, 0.3 - 1e-9 * chance, chance)
        return (np.floor(chance * 20) + 0.5) / 20 if "counted" in self.sampling else chance

    def truths(self, threshold):
        share = self.options.get("prevalence", self.positives)
        low, high = (np.sort(self.score(QUANTILES + shift)) for shift in (0, self.gap))

        def flagged(scores, cuts, side="left"):
            return 1 - scores.searchsorted(cuts, side) / len(scores)

        recall, fpr = flagged(high, threshold), flagged(low, threshold)
        tp, fp = share * recall, (1 - share) * fpr
        truths = {"recall": recall, "precision": tp / (tp + fp), "f1": 2 * tp / (share + tp + fp), "fpr": fpr}
        if isinstance(self.options.get("threshold"), sy.Goal):
            return truths
        recalls, fprs = flagged(high, high), flagged(low, high)
        return truths | {
            "accuracy": tp + 1 - share - fp,
            "roc_auc": 1 - np.mean(fprs + flagged(low, high, "right")) / 2,
            "average_precision": np.mean(share * recalls / (share * recalls + (1 - share) * fprs)),
            "log_loss": -share * np.log(high).mean() - (1 - share) * np.log1p(-low).mean(),
            "brier": share * np.mean((1 - high) ** 2) + (1 - share) * np.mean(low**2),
        }

    def sample(self, rng):
        columns = design(rng, self.rows, self.sampling)
        truth = ndtr(normals(rng, self.rows, columns["cluster"])) < self.positives
        signal = normals(rng, self.rows, columns["cluster"]) + self.gap * truth
        score = self.score(signal)
        if "thinned" in self.sampling:  # One in five low scores is kept, and weighs five.
            weight = np.where(score < 0.3, 5.0, 1.0)
            columns["weight"] = weight * (rng.random(self.rows) < 1 / weight)
        if "counted" in self.sampling:
            (truth, score), counts = np.unique([truth, score], axis=1, return_counts=True)
            columns["frequency"] = counts
        if "gaps" in self.sampling:
            hidden = truth & (signal < self.gap + ndtri(0.3)) if "hard" in self.sampling else False
            score = np.where(hidden | (rng.random(self.rows) < 0.02), np.nan, score)
            columns["missing"] = "drop"
        if "sliced" in self.sampling:
            columns["by"] = {
                "group": np.where(rng.random(self.rows) < 0.1, None, np.where(signal > 1, "a", "b"))
            }
        return {"truth": truth, "score": score} | columns

    def reports(self, samples):
        threshold = self.options.get("threshold", 0.5)
        truths = None if isinstance(threshold, sy.Goal) else self.truths(threshold)
        for columns in samples:
            if isinstance(threshold, sy.Goal):  # The truth is that of the threshold which this sample chose.
                (model,) = sy.evaluate(**columns, **self.options).result.models.values()
                truths = self.truths(model.threshold.value)
            if "batches" in self.sampling:
                parts = zip(*(np.array_split(columns[key], 3) for key in ("truth", "score")), strict=True)
                summary = sum(sy.summarize(truth, score=score) for truth, score in parts)
                yield summary.report(require=rules(truths), **self.options)
            else:
                yield sy.evaluate(**columns, require=rules(truths), **self.options)


@dataclass
class Multiclass:
    """Shares fall with the rank, and recall from 0.95 to `hardest`. A mistake takes a class by its share."""

    rows: int
    classes: int
    hardest: float = 0.6
    sampling: str = ""
    listed: bool = False

    def __post_init__(self):
        shares = 1 / np.arange(1, self.classes + 1) ** 1.3
        others = shares * (1 - np.eye(self.classes))
        recalls = np.linspace(0.95, self.hardest, self.classes)[:, None]
        given_truth = recalls * np.eye(self.classes) + (1 - recalls) * others / others.sum(1, keepdims=True)
        self.shares, self.given_truth = shares / shares.sum(), given_truth

    def sample(self, rng):
        columns = design(rng, self.rows, self.sampling)
        first, second = (ndtr(normals(rng, self.rows, columns["cluster"])) for _ in range(2))
        truth = self.shares.cumsum().searchsorted(first)
        pred = (self.given_truth.cumsum(axis=1)[truth] < second[:, None]).sum(axis=1)
        labels = range(self.classes) if self.listed else None
        return {"truth": truth, "pred": pred, "labels": labels, "task": "multiclass"} | columns

    def reports(self, samples):
        cells = self.shares[:, None] * self.given_truth
        truths = {
            "accuracy": cells.trace(),
            "balanced_accuracy": self.given_truth.diagonal().mean(),
            "precision_macro": np.mean(cells.diagonal() / cells.sum(axis=0)),
            "f1_macro": np.mean(2 * cells.diagonal() / (cells.sum(axis=0) + self.shares)),
        }
        return (sy.evaluate(**columns, require=rules(truths)) for columns in samples)


@dataclass
class Regression:
    """Predictions have a standard deviation of 2. Errors have a mean of 0, and are normal by default."""

    rows: int
    sampling: str = ""

    def errors(self, normal):
        if "laplace" in self.sampling:
            return -np.sign(normal) * np.log(2 * ndtr(-np.abs(normal)))
        if "exponential" in self.sampling:
            return -np.log(ndtr(normal)) - 1
        return np.exp(0.7 * normal) - np.exp(0.7**2 / 2) if "skewed" in self.sampling else normal

    def sample(self, rng):
        columns = design(rng, self.rows, self.sampling)
        pred = 2 * normals(rng, self.rows, columns["cluster"])
        return {
            "truth": pred + self.errors(normals(rng, self.rows, columns["cluster"])),
            "pred": pred,
        } | columns

    def reports(self, samples):
        sizes = np.abs(self.errors(QUANTILES))
        mse = np.mean(sizes**2)
        truths = {"mae": sizes.mean(), "rmse": mse**0.5, "r2": 4 / (4 + mse)}
        truths["median_absolute_error"] = np.median(sizes)
        return (sy.evaluate(**columns, require=rules(truths)) for columns in samples)


def with_goal(**aim):
    return Binary(options={"threshold": sy.Goal(**aim)})


RARE = {"prevalence": 0.02}
TABLES = {
    "binary": {
        "400 rows": Binary(),
        "50 rows": Binary(50),
        "1,000 rows, 3% positive": Binary(1000, 0.03),
        "`threshold=0.2`": Binary(options={"threshold": 0.2}),
        "`weight=`, log-normal": Binary(sampling="weights"),
        "`weight=`, low scores thinned": Binary(1000, sampling="thinned"),
        "`frequency=`": Binary(sampling="counted"),
        "`cluster=`, 30 of 20 rows": Binary(600, sampling="clusters"),
        "`prevalence=0.02`, balanced rows": Binary(1000, 0.5, options=RARE),
        "`prevalence=0.005`, a weak model": Binary(2000, 0.25, options={"prevalence": 0.005}, gap=1.3),
        "`prevalence=0.02`, weights and clusters": Binary(1000, 0.5, "weights clusters", RARE),
        "`missing=`, 2% at random": Binary(sampling="gaps"),
        "`missing=`, the hardest 30% of positives": Binary(sampling="hard gaps"),
        "`bins=32`": Binary(options={"bins": 32}),
        "`bins=32`, crowded and reversed in one": Binary(2000, sampling="crowded", options={"bins": 32}),
        "`bins=32`, `prevalence=0.02`": Binary(1000, 0.5, options=RARE | {"bins": 32}),
        "three batches": Binary(sampling="batches"),
        "`by=`, with missing values": Binary(sampling="sliced"),
    },
    "goals": {
        '`maximize="f1"`': with_goal(maximize="f1"),
        '`maximize="youden"`': with_goal(maximize="youden"),
        "`cost_fp=1, cost_fn=5`": with_goal(cost_fp=1, cost_fn=5),
        "`min_recall=0.8`": with_goal(min_recall=0.8),
        "`min_precision=0.7`": with_goal(min_precision=0.7),
        "`max_fpr=0.1`": with_goal(max_fpr=0.1),
        "`budget=0.2`": with_goal(budget=0.2),
    },
    "multiclass": {
        "5 classes, 300 rows": Multiclass(300, 5),
        "the same, weights": Multiclass(300, 5, sampling="weights"),
        "5 classes, 30 clusters of 20": Multiclass(600, 5, sampling="clusters"),
        "30 classes in `labels=`, 200 rows": Multiclass(200, 30, 0.2, listed=True),
        "the same, not listed": Multiclass(200, 30, 0.2),
    },
    "regression": {
        "10 rows": Regression(10),
        "200 rows": Regression(200),
        "10 rows, skewed": Regression(10, "skewed"),
        "25 rows, skewed": Regression(25, "skewed"),
        "30 rows, Laplace errors": Regression(30, "laplace"),
        "20 rows, exponential errors": Regression(20, "exponential"),
        "60 rows, exponential errors": Regression(60, "exponential"),
        "200 rows, skewed": Regression(200, "skewed"),
        "200 rows, weights": Regression(200, "weights"),
        "30 clusters of 20": Regression(600, "clusters"),
    },
}


def pass_rates(population, trials, seed=0):
    """For each metric, the share of samples in which a gate with that rule alone would have passed."""
    samples = (population.sample(np.random.default_rng([seed, trial])) for trial in range(trials))
    passes = Counter()
    for report in population.reports(samples):
        passed = {check.metric: check.passed for check in report.result.checks}
        kept_enough = passed.pop("dropped", True)
        passes.update({key: int(holds and kept_enough) for key, holds in passed.items()})
    return {key: count / trials for key, count in passes.items()}


def main(names=()):
    for name in names or TABLES:
        trials = {"binary": 250, "regression": 1000}.get(name, 2000)
        rates = {label: pass_rates(population, trials) for label, population in TABLES[name].items()}
        rows = (
            [label, *(f"{rate:.1%}" if rate <= MOST else f"**{rate:.1%}**" for rate in row.values())]
            for label, row in rates.items()
        )
        print_table([name, *(f"`{key}`" for key in next(iter(rates.values())))], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
