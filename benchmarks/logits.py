"""A report on a large table of logits beside scikit-learn, and the coverage of the calibration error.

python -m benchmarks.logits [speed | coverage]
"""

import resource
import subprocess
import sys
import time

import numpy as np
from scipy.special import softmax

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio

ROWS, CLASSES = 50_000, 1_000


def network(rows, classes):
    rng = np.random.default_rng(0)
    truth, logits = (
        rng.permutation(np.arange(rows) % classes),
        rng.standard_normal((rows, classes), np.float32),
    )
    logits *= 2
    logits[np.arange(rows), truth] += 8
    return truth, logits


def with_scikit_learn(truth, logits):
    from sklearn import metrics

    table = softmax(logits, axis=1)
    metrics.accuracy_score(truth, table.argmax(axis=1))
    metrics.top_k_accuracy_score(truth, table, k=5)
    metrics.log_loss(truth, table)
    metrics.roc_auc_score(truth, table, multi_class="ovr")


def at_once(truth, logits):
    sy.evaluate(truth, logits=logits)


def in_batches(truth, logits):
    starts = range(0, len(truth), 256)
    sum(sy.summarize(truth[at : at + 256], logits=logits[at : at + 256]) for at in starts).report()


WAYS = {"scikit-learn": with_scikit_learn, "`evaluate`": at_once, "`summarize`, 256 rows a batch": in_batches}


def measure(way):
    """Print the wall and CPU seconds of one way, and its memory beyond start-up in sizes of the input."""
    WAYS[way](*network(5_000, 300))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    truth, logits = network(ROWS, CLASSES)
    runs = []
    for _ in range(3 if WAYS[way] is at_once else 1):
        wall, cpu = time.perf_counter(), time.process_time()
        WAYS[way](truth, logits)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * (
        1 if sys.platform == "darwin" else 1024
    )
    print(*np.min(runs, axis=0), grown / logits.nbytes)


def speed():
    command = [sys.executable, "-m", "benchmarks.logits", "measure"]
    found = {way: list(map(float, subprocess.check_output([*command, way]).split())) for way in WAYS}
    peer = found["scikit-learn"]
    print_table(
        ["way", "time", "CPU time", "speed-up", "by CPU time", "memory, with the input"],
        (
            [
                way,
                duration(wall),
                duration(cpu),
                ratio(peer[0] / wall, 0),
                ratio(peer[1] / cpu, 0),
                f"{memory:.1f}x",
            ]
            for way, (wall, cpu, memory) in found.items()
        ),
    )


# Each has the classes, the spread of the true logits, and the factor by which the model's are too sharp.
POPULATIONS = {
    "3 classes, calibrated": (3, 1.5, 1.0),
    "10 classes, calibrated, 94% right": (10, 14.0, 1.0),
    "10 classes, a little overconfident": (10, 3.0, 1.2),
    "100 classes, overconfident": (100, 2.0, 2.5),
    "10 classes, underconfident": (10, 3.0, 0.6),
}


def calibration_rates(classes, spread, sharpness, rows, trials, population=200_000):
    """How often the interval holds the population's error in 15 bins, and how often it is a finding."""
    rng = np.random.default_rng(classes + rows)
    logits = spread * rng.normal(size=(population, classes))
    chance, confidence = (softmax(factor * logits, axis=1).max(axis=1) for factor in (1, sharpness))
    true_error = (
        abs(np.bincount(np.ceil(15 * confidence).astype(int), chance - confidence)).sum() / population
    )
    covered = found = 0
    for _ in range(trials):
        drawn, truth = rng.integers(population, size=rows), np.arange(rows) % 3
        pred = (truth + (rng.random(rows) >= chance[drawn])) % 3
        report = sy.evaluate(truth, pred=pred, score=confidence[drawn], replicates=100)
        covered += report["calibration_error"].low <= true_error <= report["calibration_error"].high
        found += any(finding.code == "miscalibrated" for finding in report.result.findings)
    return true_error, covered / trials, found / trials


def coverage():
    def line(name, rows):
        error, covered, found = calibration_rates(*POPULATIONS[name], rows, trials=200)
        return [name, f"{rows:,}", f"{error:.3f}", f"{covered:.1%}", f"{found:.1%}"]

    lines = (line(name, rows) for name in POPULATIONS for rows in (100, 5_000))
    print_table(["population", "rows", "true error", "covered", "`miscalibrated`"], lines)


if __name__ == "__main__":
    if sys.argv[1:2] == ["measure"]:
        measure(sys.argv[2])
    else:
        for part in sys.argv[1:] or ["speed", "coverage"]:
            {"speed": speed, "coverage": coverage}[part]()
