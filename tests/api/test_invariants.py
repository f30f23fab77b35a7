"""One table of changes that must leave every registered metric, and its interval, as it was."""

import re
from dataclasses import astuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import steelyard as sy
from steelyard.tasks.registry import METRICS, TASKS

ROWS = 240
RNG = np.random.default_rng(11)
SHUFFLED = RNG.permutation(ROWS)
REPEATS = RNG.integers(0, 4, ROWS)
WEIGHTS = RNG.lognormal(0, 0.5, ROWS)


def sample(task):
    """In multiples of 1/64, which every float type holds exactly, and which tie."""
    rng = np.random.default_rng(3)
    if task == "regression":
        truth = rng.integers(64, 640, ROWS) / 64
        pred, reach = truth + rng.integers(-60, 90, ROWS) / 64, rng.integers(20, 60, ROWS) / 64
        return {"truth": truth, "pred": pred, "lower": pred - reach, "upper": pred + reach}
    truth = rng.choice(3, ROWS, p=[0.5, 0.3, 0.2])
    if task == "binary":
        return {"truth": truth % 2, "score": (rng.integers(1, 44, ROWS) + 20 * (truth % 2)) / 64}
    chances = 0.3 + 0.1 * np.eye(3)[truth]
    proba = rng.multinomial(61, chances) + 1
    return {"truth": truth, "pred": proba.argmax(axis=1), "proba": proba / 64}


def evaluated(lower=None, upper=None, **job):
    return sy.evaluate(**job, quantiles=None if lower is None else {0.1: lower, 0.9: upper})


def each(change):
    return lambda job: {option: change(column) for option, column in job.items()}


def vectors(change):
    return each(lambda column: change(column) if column.ndim == 1 else column)


def typed(whole, fraction):
    return each(lambda column: column.astype(whole if column.dtype.kind == "i" else fraction))


def renamed(names, dtype=None):
    def change(job):
        if job["truth"].dtype.kind == "f":
            return job
        job = job | {key: np.array(names, dtype)[job[key]] for key in ("truth", "pred") if key in job}
        if "score" in job:
            return job | {"positive": names[1]}
        return job | {"proba": job["proba"][:, np.argsort(names)]}

    return change


def as_frame(frame):
    def change(job):
        columns = {key: column for key, column in job.items() if key != "proba"}
        names = {key: key for key in columns}
        if "proba" in job:
            columns |= {f"p_{code}": job["proba"][:, code] for code in (2, 0, 1)}
            names["proba"] = ["p_2", "p_0", "p_1"]
        return names | {"data": frame(columns)}

    return change


def labelled(change):
    def both(job):
        job = renamed(["猫", "dog", "Ж"])(job)
        return job | {
            key: change(job[key]) for key in ("truth", "pred") if key in job and job[key].dtype.kind == "U"
        }

    return both


def unchanged(job):
    return job


def weighted(scale):
    return lambda job: job | {"weight": scale * WEIGHTS}


def clustered(job):
    return job | {"cluster": np.arange(ROWS) // 4}


RENAMES = re.compile("labels as (text|objects|large)|text|polars categories|dictionaries")
shuffled = each(lambda column: column[SHUFFLED])

# Each entry is two ways to give the same rows.
INVARIANTS = {
    "row order": (unchanged, shuffled),
    "row order with weights": (weighted(1), lambda job: shuffled(weighted(1)(job))),
    "row order with clusters": (clustered, lambda job: shuffled(clustered(job))),
    "labels as text": (unchanged, renamed(["猫", "dog", "Ж"])),
    "labels as objects": (unchanged, renamed(["z", "y", "x"], object)),
    "labels as large numbers": (unchanged, renamed([2**62 + 1, 2**62, -5])),
    "8-bit and half floats": (unchanged, typed(np.uint8, np.float16)),
    "32-bit": (unchanged, typed(np.int32, np.float32)),
    "labels as floats": (unchanged, typed(np.float64, np.longdouble)),
    "big-endian": (unchanged, typed(">i8", ">f8")),
    "strided": (unchanged, each(lambda column: np.repeat(column, 2, axis=0)[::2])),
    "lists": (unchanged, each(np.ndarray.tolist)),
    "pandas series": (unchanged, vectors(pd.Series)),
    "pandas nullable": (unchanged, vectors(lambda column: pd.Series(column).convert_dtypes())),
    "pandas objects": (unchanged, vectors(lambda column: pd.Series(column, dtype=object))),
    "pandas categories": (unchanged, vectors(lambda column: pd.Series(column, dtype="category"))),
    "pandas text": (unchanged, labelled(pd.Series)),
    "polars series": (unchanged, vectors(pl.Series)),
    "polars categories": (unchanged, labelled(lambda column: pl.Series(column, dtype=pl.Categorical))),
    "arrow arrays": (unchanged, vectors(pa.array)),
    "arrow dictionaries": (unchanged, labelled(lambda column: pa.array(column).dictionary_encode())),
    "pandas frame": (unchanged, as_frame(pd.DataFrame)),
    "polars frame": (unchanged, as_frame(pl.DataFrame)),
    "arrow table": (unchanged, as_frame(pa.table)),
    "dict of columns": (unchanged, as_frame(dict)),
    "equal weights": (unchanged, lambda job: job | {"weight": np.full(ROWS, 0.3)}),
    "scaled weights": (weighted(1), weighted(1e6)),
    "frequencies": (
        each(lambda column: np.repeat(column, REPEATS, axis=0)),
        lambda job: job | {"frequency": REPEATS},
    ),
}


@pytest.mark.parametrize("invariant", INVARIANTS)
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_invariant(task, invariant):
    # Weighted kappa depends on the order of the labels, as it should.
    keys = [
        key
        for key in TASKS[task].metrics.listed
        if not (key.startswith("kappa_") and RENAMES.search(invariant))
    ]
    first, second = (
        next(iter(evaluated(**way(sample(task)), metrics=keys).result.models.values())).metrics
        for way in INVARIANTS[invariant]
    )
    for key, metric in METRICS.items():
        if key in keys:
            assert metric.low <= first[key].value <= metric.high, key
            assert astuple(second[key])[:4] == pytest.approx(
                astuple(first[key])[:4], rel=1e-9, nan_ok=True
            ), key


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_input_is_never_changed(task):
    job = weighted(1)(sample(task))
    before = {option: column.copy() for option, column in job.items()}
    evaluated(**job)
    assert all(np.array_equal(job[option], before[option]) for option in job)
