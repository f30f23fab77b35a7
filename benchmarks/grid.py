"""`evaluate`, `summarize`, the command, plots and the page, on awkward inputs, beside the fastest rival.

python -m benchmarks.grid [--only REGEX] [--rows N ...]
"""

import argparse
import io
import json
import re
import subprocess
import sys
import timeit
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay

import steelyard as sy
from benchmarks import page
from benchmarks.harness import duration, growth, print_table, race, ratio, steelyard
from benchmarks.inputs import CONTAINERS, CONTENTS, binary, classes, regression
from benchmarks.rivals import job, rivals_for

SIZES = (100, 100_000, 10_000_000)
FOLDER = TemporaryDirectory()
_COLUMNS = ("truth", "pred", "score", "proba", "weight", "cluster", "by")


def in_batches(arguments, count=10):
    """As a training loop would give them."""
    size = len(arguments["truth"]) // count

    def part(value, start):
        if isinstance(value, dict):
            return {name: part(column, start) for name, column in value.items()}
        return value[start : start + size]

    options = {key: arguments[key] for key in arguments.keys() & {"threshold"}}
    batches = [
        {
            key: part(value, start) if key in _COLUMNS else value
            for key, value in arguments.items()
            if key not in options
        }
        for start in range(0, count * size, size)
    ]
    return lambda: sum(sy.summarize(**batch) for batch in batches).report(**options)


def in_memory(make, rows):
    arguments = make(rows)
    doors = {"evaluate": partial(sy.evaluate, **arguments)}
    if "cluster" not in arguments:
        doors["summarize"] = in_batches(arguments)
    return doors, {rival: job(rival, **arguments) for rival in rivals_for(arguments.get("task"), rows)}


def process(*command):
    return partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)


def from_a_file(make, rows, suffix=".csv"):
    columns, options, flags = {}, {}, []
    for option, value in make(rows).items():
        if option == "threshold":
            options[option], flags = "f1", [*flags, "--maximize", "f1"]
            continue
        if option == "score":
            named = value if isinstance(value, dict) else {"score": value}
            options[option], words = list(named), list(named)
        elif option == "proba":
            named = {f"prob_{code}": column for code, column in enumerate(value.T)}
            options[option], words = list(named), [",".join(named)]
        elif option in _COLUMNS:
            named = {option: value if isinstance(value, pl.Series) else np.asarray(value)}
            options[option], words = option, [option]
        else:
            named, options[option], words = {}, value, [value]
        columns |= named
        flags += [each for word in words for each in (f"--{option}", word)]
    path, frame = Path(FOLDER.name, f"rows{suffix}"), pl.DataFrame(columns)
    if suffix == ".csv":
        frame.write_csv(path, float_precision=9)
    else:
        frame.write_parquet(path)
    rivals = {
        rival: process(sys.executable, "-m", "benchmarks.rivals", rival, path, json.dumps(options))
        for rival in rivals_for(options.get("task"), rows)
    }
    return {"command": process(*steelyard("report", path, *flags))}, rivals


def to_a_page(rows):
    """The script draws one bootstrap replicate, so it has next to no intervals."""
    path, html = Path(FOLDER.name, "rows.csv"), Path(FOLDER.name, "report.html")
    page.write_predictions(path, rows)
    flags = ["--truth", "y", "--score", "a", "--score", "b", "--by", "region", "-o", html]
    script = process(sys.executable, "-c", page.SCRIPT, path, html, 1)
    return {"page": process(*steelyard("report", path, *flags))}, {"script": script}


def picture(draw):
    figure = Figure()
    draw(ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def plot(kind, make, display, rows):
    arguments = make(rows)
    # All the rows, as ours shows them; by default it would draw a sample of 1,000.
    options = {"subsample": min(rows, 1_000_000)} if kind == "residuals" else {}
    theirs = partial(display.from_predictions, *list(arguments.values())[:2], **options)
    ours = {"plot": lambda: picture(partial(sy.evaluate(**arguments).plot, kind))}
    return ours, {"scikit-learn": partial(picture, theirs)}


def nothing_drawn(rows):
    """The most that any plot could gain: empty axes, beside the rival's ROC curve."""
    return {"plot": partial(picture, lambda ax: None)}, plot("roc", *PLOTS["roc"], rows)[1]


PLOTS = {
    "roc": (binary, metrics.RocCurveDisplay),
    "pr": (binary, metrics.PrecisionRecallDisplay),
    "calibration": (binary, CalibrationDisplay),
    "confusion": (partial(classes, count=10), metrics.ConfusionMatrixDisplay),
    "residuals": (regression, metrics.PredictionErrorDisplay),
}
# For a number of rows, each gives our calls by door, and the rivals' calls.
CASES = [
    *((title, partial(in_memory, make)) for title, make in (CONTENTS | CONTAINERS).items()),
    *((f"CSV, {title}", partial(from_a_file, make)) for title, make in CONTENTS.items()),
    ("Parquet, 0/1 labels", partial(from_a_file, binary, suffix=".parquet")),
    *((kind, partial(plot, kind, *parts)) for kind, parts in PLOTS.items()),
    ("empty axes, as a floor", nothing_drawn),
    ("CSV, 2 models, 5 slices", to_a_page),
]


def best_of_three(call):
    return min(timeit.repeat(call, "import gc; gc.enable()", number=1, repeat=3))


def measure(case, sizes):
    """The cells of each door's row."""
    cells = {}
    for door, call in case(1000)[0].items():
        call()  # Compiles what this job needs.
        cells[door] = []
    for rows in sizes:
        doors, rivals = case(rows)
        times = race(doors | rivals, turns=3)
        fastest = min(rivals, key=times.get)
        for door in doors:
            cells[door].append(f"{ratio(times[fastest] / times[door], 2)}, {duration(times[door])}")
    if sizes[-1] == SIZES[-1]:
        # Back to back at both sizes, so that neither pays for memory that a rival's turn gave away.
        whole = {door: best_of_three(call) for door, call in doors.items()}
        for door, call in case(SIZES[-1] // 10)[0].items():
            cells[door].append(growth(whole[door] / best_of_three(call)))
    return cells


def main(only="", rows=SIZES):
    warnings.simplefilter("ignore")
    tables = {}
    for title, case in CASES:
        if re.search(only, title):
            for door, cells in measure(case, rows).items():
                tables.setdefault(door, []).append([title, *cells])
                print(door, title, *cells, sep=" | ", file=sys.stderr)
    header = [f"{size:,} rows" for size in rows] + ["time for 10x the rows"] * (rows[-1] == SIZES[-1])
    for door, lines in tables.items():
        print_table([door, *header], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the inputs' names")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    main(**vars(parser.parse_args()))
