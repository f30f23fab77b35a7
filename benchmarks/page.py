"""`steelyard report -o report.html`, beside a scikit-learn and Matplotlib script that draws the same plots.

Both read a CSV of two models, a slice column and clusters, and whole processes are timed. The script
resamples clusters for the intervals and bands that its plots show, and for nothing else: it leaves out
the page's tables. It passes each replicate as weights, and sorts once for each curve.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import duration, print_table, ratio, run_process, steelyard

SCRIPT = """
import io, sys
import numpy as np, pandas as pd
from matplotlib.figure import Figure
from sklearn import metrics as m
from sklearn.calibration import calibration_curve

frame, replicates = pd.read_csv(sys.argv[1]), int(sys.argv[3])
y, scores = frame["y"].to_numpy(), {name: frame[name].to_numpy() for name in ("a", "b")}
cluster = pd.factorize(frame["customer"])[0]
regions = frame.groupby("region").indices
grid, rng = np.linspace(0, 1, 101), np.random.default_rng(0)

def measure(score, weight):
    _, fp, _, tp, _ = m.confusion_matrix_at_thresholds(y, score, sample_weight=weight)
    fpr, tpr = np.r_[0, fp / fp[-1]], np.r_[0, tp / tp[-1]]
    return {
        "auc": m.auc(fpr, tpr),
        "roc": np.interp(grid, fpr, tpr),
        "pr": np.interp(grid, tpr[1:], tp / (tp + fp)),
        "slices": [m.roc_auc_score(y[at], score[at], sample_weight=weight[at]) for at in regions.values()],
    }

draws = {name: [] for name in scores}
for _ in range(replicates):
    count = cluster.max() + 1
    weight = np.bincount(rng.integers(0, count, count), minlength=count)[cluster]
    for name, score in scores.items():
        draws[name].append(measure(score, weight))

axes = {}
def panel(kind):
    if kind not in axes:
        axes[kind] = Figure(figsize=(4.7, 3.7)).add_subplot(title=kind)
    return axes[kind]

for place, (name, score) in enumerate(scores.items()):
    whole = measure(score, np.ones(len(y)))
    bounds = {key: np.percentile([draw[key] for draw in draws[name]], [2.5, 97.5], axis=0) for key in whole}
    for kind in ("roc", "pr"):
        panel(kind).plot(grid, whole[kind], label=name)
        panel(kind).fill_between(grid, *bounds[kind], alpha=0.2)
    rows = np.arange(len(regions)) + place / 4
    panel("slices").plot(whole["slices"], rows, "o", label=name)
    panel("slices").hlines(rows, *bounds["slices"])
    observed, predicted = calibration_curve(y, score, n_bins=10, strategy="quantile")
    panel("calibration").plot(predicted, observed, "o-", label=name)
    _, fp, fn, tp, cuts = (part[::200] for part in m.confusion_matrix_at_thresholds(y, score))
    panel("gains").plot((tp + fp) / len(y), tp / y.sum(), label=name)
    panel("net benefit").plot(cuts, (tp - fp * cuts / (1 - cuts)) / len(y), label=name)
    rates = np.c_[tp / (tp + fp), tp / y.sum(), 2 * tp / (2 * tp + fp + fn)]
    panel(f"threshold {name}").plot(cuts, rates, label=["precision", "recall", "F1"])
    panel(f"ks {name}").plot(cuts, np.c_[fp / (len(y) - y.sum()), tp / y.sum()], label=["0", "1"])
    panel(f"scores {name}").hist([score[y == 0], score[y == 1]], 25, histtype="step", label=["0", "1"])
gaps = [a["auc"] - b["auc"] for a, b in zip(*draws.values())]
panel("compare").hlines(0, *np.percentile(gaps, [2.5, 97.5]), label="a - b")

page = io.StringIO()
for ax in axes.values():
    ax.legend(loc="lower right")
    ax.figure.savefig(page, format="svg")
open(sys.argv[2], "w", encoding="utf-8").write(page.getvalue())
"""


def write_predictions(path, rows):
    rng = np.random.default_rng(0)
    customer = rng.integers(0, rows // 10, rows)
    risk = rng.normal(size=rows // 10)[customer] + rng.normal(size=rows) - 2
    scores = {
        name: np.round(1 / (1 + np.exp(-risk - noise * rng.normal(size=rows))), 6).clip(1e-6, 1 - 1e-6)
        for name, noise in (("a", 0.3), ("b", 0.6))
    }
    truth = rng.random(rows) < 1 / (1 + np.exp(-risk))
    region = pl.Series(["north", "south", "east", "west", "centre"]).gather(customer % 5)
    pl.DataFrame({"y": truth.astype(int), **scores, "region": region, "customer": customer}).write_csv(path)


def measure(rows, replicates):
    with TemporaryDirectory() as folder:
        data, page = Path(folder, "rows.csv"), Path(folder, "report.html")
        write_predictions(data, rows)
        options = ["--truth", "y", "--score", "a", "--score", "b", "--by", "region", "--cluster", "customer"]
        ours = run_process(steelyard("report", data, *options, "-o", page), repeats=3 if replicates else 1)
        size = page.stat().st_size / 1e3
        row = [f"{rows:,}", f"{size:.0f} KB" + ("" if size < 500 else " **(miss)**"), duration(ours.seconds)]
        if not replicates:
            return [*row, "not run", ""]
        theirs = run_process([sys.executable, "-c", SCRIPT, data, page, replicates])
        return [*row, duration(theirs.seconds), ratio(theirs.seconds / ours.seconds, 5)]


def main(rows=200_000, replicates=200, large=10_000_000):
    runs = [(rows, replicates), (large, 0)]
    print_table(
        ["rows", "page (under 500 KB)", "steelyard", f"script, {replicates} replicates", "faster (5x)"],
        (measure(*run) for run in runs if run[0]),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--large", type=int, default=10_000_000, help="rows for the size check; 0 skips it")
    main(**vars(parser.parse_args()))
