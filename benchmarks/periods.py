"""How often the findings over time are raised, how intervals fare when errors run in time, and the speed.

python -m benchmarks.periods [--trials N] [--only rates|errors|speed]
"""

import argparse
import os
import time
from collections import Counter

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio

CODES = ["performance-drop", "prevalence-shift", "population-shift"]
FIVE = ["roc_auc", "f1", "precision", "recall", "accuracy"]


def months(rng, count, rows, auc=0.85, share=0.1, shift=0.0):
    """Scores by month. Each of the last three arguments is one value, or one for each month."""
    month = np.arange(count * rows) // rows
    auc, share, shift = (np.broadcast_to(each, count)[month] for each in (auc, share, shift))
    truth = rng.random(len(month)) < share
    score = expit(rng.normal(size=len(month)) + 2**0.5 * ndtri(auc) * truth + shift - 1)
    return {"truth": truth, "score": score, "time": month}


def running(rng, days, correlation=0.8):
    """An AR(1) series with a variance of 1."""
    noise = rng.normal(size=days + 100) * (1 - correlation**2) ** 0.5
    return lfilter([1], [1, -correlation], noise)[100:]


def _forecast(rng):
    truth, days = rng.normal(10, 3, 730), np.datetime64("2025-01-01") + np.arange(730)
    return {"truth": truth, "pred": truth + running(rng, 730), "time": days}


def _classes(rng):
    truth = rng.integers(0, 4, 12_000)
    pred = np.where(rng.random(12_000) < 0.7, truth, rng.integers(0, 4, 12_000))
    return {"truth": truth, "pred": pred, "time": np.arange(12_000) // 500}


def _wandering(count, correlation):
    """Months whose true AUC varies by 0.02 around 0.8, each month like the last, with no lasting change."""
    return lambda rng: months(rng, count, 2_000, auc=0.8 + 0.02 * running(rng, count, correlation))


_LATE = np.arange(12) >= 9
SERIES = {
    "stable, 24 × 2,000 rows": lambda rng: months(rng, 24, 2_000),
    "stable, 24 × 200 rows": lambda rng: months(rng, 24, 200),
    "stable, 24 × 30 rows": lambda rng: months(rng, 24, 30),
    "stable, four classes, 24 × 500 rows": _classes,
    "stable forecast, AR(0.8) errors, 730 days": _forecast,
    "AUC wanders as AR(0.5), 12 × 2,000 rows": _wandering(12, 0.5),
    "AUC wanders as AR(0.8), 12 × 2,000 rows": _wandering(12, 0.8),
    "AUC wanders as AR(0.8), 24 × 2,000 rows": _wandering(24, 0.8),
    "AUC from 0.85 to 0.78": lambda rng: months(rng, 12, 5_000, auc=0.85 - 0.07 * _LATE),
    "positives from 10% to 13%": lambda rng: months(rng, 12, 5_000, share=0.1 + 0.03 * _LATE),
    "scores up by half a deviation": lambda rng: months(rng, 12, 5_000, shift=0.5 * _LATE),
}


def finding_rates(series, trials, seed=0):
    """The share of trials with each finding, and with one that is dated within a month of the tenth."""
    rng, counts = np.random.default_rng(seed), Counter()
    for _ in range(trials):
        found = [one for one in sy.evaluate(**series(rng), replicates=100).findings if one.code in CODES]
        counts.update(one.code for one in found)
        counts["dated"] += any(one.details["since"] in ("8", "9", "10") for one in found)
    return {key: counts[key] / trials for key in (*CODES, "dated")}


def running_errors(trials, with_time, seed=0):
    """For two equal forecasts of 365 days: the coverage of RMSE, and the share of false differences."""
    rng, covered, differ = np.random.default_rng(seed), 0, 0
    days = np.datetime64("2026-01-01") + np.arange(365)
    for _ in range(trials):
        truth = rng.normal(10, 3, 365)
        pred = {name: truth + running(rng, 365) for name in "ab"}
        result = sy.evaluate(truth, pred=pred, time=days if with_time else None, metrics="rmse").result
        covered += sum(
            each.metrics["rmse"].low <= 1 <= each.metrics["rmse"].high for each in result.models.values()
        )
        differ += result.comparisons[0].p_adjusted < 0.05
    return covered / (2 * trials), differ / trials


def coverage_in_batches(trials, seed=0):
    """The coverage of RMSE for such a forecast, from a summary."""
    rng, covered = np.random.default_rng(seed), 0
    for _ in range(trials):
        truth, days = rng.normal(10, 3, 365), np.datetime64("2026-01-01") + np.arange(365)
        summary = sy.summarize(
            truth, pred=truth + running(rng, 365), time=days, period="month", metrics="rmse"
        )
        rmse = summary.report()["rmse"]
        covered += rmse.low <= 1 <= rmse.high
    return covered / trials


def speed():
    """CPU seconds on a million rows in 24 months. NannyML's time includes its fit on 50,000 of them."""
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"  # It would otherwise report each call over the network.
    import nannyml
    import pandas as pd

    rng, rows = np.random.default_rng(0), 1_000_000
    frame = pd.DataFrame(months(rng, 1, rows)).astype({"truth": int})
    frame["time"] = np.datetime64("2025-01-01", "s") + np.sort(rng.integers(0, 730 * 86_400, rows))
    frame["pred"] = (frame.score >= 0.5).astype(int)

    def theirs():
        calculator = nannyml.PerformanceCalculator(
            metrics=FIVE, y_true="truth", y_pred="pred", y_pred_proba="score", timestamp_column_name="time",
            problem_type="classification_binary", chunk_period="M",
        )  # fmt: skip
        calculator.fit(frame[::20]).calculate(frame)

    def ours():
        sy.evaluate("truth", score="score", time="time", data=frame, metrics=FIVE)

    def seconds(call):
        start = time.process_time()
        call()
        return time.process_time() - start

    own, peer = np.min([[seconds(ours), seconds(theirs)] for _ in range(3)], axis=0)
    print_table(["steelyard", "NannyML", "ratio"], [[duration(own), duration(peer), ratio(peer / own, 10)]])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--only", choices=["rates", "errors", "speed"])
    given = parser.parse_args()
    if given.only in (None, "rates"):
        rates = ((name, finding_rates(series, given.trials)) for name, series in SERIES.items())
        lines = ([name, *(f"{share:.1%}" for share in shares.values())] for name, shares in rates)
        print_table(["series", *CODES, "dated within a month"], lines)
    if given.only in (None, "errors"):
        rates = ((timed, running_errors(3 * given.trials, timed)) for timed in (False, True))
        lines = ([timed, *(f"{share:.1%}" for share in shares)] for timed, shares in rates)
        print_table(["with time=", "coverage of RMSE", "false differences"], lines)
        print(f"From a summary, the coverage is {coverage_in_batches(given.trials):.1%}.\n")
    if given.only == "speed":  # Its peer is no part of the `bench` extra.
        speed()


if __name__ == "__main__":
    main()
