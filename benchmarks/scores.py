"""The coverage, the error rates and the speed of `evaluate_scores`.

No constant was chosen on these populations. Run `python -m benchmarks.scores [TRIALS]`.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import steelyard as sy

SIZES = (30, 100, 1000)


def answered(a, b, most):
    """Each item has a chance from Beta(a, b), and from 1 to `most` answers."""

    def draw(rng, items):
        ids = np.repeat(np.arange(items), rng.integers(1, most + 1, items))
        return {"score": rng.random(len(ids)) < rng.beta(a, b, items)[ids], "on": ids}

    return draw, a / (a + b)


def rated(*shares):
    stars = np.arange(1, len(shares) + 1)
    return lambda rng, items: {"score": rng.choice(stars, items, p=shares)}, stars @ shares


def plain(draw, mean):
    return lambda rng, items: {"score": draw(rng, items)}, mean


# For each kind of scores, how to draw a sample, and the true mean.
POPULATIONS = {
    "0/1, 60% pass": plain(lambda rng, items: rng.random(items) < 0.6, 0.6),
    "0/1, 95% pass": plain(lambda rng, items: rng.random(items) < 0.95, 0.95),
    "1 to 8 answers, items differ widely": answered(0.6, 0.4, 8),
    "1 to 8 answers, 95% pass": answered(1.9, 0.1, 8),
    "ratings from 1 to 5": rated(0.05, 0.1, 0.25, 0.4, 0.2),
    "ratings, nearly all 5": rated(0.03, 0.005, 0.005, 0.06, 0.9),
    "reciprocal ranks": plain(lambda rng, items: 1 / rng.geometric(0.5, items), np.log(2)),
    "similarities, Beta(20, 3)": plain(lambda rng, items: rng.beta(20, 3, items), 20 / 23),
    "rewards, Student's t(4)": plain(lambda rng, items: rng.standard_t(4, items), 0.0),
    "latencies, lognormal(1)": plain(lambda rng, items: rng.lognormal(5, 1, items), np.exp(5.5)),
}


def coverage(population, items, trials, rng):
    draw, mean = POPULATIONS[population]
    estimates = (sy.evaluate_scores(**draw(rng, items))["mean"] for _ in range(trials))
    return np.mean([estimate.low <= mean <= estimate.high for estimate in estimates])


def false_passes(population, items, trials, rng):
    """How often a gate passes whose target is the true mean, on its worse side."""
    draw, mean = POPULATIONS[population]
    rules = [f"mean>{mean:.12f}", f"mean<{mean:.12f}"]
    reports = (sy.evaluate_scores(**draw(rng, items), require=rules) for _ in range(trials))
    return np.mean([[check.passed for check in report.result.checks] for report in reports], axis=0).max()


def equal_systems(rng, items, answers):
    """Two systems with the same chance on each item, which give these numbers of answers to each."""
    ids, system = np.repeat(np.arange(items), sum(answers)), np.tile(np.repeat(["a", "b"], answers), items)
    return {"score": rng.random(len(ids)) < rng.beta(1.5, 0.5, items)[ids], "model": system, "on": ids}


def false_differences(answers, items, trials, rng):
    reports = (sy.evaluate_scores(**equal_systems(rng, items, answers)) for _ in range(trials))
    return np.mean([report.result.comparisons[0].p < 0.05 for report in reports])


def false_weak_slices(population, items, trials, rng):
    def has_one():
        answers = POPULATIONS[population][0](rng, items)
        topics = rng.choice(list("abcde"), items, p=[0.6, 0.2, 0.1, 0.05, 0.05])[answers.get("on", ...)]
        report = sy.evaluate_scores(**answers, by=topics, higher_is_better=bool(rng.integers(2)))
        return any(finding.code == "weak-slice" for finding in report.result.findings)

    return np.mean([has_one() for _ in range(trials)])


def found_weak_slices(rng, trials):
    """How often a fifth of 500 items is called weak, where 50% pass and 70% of the others do."""
    topics = np.arange(500) % 5
    reports = (
        sy.evaluate_scores(rng.random(500) < np.where(topics, 0.7, 0.5), by=topics) for _ in range(trials)
    )
    return np.mean([bool(report.result.slices["slice"]["0"].weak) for report in reports])


def cpu_seconds(job):
    job()
    start = time.process_time()
    job()
    return time.process_time() - start


def speeds(rng):
    for items in (100, 100_000):
        table = pl.DataFrame(equal_systems(rng, items, (5, 5)))
        with tempfile.TemporaryDirectory() as folder:
            table.write_csv(path := Path(folder) / "answers.csv")
            frame, file = (
                cpu_seconds(lambda data=data: sy.evaluate_scores("score", data=data, model="model", on="on"))
                for data in (table, path)
            )
        print(f"{len(table):,} answers: {frame:.3f} s from a frame, {file:.3f} s from a CSV file")


def main(trials=500):
    rng = np.random.default_rng(2027)
    for title, measure, cases, sizes in (
        ("coverage", coverage, POPULATIONS, SIZES),
        ("false passes", false_passes, POPULATIONS, SIZES[:2]),
        ("false differences", false_differences, [(1, 1), (5, 5), (1, 8)], SIZES[:2]),
        ("false weak slices", false_weak_slices, list(POPULATIONS)[1::2], SIZES[1:2]),
    ):
        print(f"\n{title}, at {sizes} items", flush=True)
        for case in cases:
            rates = " | ".join(f"{measure(case, items, trials, rng):.1%}" for items in sizes)
            print(f"| {case} | {rates} |", flush=True)
    print(f"\na weak slice found: {found_weak_slices(rng, trials):.1%}\n")
    speeds(rng)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
