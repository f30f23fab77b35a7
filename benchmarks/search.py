"""The whole report with `explore=` beside the searches of pysubgroup and sliceline, and its memory."""

import resource
import sys
import time

import numpy as np
import pandas as pd
from scipy.special import expit

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio


def frame_of(rows):
    """Twenty normal columns, with scores shuffled where two of them are high."""
    rng = np.random.default_rng(0)
    table = {f"x{at}": rng.normal(size=rows) for at in range(20)}
    score = expit(1.2 * table["x0"] + 0.8 * table["x1"] - 1.5)
    truth, pocket = (rng.random(rows) < score).astype(int), (table["x5"] > 0.9) & (table["x6"] > 1)
    score[pocket] = rng.permutation(score[pocket])
    return pd.DataFrame(table | {"y": truth, "p": score}, copy=False)


def ours(frame):
    spot = sy.evaluate("y", score="p", data=frame, explore=True).result.weak_spots[0]
    assert {condition.column for condition in spot.where} == {"x5", "x6"}


def pysubgroup(frame):
    """Its beam search of pairs, with five bins a column, for the rows that are wrong at 0.5."""
    import pysubgroup as ps

    table = frame.drop(columns=["y", "p"]).assign(wrong=(frame.p >= 0.5) != frame.y)
    selectors = ps.create_selectors(table, ignore=["wrong"])
    task = ps.SubgroupDiscoveryTask(
        table, ps.BinaryTarget("wrong", True), selectors, ps.WRAccQF(), 5, depth=2
    )
    with np.errstate(invalid="ignore"):
        ps.BeamSearch().execute(task)


def sliceline(frame):
    """Its search of pairs, with five bins a column, for a high squared error."""
    from sliceline import Slicefinder

    bins = frame.drop(columns=["y", "p"]).apply(lambda column: pd.qcut(column, 5, labels=False))
    Slicefinder(alpha=0.95, k=5, max_l=2, verbose=False).fit(bins, (frame.y - frame.p) ** 2)


def cpu_seconds(search, frame):
    start = time.process_time()
    search(frame)
    return time.process_time() - start


def speed():
    frame = frame_of(200_000)
    turns = {ours: 6, pysubgroup: 3, sliceline: 1}
    best = {search: min(cpu_seconds(search, frame) for _ in range(count)) for search, count in turns.items()}
    own, *peers = best.values()
    print_table(
        ["CPU time", "steelyard", "pysubgroup", "sliceline", "against the faster (target 5x)"],
        [["200,000 rows, 20 columns", *map(duration, best.values()), ratio(min(peers) / own, 5)]],
    )


def memory():
    frame = frame_of(10_000_000)
    seconds, size = cpu_seconds(ours, frame), frame.memory_usage().sum()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print_table(
        ["", "CPU time", "input", "peak of the process, with the input", "ratio (target under 3x)"],
        [
            [
                "10 million rows",
                duration(seconds),
                f"{size / 1e9:.2f} GB",
                f"{peak / 1e9:.2f} GB",
                f"{peak / size:.2f}x",
            ]
        ],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["memory", "speed"]:
        {"speed": speed, "memory": memory}[part]()
