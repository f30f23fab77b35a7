"""Whether samples of the size that `plan` gives have intervals of the width that was asked for."""

import sys

import numpy as np
from scipy.special import ndtri

import steelyard as sy
from benchmarks.harness import print_table


def flags(prevalence, recall, fpr):
    def draw(rng, rows):
        truth = rng.random(rows) < prevalence
        return dict(truth=truth, pred=rng.random(rows) < np.where(truth, recall, fpr))

    return draw


def scores(prevalence, auc, spread=1.0):
    """Normal scores, with `spread` times the standard deviation among the positives."""

    def draw(rng, rows):
        truth, noise = rng.random(rows) < prevalence, rng.normal(size=rows)
        return dict(
            truth=truth, score=np.where(truth, np.hypot(1, spread) * ndtri(auc) + spread * noise, noise)
        )

    return draw


def errors(sizes):
    def draw(rng, rows):
        truth = rng.normal(size=rows)
        return dict(truth=truth, pred=truth + sizes(rng, rows))

    return draw


# A note, the metric, the arguments of `plan`, and a population that fits them.
CASES = [
    ("", "accuracy", dict(expect=0.85, margin=0.03), flags(0.3, 0.85, 0.15)),
    ("", "recall", dict(expect=0.9, margin=0.03, prevalence=0.02), flags(0.02, 0.9, 0.05)),
    ("", "specificity", dict(expect=0.95, margin=0.02, prevalence=0.3), flags(0.3, 0.7, 0.05)),
    (
        "",
        "precision",
        dict(expect=0.4, margin=0.05, prevalence=0.1, selection_rate=0.2),
        flags(0.1, 0.8, 0.12 / 0.9),
    ),
    ("", "npv", dict(expect=0.95, margin=0.02, prevalence=0.2), flags(0.2, 0.8, 0.05)),
    ("", "f1", dict(expect=0.8, margin=0.04, prevalence=0.2), flags(0.2, 0.8, 0.05)),
    ("", "roc_auc", dict(expect=0.77, margin=0.05, prevalence=0.43), scores(0.43, 0.77)),
    ("", "roc_auc", dict(expect=0.9, margin=0.02, prevalence=0.05), scores(0.05, 0.9)),
    (
        "positives' scores twice as spread",
        "roc_auc",
        dict(expect=0.85, margin=0.03, prevalence=0.1),
        scores(0.1, 0.85, 2),
    ),
    (
        "exponential errors",
        "mae",
        dict(sd=1.0, margin=0.1),
        errors(lambda rng, rows: rng.exponential(size=rows)),
    ),
]


def margins(metric, arguments, draw, trials):
    """The planned rows, and half the interval's width on each of `trials` samples of that size."""
    rng, rows = np.random.default_rng(0), sy.plan(metric, **arguments).rows
    found = [sy.evaluate(**draw(rng, rows), metrics=metric)[metric] for _ in range(trials)]
    return rows, np.array([(each.high - each.low) / 2 for each in found])


def line(note, metric, arguments, draw, trials):
    rows, found = margins(metric, arguments, draw, trials)
    asked = ", ".join([f"{name}={value:g}" for name, value in arguments.items()] + [note] * bool(note))
    return [f"`{metric}`", asked, f"{rows:,}", *(f"{each:.3f}" for each in np.quantile(found, [0.5, 0.9]))]


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 300
    header = ["Metric", "Asked for", "Rows", "Median margin", "90th percentile"]
    print_table(header, (line(*case, trials) for case in CASES))
