"""1,000 bootstrap replicates on 100,000 rows, beside rapidstats, and memory as the replicates grow."""

import sys
from functools import partial

import numpy as np
import rapidstats

import steelyard as sy
from benchmarks.harness import duration, print_table, race, ratio, run_process

ROWS, REPLICATES = 100_000, 1000

_MEMORY = """
import sys, numpy as np, steelyard as sy
rng = np.random.default_rng(0)
truth = rng.random(100_000) < 0.3
sy.bootstrap(sys.argv[1], truth, rng.random(100_000) ** (2 - truth), replicates=int(sys.argv[2]))
"""


def speeds():
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    score = 1 / (1 + np.exp(0.75 - rng.normal(1.5 * truth)))
    quantity = rng.normal(size=ROWS)
    # Its default sampling. rapidstats gives every metric of the confusion matrix in one call.
    peer = rapidstats.Bootstrap(REPLICATES, seed=0)
    for key, theirs, columns, target in [
        ("roc_auc", peer.roc_auc, (truth, score), 20),
        ("average_precision", peer.average_precision, (truth, score), 2),
        ("f1", peer.confusion_matrix, (truth, score >= 0.5), 100),
        ("mcc", peer.confusion_matrix, (truth, score >= 0.5), 100),
        ("rmse", peer.root_mean_squared_error, (quantity, quantity + rng.normal(size=ROWS)), 2),
    ]:
        ours = partial(sy.bootstrap, key, *columns, replicates=REPLICATES)
        ours()
        best = race({"ours": ours, "theirs": partial(theirs, *columns)}, seconds=1)
        yield (
            key,
            duration(best["ours"]),
            duration(best["theirs"]),
            ratio(best["theirs"] / best["ours"], target),
        )


def memory(counts):
    for key in ("roc_auc", "f1"):
        peaks = [run_process([sys.executable, "-c", _MEMORY, key, count]).peak_mb for count in counts]
        yield key, *(f"{peak:.0f} MB" for peak in peaks)


def main():
    print_table(["metric", "steelyard", "rapidstats", "speed-up"], speeds())
    counts = (1000, 10_000, 100_000)
    print_table(["peak memory", *(f"{count:,} replicates" for count in counts)], memory(counts))


if __name__ == "__main__":
    main()
