"""How long whole processes take to start: warm, and on the very first run after installing."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import steelyard as sy
from benchmarks.harness import duration, print_table, ratio, run_process, steelyard

FIRST_CALL = "from {}.metrics import roc_auc_score; roc_auc_score([0, 1, 1], [0.2, 0.6, 0.9])"
REPORT = ["report", sy.demo.path(), "--truth", "diagnosis", "--positive", "malignant", "--score", "logistic"]
# The least that any command on these libraries does, with the garbage collector set as ours is.
FLOOR = """
import atexit, gc
gc.set_threshold(200_000)
atexit.register(gc.freeze)
import numba, polars

@numba.njit(cache=True)
def one():
    return 1

one()
"""


def first_call(library):
    return [sys.executable, "-c", FIRST_CALL.format(library)]


def cold_and_warm(command):
    with TemporaryDirectory() as cache:
        cold = run_process(command, env={"NUMBA_CACHE_DIR": cache}).seconds
        return cold, run_process(command, 5, {"NUMBA_CACHE_DIR": cache}).seconds


def line(title, command, peer=None):
    cold, warm = cold_and_warm(command)
    against = ratio(run_process(peer, 5).seconds / warm, 1) if peer else ""
    slower = f"{cold / warm:.1f}x" if cold < 10 * warm else f"**{cold / warm:.1f}x (miss)**"
    return title, duration(warm), against, slower


def main():
    jobs = [
        ("import `steelyard.metrics` and call it", first_call("steelyard"), first_call("sklearn")),
        ("`steelyard report` on the demo file", steelyard(*REPORT)),
        ("the same with two models and slices", steelyard(*REPORT, "--score", "tree", "--by", "size")),
        ("`steelyard --help`", steelyard("--help")),
    ]
    with TemporaryDirectory() as folder:
        (script := Path(folder, "floor.py")).write_text(FLOOR)
        jobs.append(("Numba and Polars alone, with one empty kernel", [sys.executable, script]))
        header = ["process", "warm", "faster than scikit-learn", "first run ÷ warm"]
        print_table(header, (line(*job) for job in jobs))


if __name__ == "__main__":
    main()
