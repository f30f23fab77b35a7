"""`steelyard report` on a CSV, beside a pandas and scikit-learn script that prints the same metrics.

Whole processes are timed, imports included. The scripts give no intervals, and turn text labels into
booleans once, which spares scikit-learn its slow path for text.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import duration, print_table, ratio, run_process, steelyard

BINARY_SCRIPT = """
import json, sys
import pandas as pd
from sklearn import metrics as m

frame = pd.read_csv(sys.argv[1], usecols=["y", "p"])
positive = int(sys.argv[2]) if sys.argv[2].isdigit() else sys.argv[2]
y, p = (frame["y"] == positive).to_numpy(), frame["p"].to_numpy()
flagged = p >= 0.5
tn, fp, fn, tp = m.confusion_matrix(y, flagged).ravel()
fpr, tpr, _ = m.roc_curve(y, p)
print(json.dumps({
    "accuracy": m.accuracy_score(y, flagged),
    "balanced_accuracy": m.balanced_accuracy_score(y, flagged),
    "precision": m.precision_score(y, flagged),
    "recall": m.recall_score(y, flagged),
    "f1": m.f1_score(y, flagged),
    "mcc": m.matthews_corrcoef(y, flagged),
    "kappa": m.cohen_kappa_score(y, flagged),
    "specificity": tn / (tn + fp),
    "npv": tn / (tn + fn),
    "fpr": fp / (tn + fp),
    "lr_positive": tp / (tp + fn) / (fp / (tn + fp)),
    "lr_negative": fn / (tp + fn) / (tn / (tn + fp)),
    "roc_auc": m.auc(fpr, tpr),
    "ks": abs(tpr - fpr).max(),
    "average_precision": m.average_precision_score(y, p),
    "log_loss": m.log_loss(y, p),
    "brier": m.brier_score_loss(y, p),
}))
"""

REGRESSION_SCRIPT = """
import json, sys
import pandas as pd
from sklearn import metrics as m

frame = pd.read_csv(sys.argv[1], usecols=["y", "p"])
y, p = frame["y"].to_numpy(), frame["p"].to_numpy()
mse = m.mean_squared_error(y, p)
print(json.dumps({
    "mse": mse,
    "rmse": mse**0.5,
    "mae": m.mean_absolute_error(y, p),
    "r2": m.r2_score(y, p),
    "mape": m.mean_absolute_percentage_error(y, p),
    "median_absolute_error": m.median_absolute_error(y, p),
    "max_error": m.max_error(y, p),
}))
"""


class Case(NamedTuple):
    name: str
    labels: tuple | None
    rows: int
    speed_target: float = 0
    memory_target: float = 0

    def write(self, path, rows):
        random = np.random.default_rng(0)
        if self.labels is None:
            y = random.lognormal(3, 0.5, rows)
            p = y + random.normal(0, 3, rows)
        else:
            codes = (random.random(rows) < 0.2).astype(np.uint8)
            y = pl.Series(self.labels).gather(codes)
            p = 1 / (1 + np.exp(1.5 - 2 * codes - random.normal(size=rows)))
        pl.DataFrame({"y": y, "p": p}).write_csv(path)

    def commands(self, path):
        report = steelyard("report", path, "--truth", "y")
        if self.labels is None:
            return [*report, "--pred", "p"], [sys.executable, "-c", REGRESSION_SCRIPT, path]
        positive = str(self.labels[1])
        ours = [*report, "--score", "p", "--positive", positive]
        return ours, [sys.executable, "-c", BINARY_SCRIPT, path, positive]


def check_agreement(ours, script):
    (model,) = json.loads(subprocess.check_output([*ours, "--json"]))["models"].values()
    for key, value in json.loads(subprocess.check_output(script)).items():
        np.testing.assert_allclose(model["metrics"][key]["value"], value, rtol=1e-9, err_msg=key)


def measure(case, path, repeats):
    commands = case.commands(path)
    # This also compiles the kernels, as a first run does once for all later ones.
    case.write(path, min(case.rows, 50_000))
    check_agreement(*commands)
    case.write(path, case.rows)
    ours, script = (run_process(command, repeats) for command in commands)
    return (
        case.name,
        f"{case.rows:,}",
        f"{duration(ours.seconds)}, {ours.peak_mb:,.0f} MB",
        f"{duration(script.seconds)}, {script.peak_mb:,.0f} MB",
        ratio(script.seconds / ours.seconds, case.speed_target),
        ratio(script.peak_mb / ours.peak_mb, case.memory_target),
    )


def main(rows=10_000_000, repeats=3):
    cases = [
        Case("binary, 0/1 labels", (0, 1), rows, 5, 2),
        Case("binary, Chinese labels", ("良性", "恶性"), rows, 5, 2),
        Case("regression", None, rows, 1),
        Case("binary, a small file", (0, 1), 1_000, 1),
    ]
    with TemporaryDirectory() as folder:
        print_table(
            ["CSV", "rows", "steelyard report", "pandas + scikit-learn", "faster", "less memory"],
            (measure(case, Path(folder, "predictions.csv"), repeats) for case in cases),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
