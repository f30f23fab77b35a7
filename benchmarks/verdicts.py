"""How often the verdict on the best of several models holds.

python -m benchmarks.verdicts [--trials N]
"""

import argparse
import re

import numpy as np
from scipy.special import expit, ndtr

import steelyard as sy
from benchmarks.harness import print_table
from steelyard.render.verdict import build_verdict

MODELS = 20


def scores(gap, rows=200):
    """Equal models whose normal scores are `gap` higher for the 30% of rows that are positive."""

    def population(rng):
        truth = rng.random(rows) < 0.3
        score = {f"m{at}": expit(gap * truth + rng.normal(size=rows) - 1) for at in range(MODELS)}
        return {"truth": truth, "score": score, "metrics": "roc_auc"}

    return population, ndtr(gap / 2**0.5)


def labels(accuracy, rows=200):
    def population(rng):
        truth = rng.random(rows) < 0.5
        pred = {f"m{at}": truth == (rng.random(rows) < accuracy) for at in range(MODELS)}
        return {"truth": truth, "pred": pred, "metrics": "f1"}

    return population, accuracy


def errors(draw, rmse, rows=200):
    def population(rng):
        truth = rng.normal(0, 3, rows)
        return {
            "truth": truth,
            "pred": {f"m{at}": truth + draw(rng, rows) for at in range(MODELS)},
            "metrics": "rmse",
        }

    return population, rmse


# Each has the true value of the verdict's metric, which all its models share.
EQUAL = {
    "AUC 0.76": scores(1.0),
    "AUC 0.96": scores(2.5),
    "AUC 0.76, 60 rows": scores(1.0, 60),
    "F1 0.85": labels(0.85),
    "RMSE, normal errors": errors(lambda rng, rows: rng.normal(size=rows), 1.0),
    "RMSE, Laplace errors": errors(lambda rng, rows: rng.laplace(size=rows), 2**0.5),
    "noise scores": scores(0.0),
    "noise labels": labels(0.5),
}


def best_of_many(name, trials):
    """How often the verdict's interval covers, the best model's own does, and it is said to beat guessing."""
    (population, truth), rng = EQUAL[name], np.random.default_rng(list(EQUAL).index(name))
    records = []
    for _ in range(trials):
        result = sy.evaluate(**population(rng)).result
        details = build_verdict(result, "en").details
        low, high = map(float, re.search(r"interval ([\d.]+) to ([\d.]+)", details).groups())
        choose = min if result.primary == "rmse" else max
        own = choose((model.metrics[result.primary] for model in result.models.values()), key=float)
        beats = re.search(r"likeliest cases first|beats always", result.verdict)
        records.append([low <= truth <= high, own.low <= truth <= own.high, bool(beats)])
    return np.mean(records, axis=0)


def rare_errors(rows, trials):
    """Two models of equal RMSE, of which one has smaller errors but for 1% that are ten times larger.

    Returns how often the test of RMSE finds a difference, the verdict names a winner on RMSE outright, and
    it says that the wrong model has the smaller typical errors.
    """
    rng, records = np.random.default_rng(rows), []
    for _ in range(trials):
        truth, steady, spiky = rng.normal(size=(3, rows))
        spiky *= np.where(rng.random(rows) < 0.01, 10, 1) / 1.99**0.5
        report = sy.evaluate(truth, pred={"steady": truth + steady, "spiky": truth + spiky})
        differ = report.comparisons[0].p_adjusted < 0.05
        outright = re.search("clearly beats", report.verdict)
        records.append([differ, bool(outright), "beats “spiky” on typical" in report.verdict])
    return np.mean(records, axis=0)


def main(trials=500):
    def percents(shares):
        return [f"{share:.1%}" for share in shares]

    header = [
        "20 equal models",
        "the verdict's interval covers",
        "the best one's own",
        "said to beat guessing",
    ]
    print_table(header, ([name, *percents(best_of_many(name, trials))] for name in EQUAL))
    header = [
        "rows",
        "the test of RMSE differs",
        "a winner on RMSE is named",
        "a wrong winner on typical errors",
    ]
    print_table(
        header, ([f"{rows:,}", *percents(rare_errors(rows, trials))] for rows in (100, 300, 1000, 2000))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    main(parser.parse_args().trials)
