"""Quantile forecasts: how often the intervals cover, how often tests and findings fire, and the speed."""

import sys
import time

import numpy as np
from scipy import stats
from sklearn.metrics import mean_pinball_loss

import steelyard as sy
from benchmarks.harness import print_table

LEVELS = (0.05, 0.5, 0.95)
KEYS = ("pinball", "pinball_0.95", "coverage", "interval_width", "interval_score")
TRIALS = 2000
# The truth's distribution given each row's scale, and the factor on the forecast's reach from its median.
# None of these chose a constant. Normal, t(4), gamma(2) and lognormal truths did.
POPULATIONS = {
    "logistic": (lambda scale: stats.logistic(10 * scale, scale), 1.0),
    "Laplace, intervals 40% too narrow": (lambda scale: stats.laplace(10 * scale, scale), 0.6),
    "Gumbel, intervals 30% too wide": (lambda scale: stats.gumbel_r(10 * scale, scale), 1.3),
    "Weibull(0.9)": (lambda scale: stats.weibull_min(0.9, 0, scale), 1.0),
    "Pareto(6)": (lambda scale: stats.lomax(6, 0, scale), 1.0),
    "negative binomial counts": (lambda scale: stats.nbinom(2, 1 / (1 + scale)), 1.0),
}


def population(name, size, rng):
    """The truth and the quantiles by level."""
    family, reach = POPULATIONS[name]
    scales, which = np.exp(rng.normal(0, 0.5, 500)), rng.integers(0, 500, size)
    ends = {level: family(scales).ppf(level)[which] for level in LEVELS}
    truth = family(scales[which]).rvs(random_state=rng)
    return truth, {level: ends[0.5] + reach * (end - ends[0.5]) for level, end in ends.items()}


def covered(name, rows, trials, rng):
    """The share of intervals that hold the population's value, by key. A trial is a slice of one report."""
    truth, quantiles = population(name, 600_000, rng)
    whole = sy.evaluate(truth, quantiles=quantiles, metrics=KEYS, interval="none")
    drawn = rng.integers(0, len(truth), rows * trials)
    report = sy.evaluate(
        truth[drawn],
        quantiles={level: each[drawn] for level, each in quantiles.items()},
        by={"trial": np.arange(len(drawn)) // rows},
        categorical="trial",
        metrics=KEYS,
    )
    found = [part.models["model"].metrics for part in report.result.slices["trial"].values()]
    return {
        key: np.mean([own[key].low <= whole[key].value <= own[key].high for own in found]) for key in KEYS
    }


def coverage():
    rng = np.random.default_rng(0)
    lines = (
        [name, f"{rows:,}", *(f"{share:.1%}" for share in covered(name, rows, TRIALS, rng).values())]
        for name in POPULATIONS
        for rows in (100, 500)
    )
    print_table(["population", "rows", *(f"`{key}`" for key in KEYS)], lines)


def false_alarms(trials=300, rows=200):
    """Two equally good forecasts of normal errors, each with exact quantiles."""
    rng, alarms = np.random.default_rng(1), []
    keys = ["pinball", "coverage", "interval_score"]
    for _ in range(trials):
        truth = rng.normal(size=rows)
        centres = {name: truth + rng.normal(size=rows) for name in "ab"}
        quantiles = {name: {at: own + stats.norm.ppf(at) for at in LEVELS} for name, own in centres.items()}
        result = sy.evaluate(truth, quantiles=quantiles, metrics=keys).result
        is_narrow = any(each.code == "narrow-intervals" and each.model == "a" for each in result.findings)
        alarms.append([*(test.p < 0.05 for test in result.comparisons), is_narrow])
    header = [*(f"`{key}` differs" for key in keys), "`narrow-intervals`"]
    print_table(header, [[f"{share:.1%}" for share in np.mean(alarms, axis=0)]])


def speed():
    def seconds(work):
        start = time.process_time()
        work()
        return time.process_time() - start

    def line(rows):
        truth, quantiles = population("logistic", rows, np.random.default_rng(2))
        jobs = (
            lambda: sy.evaluate(truth, quantiles=quantiles),
            lambda: sy.summarize(truth, quantiles=quantiles).report(),
            lambda: [mean_pinball_loss(truth, each, alpha=level) for level, each in quantiles.items()],
        )
        return [f"{rows:,}", *(f"{1000 * min(seconds(job) for _ in range(3)):.1f} ms" for job in jobs)]

    header = ["rows", "`evaluate`", "`summarize`, report", "scikit-learn's three losses alone"]
    print_table(header, map(line, (1_000, 1_000_000)))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["coverage", "false_alarms", "speed"]:
        {"coverage": coverage, "false_alarms": false_alarms, "speed": speed}[part]()
