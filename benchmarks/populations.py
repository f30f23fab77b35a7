"""Populations to sample from. scikit-learn computes their metrics' true values, on a fine grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtr, ndtri, softmax
from sklearn import metrics


def _count_metrics(truth, predicted, weight_sum):
    shared = {"y_true": truth, "y_pred": predicted, "sample_weight": weight_sum}
    return {
        "accuracy": metrics.accuracy_score(**shared),
        "balanced_accuracy": metrics.balanced_accuracy_score(**shared),
        "mcc": metrics.matthews_corrcoef(**shared),
        "kappa": metrics.cohen_kappa_score(truth, predicted, sample_weight=weight_sum),
    }


@dataclass(frozen=True)
class Binary:
    """Normal scores as probabilities. The positives have `spread`; a share `hard` score like negatives."""

    auc: float
    prevalence: float = 0.5
    spread: float = 1.0
    hard: float = 0.0

    @property
    def shift(self):
        return ndtri(self.auc) * np.hypot(1, self.spread)

    def probability(self, score):
        """Calibrated where `spread` is 1 and nothing is hard, and overconfident otherwise."""
        slope = max(ndtri(self.auc) * np.sqrt(2), 0.5)
        return expit(slope * (score - self.shift / 2) + logit(self.prevalence))

    def sample(self, rng, rows):
        truth, noise = rng.random(rows) < self.prevalence, rng.standard_normal(rows)
        easy = truth & (rng.random(rows) >= self.hard)
        score = np.where(easy, self.shift + self.spread * noise, noise)
        return {"truth": truth, "score": self.probability(score)}

    @cached_property
    def values(self):
        edges = np.linspace(-10, 20, 300_001)
        negative = np.diff(ndtr(edges))
        positive = (1 - self.hard) * np.diff(ndtr((edges - self.shift) / self.spread)) + self.hard * negative
        truth = np.repeat([0, 1], len(negative))
        score = np.tile(self.probability(edges[1:] - 5e-5), 2)
        weight_sum = np.concatenate([(1 - self.prevalence) * negative, self.prevalence * positive])
        tn, fp, fn, tp = metrics.confusion_matrix(truth, score >= 0.5, sample_weight=weight_sum).ravel()
        recall, fpr = tp / (tp + fn), fp / (fp + tn)
        return {
            **_count_metrics(truth, score >= 0.5, weight_sum),
            "precision": tp / (tp + fp),
            "recall": recall,
            "specificity": 1 - fpr,
            "npv": tn / (tn + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "lr_positive": recall / fpr,
            "lr_negative": (1 - recall) / (1 - fpr),
            "roc_auc": metrics.roc_auc_score(truth, score, sample_weight=weight_sum),
            "average_precision": metrics.average_precision_score(truth, score, sample_weight=weight_sum),
            "ks": np.abs(np.cumsum(positive - negative)).max(),
            "log_loss": metrics.log_loss(truth, score, sample_weight=weight_sum),
            "brier": metrics.brier_score_loss(truth, score, sample_weight=weight_sum),
        }


def _uneven_shares(classes):
    """The largest class is ten times the smallest."""
    shares = np.geomspace(10, 1, classes)
    return shares / shares.sum()


@dataclass(frozen=True)
class Labels:
    """Uneven classes. Mistakes go to any class by its size or, if `paired`, mostly to one look-alike."""

    classes: int
    accuracy: float
    paired: bool = False

    @cached_property
    def cells(self):
        shares, same = _uneven_shares(self.classes), np.eye(self.classes)
        mistakes = shares * (1 - same)
        if self.paired:
            mistakes += 9 * same[np.arange(self.classes) ^ 1]
        mistakes /= mistakes.sum(axis=1, keepdims=True)
        return (shares[:, None] * (self.accuracy * same + (1 - self.accuracy) * mistakes)).ravel()

    def sample(self, rng, rows):
        truth, predicted = np.divmod(rng.choice(len(self.cells), rows, p=self.cells), self.classes)
        return {"truth": truth, "pred": predicted, "task": "multiclass"}

    @cached_property
    def values(self):
        truth, predicted = np.divmod(np.arange(len(self.cells)), self.classes)
        values = _count_metrics(truth, predicted, self.cells)
        for average in ("macro", "weighted"):
            precision, _, f1, _ = metrics.precision_recall_fscore_support(
                truth, predicted, average=average, sample_weight=self.cells
            )
            values |= {f"precision_{average}": precision, f"f1_{average}": f1}
        return values


@dataclass(frozen=True)
class LongTail:
    """Classes whose shares fall as 1/rank^`decay`, and whose recall falls evenly from `best` to `worst`.

    Mistakes go to a class by its share to the power `attraction`: by its size at 1, and to any alike at 0.
    """

    classes: int
    decay: float
    best: float
    worst: float
    attraction: float = 1.0
    listed: bool = False

    @cached_property
    def cells(self):
        shares, same = np.arange(1, self.classes + 1) ** -self.decay, np.eye(self.classes)
        recall = np.linspace(self.best, self.worst, self.classes)[:, None]
        mistakes = shares**self.attraction * (1 - same)
        mistakes /= mistakes.sum(axis=1, keepdims=True)
        return (shares[:, None] / shares.sum() * (recall * same + (1 - recall) * mistakes)).ravel()

    def sample(self, rng, rows):
        return {
            **Labels.sample(self, rng, rows),
            "labels": list(range(self.classes)) if self.listed else None,
        }

    @cached_property
    def values(self):
        return Labels.values.func(self)


@dataclass(frozen=True)
class UnevenClusters:
    """Clusters of lognormal size, whose classes lie `slope` closer for each standard deviation of log size.

    `sample` takes the number of clusters. A cluster's separation also has normal `noise` of its own.
    """

    separation: float
    slope: float
    size_spread: float = 1.0
    noise: float = 0.0
    prevalence: float = 0.4
    median_size: int = 20

    def sizes(self, normal):
        return np.ceil(self.median_size * np.exp(self.size_spread * normal)).astype(int)

    def sample(self, rng, clusters):
        size, own = rng.standard_normal((2, clusters))
        cluster = np.repeat(np.arange(clusters), self.sizes(size))
        truth = rng.random(len(cluster)) < self.prevalence
        separation = (self.separation - self.slope * size + self.noise * own)[cluster]
        score = expit(rng.standard_normal(len(cluster)) + truth * separation - self.separation / 2)
        return {"truth": truth, "score": score, "cluster": cluster}

    @cached_property
    def values(self):
        """Each size of cluster counts by the rows that it holds."""
        size = np.linspace(-8, 10, 18_001)
        rows, separation = stats.norm.pdf(size) * self.sizes(size), self.separation - self.slope * size
        recall = np.average(ndtr((separation - self.separation / 2) / np.hypot(1, self.noise)), weights=rows)
        return {
            "roc_auc": np.average(ndtr(separation / np.sqrt(2 + self.noise**2)), weights=rows),
            "accuracy": self.prevalence * recall + (1 - self.prevalence) * ndtr(self.separation / 2),
            "recall": recall,
        }


@dataclass(frozen=True)
class MostlyZero:
    """A `share` of the rows have an amount from a SciPy distribution, and the rest have 0.

    The amounts are the residuals of a model of a normal signal or, with `as_target`, the truth itself. The
    model then knows each row's chance of an amount, which is uniform up to twice the share.
    """

    amounts: Any
    share: float = 0.05
    as_target: bool = False

    def sample(self, rng, rows):
        chance = rng.uniform(0, 2 * self.share, rows)
        amounts = (rng.random(rows) < chance) * self.amounts.rvs(rows, random_state=rng)
        if self.as_target:
            return {"truth": amounts, "pred": chance * self.amounts.mean(), "task": "regression"}
        signal = rng.standard_normal(rows)
        return {"truth": signal + amounts, "pred": signal}

    @cached_property
    def values(self):
        mean, second = self.share * self.amounts.mean(), self.share * self.amounts.moment(2)
        mse = second - 4 / 3 * mean**2 if self.as_target else second
        variance = second - mean**2 + (not self.as_target)
        return {"rmse": np.sqrt(mse), "r2": 1 - mse / variance}


@dataclass(frozen=True)
class Probabilities:
    """Uneven classes, whose calibrated logit for the true class leads by `lead` standard deviations."""

    classes: int
    lead: float

    def sample(self, rng, rows):
        shares = _uneven_shares(self.classes)
        truth, statistics = (
            rng.choice(self.classes, rows, p=shares),
            rng.standard_normal((rows, self.classes)),
        )
        statistics[np.arange(rows), truth] += self.lead
        proba = softmax(self.lead * statistics + np.log(shares), axis=1)
        return {"truth": truth, "proba": proba, "labels": list(range(self.classes))}

    @cached_property
    def values(self):
        """From a sample of 200,000 rows, as no grid is small enough."""
        truth, proba, _ = self.sample(np.random.default_rng(1), 200_000).values()
        own = np.eye(self.classes, dtype=bool)[truth]
        by_pair = 1 / np.bincount(truth)[truth]  # Weighing classes alike turns one-vs-rest into one-vs-one.
        return {
            "roc_auc_ovr": metrics.roc_auc_score(own, proba),
            "roc_auc_ovo": metrics.roc_auc_score(own, proba, sample_weight=by_pair),
            "log_loss": metrics.log_loss(truth, proba),
            "brier": metrics.brier_score_loss(truth, proba),
        }


# Each turns a standard normal value into one of mean 0 and variance 1.
SHAPES = {
    "normal": lambda z: z,
    "exponential": lambda z: -np.log(ndtr(-z)) - 1,
    "lognormal": lambda z: (np.exp(z) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)),
    "t(5)": lambda z: -np.sign(z) * stats.t.ppf(ndtr(-abs(z)), 5) * np.sqrt(3 / 5),
}


@dataclass(frozen=True)
class Regression:
    """The truth is the prediction plus a residual, both of the named shapes."""

    residuals: str
    r2: float
    predictions: str = "normal"

    def rows(self, signal, noise):
        predicted = 1000 + np.sqrt(self.r2) * SHAPES[self.predictions](signal)
        return {"truth": predicted + np.sqrt(1 - self.r2) * SHAPES[self.residuals](noise), "pred": predicted}

    def sample(self, rng, rows):
        return self.rows(*rng.standard_normal((2, rows)))

    @cached_property
    def values(self):
        signal, noise = np.meshgrid(np.linspace(-7, 7, 29), np.linspace(-7, 7, 20_001), sparse=True)
        truth, predicted = (part.ravel() for part in np.broadcast_arrays(*self.rows(signal, noise).values()))
        weight_sum = (stats.norm.pdf(signal) * stats.norm.pdf(noise)).ravel()
        scorers = {
            "mse": metrics.mean_squared_error,
            "mae": metrics.mean_absolute_error,
            "r2": metrics.r2_score,
            "mape": metrics.mean_absolute_percentage_error,
            "median_absolute_error": metrics.median_absolute_error,
        }
        return {key: scorer(truth, predicted, sample_weight=weight_sum) for key, scorer in scorers.items()}


@dataclass(frozen=True)
class Weighted:
    """Lognormal weights, unrelated to the rows: they leave 37% of the rows' worth."""

    population: Binary | Labels | Probabilities | Regression

    def sample(self, rng, rows):
        return {**self.population.sample(rng, rows), "weight": rng.lognormal(size=rows)}

    @property
    def values(self):
        return self.population.values


class Thinned(Weighted):
    """Of the rows whose truth is negative, or below the mean, one in ten is kept and weighs 10."""

    def sample(self, rng, rows):
        whole = self.population.sample(rng, 12 * rows)
        weight = np.where(whole["truth"] > (1000 if "pred" in whole else 0), 1.0, 10.0)
        kept = np.flatnonzero(rng.random(len(weight)) * weight < 1)[:rows]
        return {name: column[kept] for name, column in {**whole, "weight": weight}.items()}
