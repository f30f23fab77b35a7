"""Timing beside peers. Machines are noisy, so rivals take turns and each keeps its best time."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Process(NamedTuple):
    seconds: float
    peak_mb: float


def race(calls, seconds=0.5, turns=1):
    """The best time of each named call. Each gets about `seconds`, and `turns` turns if they fit in 10 s."""
    best, spent, taken = {}, dict.fromkeys(calls, 0.0), 0
    while waiting := [name for name in calls if spent[name] < (10 if taken < turns else seconds)]:
        taken += 1
        for name in waiting:
            # Short calls run several times a turn, so that each is timed with warm caches.
            turn_ends = time.perf_counter() + seconds / 5
            while True:
                start = time.perf_counter()
                calls[name]()
                end = time.perf_counter()
                best[name] = min(best.get(name, float("inf")), end - start)
                spent[name] += end - start
                if end >= turn_ends:
                    break
    return best


# A child's peak starts at its parent's size, so a small go-between starts it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_process(command, repeats=1, env=None):
    """The best wall time and the highest resident memory of a whole command."""
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", _GO_BETWEEN, *map(str, command)], env={**os.environ, **(env or {})}
        ).split()
        for _ in range(repeats)
    ]
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Process(
        min(float(run[0]) for run in runs), max(int(run[1]) for run in runs) * bytes_per_unit / 1e6
    )


def steelyard(*arguments):
    return [sys.executable, "-m", "steelyard", *arguments]


def ratio(value, target):
    """A ratio for a table, marked where it misses its target."""
    text = f"{value:.1f}x" if value < 20 else f"{value:,.0f}x"
    return text if value >= target else f"**{value:.2f}x (miss)**"


def growth(factor):
    """The time for ten times the rows, marked where it is over 13x."""
    return f"{factor:.1f}x" if factor <= 13 else f"**{factor:.1f}x (miss)**"


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def print_table(header, rows):
    """Markdown, a row at a time, so that a long run shows its progress."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
