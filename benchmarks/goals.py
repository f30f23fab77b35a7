"""Seeded simulations of thresholds and calibration, against populations whose truth is known.

`python -m benchmarks.goals [TABLE...]` prints those tables of docs/validation.md.
"""

import sys
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

from benchmarks.harness import print_table
from steelyard.batches.in_memory import read_rows, summarize_model
from steelyard.families.metric import designs_of
from steelyard.families.prevalence import at_prevalence
from steelyard.formulas.counts import npv, precision
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.credit import psi
from steelyard.inference.estimate import INDEPENDENT, Settings
from steelyard.inference.goal import Costs, Goal
from steelyard.inference.margins import class_scales
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading
from steelyard.summaries.model import SufficientStatistics, confusion_at
from steelyard.summaries.ranks import Ranks
from steelyard.tasks.binary.calibration import calibrate, calibration_design
from steelyard.tasks.binary.costs import cell_costs
from steelyard.tasks.binary.metrics import RECALL, SPECIFICITY
from steelyard.tasks.binary.saving import priced_metrics
from steelyard.tasks.binary.thresholds.choose import choose_threshold
from steelyard.tasks.classification.calibration import is_miscalibrated

SETTINGS = Settings()
CLUSTER_SIZE = 20
CORRELATION = 0.4


def prepared(truth, score, **columns):
    """The rows, and the evidence of their one model."""
    rows = read_rows(sort_inputs(truth, None, score, None, None, False, **columns).as_columns({}), Reading())
    return rows, SufficientStatistics(
        "binary", rankings=summarize_model(rows, "model").rankings, has_positive_class=True
    )


def at(statistics, cutoff):
    ranking = statistics.rankings[0]
    return SufficientStatistics(
        "binary", confusion_at(ranking, cutoff), rankings=[ranking], cutoff=cutoff, has_positive_class=True
    )


def choose(goal, rows, statistics, prevalence=None):
    return choose_threshold(goal, statistics, SETTINGS, prevalence=prevalence, rows=rows, name="model")


@dataclass(frozen=True)
class World:
    """Scores are standard normal, and higher by `gap` for positives. `sampling` is how rows are drawn."""

    rows: int
    positives: float = 0.3
    gap: float = 2.0
    sampling: str = "plain"

    @property
    def prevalence(self):
        """To be stated, where the sample has another."""
        return self.positives if self.sampling == "enriched" else None

    def draw(self, rng):
        """The truth, the score, and any weights or clusters."""
        size, columns = self.rows, {}
        chance = 0.5 if self.sampling in ("enriched", "by class") else self.positives
        if self.sampling == "clusters":
            cluster = np.arange(size) // CLUSTER_SIZE
            shared = rng.normal(size=(2, cluster[-1] + 1))[:, cluster]
            latent, noise = CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * rng.normal(size=(2, size))
            truth = ndtr(latent) < chance
            return truth, noise + self.gap * truth, {"cluster": cluster}
        size *= 20 if self.sampling == "by score" else 1
        truth = rng.random(size) < chance
        score = rng.normal(size=size) + self.gap * truth
        if self.sampling == "by score":
            weight = np.where(score > self.gap / 2, 1.0, 10.0)
            kept = np.flatnonzero(rng.random(size) * weight < 1)[: self.rows]
            return truth[kept], score[kept], {"weight": weight[kept]}
        if self.sampling == "weights":
            columns["weight"] = rng.lognormal(0, 1, size)
        if self.sampling == "by class":
            columns["weight"] = np.where(truth, self.positives, 1 - self.positives)
        return truth, np.floor(score * 2) / 2 if self.sampling == "ties" else score, columns

    def samples(self, trials, scale=None):
        rng = np.random.default_rng(self.rows)
        for _ in range(trials):
            truth, score, columns = self.draw(rng)
            yield prepared(truth, score if scale is None else scale(score), **columns)

    def logits(self, score):
        """The true log odds."""
        return logit(self.positives) + self.gap * (score - self.gap / 2)

    def metrics(self, threshold):
        threshold = np.ceil(threshold * 2) / 2 if self.sampling == "ties" else threshold
        recall, fpr = ndtr(self.gap - threshold), ndtr(-threshold)
        tp, fp, fn = self.positives * recall, (1 - self.positives) * fpr, self.positives * (1 - recall)
        return {
            "recall": recall,
            "fpr": fpr,
            "precision": tp / (tp + fp),
            "npv": (1 - self.positives - fp) / (1 - tp - fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "youden": recall - fpr,
            "cost": fp + 5 * fn,
        }


WORLDS = {
    "300 rows": World(300),
    "5,000 rows": World(5000),
    "5,000 rows, 2% positive": World(5000, 0.02, 3.0),
    "1,000 rows, scores in steps of ½": World(1000, sampling="ties"),
    "1,000 rows, log-normal weights": World(1000, sampling="weights"),
    "1,000 rows, negatives weigh 9": World(1000, 0.1, 2.5, "by class"),
    "1,000 rows, low scores weigh 10": World(1000, sampling="by score"),
    "50 clusters of 20 rows": World(1000, sampling="clusters"),
    "1,000 balanced rows, `prevalence=0.1`": World(1000, 0.1, 2.5, "enriched"),
    "2,000 rows, precision 0.79 at any cut": World(2000, 0.79, 0.0),
}
PROMISES = {"recall": Goal(min_recall=0.9), "precision": Goal(min_precision=0.8), "fpr": Goal(max_fpr=0.05)}


def promise_record(world, key, trials):
    """The shares of trials in which the promise was made and broken, and made at all."""
    goal, broken, made = PROMISES[key], 0, 0
    target = getattr(goal, goal.aim)
    for rows, statistics in world.samples(trials):
        threshold = choose(goal, rows, statistics, world.prevalence)
        if threshold.shortfall is None:
            truth = world.metrics(threshold.value)[key]
            made += 1
            broken += truth > target if key == "fpr" else truth < target
    return broken / trials, made / trials


def expectation_record(world, goal, key, trials):
    """The mean bias of the tuned rows' own figure and of `expected`, and how often its interval covers."""
    records = []
    for rows, statistics in world.samples(trials):
        threshold = choose(goal, rows, statistics, world.prevalence)
        truth, expected = world.metrics(threshold.value)[key], threshold.expected[key]
        tn, fp, fn, tp = at(statistics, threshold.value).confusion.dense().ravel()
        own = {
            "recall": tp / (tp + fn),
            "fpr": fp / (fp + tn),
            "precision": tp / max(tp + fp, 1e-12),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "youden": tp / (tp + fn) - fp / (fp + tn),
            "cost": (fp + 5 * fn) / (tn + fp + fn + tp),
        }[key]
        records.append((own - truth, expected.value - truth, expected.low <= truth <= expected.high))
    return np.mean(records, axis=0)


def restated_coverage(world, threshold, trials):
    """How often the intervals of precision, NPV and cost hold those of a population with 5% positives."""
    truth, covered = World(0, 0.05, world.gap).metrics(threshold), []
    for rows, statistics in world.samples(trials):
        statistics = at(statistics, threshold)
        clustered = rows.clusters is not None
        designs = (
            designs_of([RECALL, SPECIFICITY], ClusterEffects.of(rows, "model", statistics))
            if clustered
            else {}
        )
        estimates = at_prevalence(
            {"precision": precision, "npv": npv}, statistics.confusion, 0.05, SETTINGS, designs
        )
        cost, _ = priced_metrics(Costs(1, 5))
        design = INDEPENDENT
        if clustered:
            repriced = replace(cost, scales=class_scales(statistics.by_class.weight_sum, 0.05))
            design = repriced.design(ClusterEffects.of(rows, "model", statistics))
        estimates["cost"] = cost.of_cells(cell_costs(cost.costs, statistics).restated(0.05), SETTINGS, design)
        covered.append([found.low <= truth[key] <= found.high for key, found in estimates.items()])
    return np.mean(covered, axis=0)


def calibration_record(world, trials, slope=1.0, intercept=0.0):
    """With scores that have this true slope and intercept: how often each diagnostic of calibration is
    covered, and how often the model is called miscalibrated."""

    def scale(score):
        return expit((world.logits(score) - intercept) / slope)

    grid = np.linspace(-7, 7 + world.gap, 20001)
    density = np.exp(-(grid**2) / 2) * (1 - world.positives) / (1 - expit(world.logits(grid)))
    density /= density.sum()
    tenth = np.minimum(np.cumsum(density) * 10, 9).astype(int)
    error = np.abs(np.bincount(tenth, density * (expit(world.logits(grid)) - scale(grid)))).sum()
    truths = {"calibration_slope": slope, "calibration_intercept": intercept, "calibration_error": error}
    truths["calibration_in_the_large"] = brentq(
        lambda shift: density @ expit((world.logits(grid) - intercept) / slope + shift) - world.positives,
        -9,
        9,
    )
    truths["observed_expected"] = world.positives / (density @ scale(grid))
    records = []
    for rows, statistics in world.samples(trials, scale):
        bins, found = calibrate(
            statistics.rankings[0], SETTINGS, calibration_design(ClusterEffects.of(rows, "model", statistics))
        )
        covered = [found[key].low - 1e-9 <= truth <= found[key].high for key, truth in truths.items()]
        records.append([*covered, is_miscalibrated(bins, found["calibration_error"])])
    return np.mean(records, axis=0)


def psi_coverage(size, shift, trials):
    """How often the interval holds the index of a normal score that has moved by `shift`."""
    shares = np.diff(ndtr(ndtri(np.linspace(0, 1, 11)) - shift))
    truth, rng, covered = (shares - 0.1) @ np.log(shares / 0.1), np.random.default_rng(size), 0
    nobody = np.zeros(size, np.uint8)
    for _ in range(trials):
        found = psi(*(Ranks.of(nobody, rng.normal(mean, 1, size)) for mean in (shift, 0)), SETTINGS)
        covered += found.low - 1e-9 <= truth <= found.high
    return truth, covered / trials


def percent(share):
    return f"{share:.1%}"


def promises(trials):
    def cell(world, key):
        broken, made = promise_record(world, key, trials)
        return f"{broken:.1%} ({made:.0%})"

    print_table(
        ["rows", "`min_recall=0.9`", "`min_precision=0.8`", "`max_fpr=0.05`"],
        ([name, *map(partial(cell, world), PROMISES)] for name, world in WORLDS.items()),
    )


def expectations(trials):
    f1, weak = Goal(maximize="f1"), World(200, 0.15, 1.2)
    cases = [
        ("best F1", "200 rows, 15% positive, a weak model", weak, f1, "f1"),
        ("best F1", "200 rows", World(200), f1, "f1"),
        ("best F1", "5,000 rows", World(5000), f1, "f1"),
        ("best F1", "200 rows, log-normal weights", World(200, sampling="weights"), f1, "f1"),
        ("best F1", "50 clusters of 20 rows", World(1000, sampling="clusters"), f1, "f1"),
        ("best F1", "200 rows", World(200), f1, "recall"),
        ("best F1", "200 rows", World(200), f1, "precision"),
        ("best Youden", "200 rows", World(200), Goal(maximize="youden"), "youden"),
        ("least cost", "200 rows", World(200), Goal(cost_fp=1, cost_fn=5), "cost"),
        *((f"`{goal.aim}`", "500 rows", World(500), goal, key) for key, goal in PROMISES.items()),
    ]

    def row(aim, name, world, goal, key):
        own, expected, covered = expectation_record(world, goal, key, trials)
        return [aim, name, f"`{key}`", f"{own:+.3f}", f"{expected:+.3f}", percent(covered)]

    header = ["goal", "rows", "metric", "bias on the tuned rows", "bias of `expected`", "covered"]
    print_table(header, (row(*case) for case in cases))


def restatements(trials):
    cases = [
        ("100 rows", World(100), 1.0),
        ("100 rows, often no false alarm", World(100), 2.3),
        ("2,000 rows", World(2000), 1.0),
        ("1,000 rows, log-normal weights", World(1000, sampling="weights"), 1.0),
        ("50 clusters of 20 rows", World(1000, sampling="clusters"), 1.0),
    ]
    print_table(
        ["rows", "precision", "NPV", "cost"],
        ([name, *map(percent, restated_coverage(world, cut, trials))] for name, world, cut in cases),
    )


def calibrations(trials):
    rare = World(5000, 0.005, 1.5)
    cases = [
        ("100 rows", World(100, gap=1.5), 1, 0),
        ("1,000 rows", World(1000, gap=1.5), 1, 0),
        ("20,000 rows", World(20000, gap=1.5), 1, 0),
        ("5,000 rows, 0.5% positive", rare, 1, 0),
        ("1,000 rows, log-normal weights", World(1000, gap=1.5, sampling="weights"), 1, 0),
        ("1,000 rows, negatives weigh 9", World(1000, 0.1, 1.5, "by class"), 1, 0),
        ("50 clusters of 20 rows", World(1000, gap=1.5, sampling="clusters"), 1, 0),
        ("20,000 rows", World(20000, gap=1.5), 0.9, 0),
        ("1,000 rows", World(1000, gap=1.5), 0.5, 0),
        ("5,000 rows", World(5000, gap=1.5), 0.5, 0),
        ("1,000 rows", World(1000, gap=1.5), 1, -1),
        ("5,000 rows, 0.5% positive", rare, 1, -1),
    ]
    print_table(
        [
            "rows",
            "true slope, intercept",
            "slope covered",
            "intercept covered",
            "error covered",
            "in the large covered",
            "observed / expected covered",
            "`miscalibrated`",
        ],
        (
            [
                name,
                f"{slope}, {intercept}",
                *map(percent, calibration_record(world, trials, slope, intercept)),
            ]
            for name, world, slope, intercept in cases
        ),
    )


def stabilities(trials):
    records = ((size, *psi_coverage(size, shift, trials)) for size in (200, 5000) for shift in (0, 0.3, 0.8))
    print_table(
        ["rows in each", "true PSI", "covered"],
        ([f"{size:,}", f"{abs(truth):.3f}", percent(covered)] for size, truth, covered in records),
    )


TABLES = {
    table.__name__: table for table in (promises, expectations, restatements, calibrations, stabilities)
}


def main(names=(), trials=2000):
    for name in names or TABLES:
        TABLES[name](trials)


if __name__ == "__main__":
    main(sys.argv[1:])
