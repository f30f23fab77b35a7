"""A multilabel report: its speed beside scikit-learn, its coverage, and its tests' false alarms."""

import sys
import time
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn import metrics

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio


class Population(NamedTuple):
    """Each label's logit is normal. `shared` is the part of its variance that a row's labels share."""

    rows: int
    labels: int
    offsets: tuple[float, float]
    signal: float
    shared: float
    blunders: float = 0.0
    """The share of rows in which a model gets its sign wrong on every label."""
    weight_spread: float = 0.0
    cluster_size: int = 1

    def draw(self, rng, rows):
        """The truth, the scores of two equally good models, and the options of the sample."""

        def normal():
            common = rng.normal(size=(rows // self.cluster_size, 1)).repeat(self.cluster_size, axis=0)
            own = rng.normal(size=(rows, self.labels))
            return self.shared**0.5 * common + (1 - self.shared) ** 0.5 * own

        logits = self.signal * normal() + np.linspace(*self.offsets, self.labels)
        truth = logits + 1.7 * normal() > 0
        scores = [
            expit((logits + 0.7 * normal()) * np.where(rng.random((rows, 1)) < self.blunders, -1, 1))
            for _ in range(2)
        ]
        options = {"task": "multilabel"}
        if self.weight_spread:
            options["weight"] = rng.lognormal(sigma=self.weight_spread, size=rows)
        if self.cluster_size > 1:
            options["cluster"] = np.arange(rows) // self.cluster_size
        return truth, scores, options


POPULATIONS = {
    "60 rows, 4 labels": Population(60, 4, (0, -2), 2.5, 0.3),
    "500 rows, 10 independent labels": Population(500, 10, (0, -3), 2, 0),
    "300 rows, 15 labels that move together": Population(300, 15, (-1, -3), 2.5, 0.9),
    "400 rows, 40 rare labels": Population(400, 40, (-4, -7.5), 2.5, 0.2),
    "200 rows, 12 labels, 1.5% of rows all wrong": Population(200, 12, (-3, -8), 9, 0.2, blunders=0.015),
    "400 rows, 8 labels, uneven weights": Population(400, 8, (0, -4), 3, 0.4, weight_spread=1),
    "30 clusters of 12 rows, 6 labels": Population(360, 6, (0, -3), 2.5, 0.5, cluster_size=12),
}


def simulate(population, trials, seed=0, large=240_000):
    """By metric: how often the interval holds a large sample's value, and equal models are told apart."""
    rng = np.random.default_rng(seed)
    truth, scores, _ = population.draw(rng, large)
    wanted = sy.evaluate(truth, score=scores[0], task="multilabel", interval="none").result.models["model"]
    covered, alarms = dict.fromkeys(wanted.metrics, 0), {}
    for _ in range(trials):
        truth, scores, options = population.draw(rng, population.rows)
        result = sy.evaluate(truth, score=dict(zip("ab", scores, strict=True)), **options).result
        for model in result.models.values():
            for key, own in model.metrics.items():
                covered[key] += (own.low <= wanted.metrics[key].value <= own.high) / (2 * trials)
        for test in result.comparisons:
            alarms[test.metric] = alarms.get(test.metric, 0) + (test.p < 0.05) / trials
    return covered, alarms


def error_rates(trials):
    for name, population in POPULATIONS.items():
        covered, alarms = simulate(population, trials)
        worst, loudest = min(covered, key=covered.get), max(alarms, key=alarms.get)
        lowest = f"{covered[worst]:.1%} (`{worst}`)"
        yield name, lowest, f"{max(covered.values()):.1%}", f"{alarms[loudest]:.1%} (`{loudest}`)"


def cpu_seconds(call, turns):
    def once():
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(turns))


def speeds():
    for rows, labels in [(1000, 10), (200_000, 50)]:
        truth, (score, _), options = Population(rows, labels, (-1, -5), 2, 0.3).draw(
            np.random.default_rng(0), rows
        )
        truth = truth.astype(int)

        def peer(truth=truth, score=score):
            metrics.classification_report(truth, score >= 0.5, zero_division=0)
            metrics.roc_auc_score(truth, score)
            metrics.average_precision_score(truth, score)

        def own(truth=truth, score=score, options=options):
            sy.evaluate(truth, score=score, **options)

        ours, theirs = cpu_seconds(own, 4), cpu_seconds(peer, 2)
        yield (
            f"{rows:,} × {labels}",
            duration(ours),
            duration(theirs),
            ratio(theirs / ours, 10 if rows > 1000 else 0),
        )


if __name__ == "__main__":
    print_table(["rows × labels", "steelyard", "scikit-learn", "ratio"], speeds())
    if trials := int(sys.argv[1]) if sys.argv[1:] else 0:
        print_table(["population", "lowest coverage", "highest", "most false alarms"], error_rates(trials))
