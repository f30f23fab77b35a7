from typing import NamedTuple

import numpy as np
import pytest

from steelyard.batches.in_memory import read_rows, summarize_model
from steelyard.inference.influence import ModelRows
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading, Rows
from steelyard.tasks.registry import METRICS, TASKS

ROW_VALUES = [value for metric in METRICS.values() for value in metric.row_values]


class Sample(NamedTuple):
    rows: Rows
    statistics_by_model: dict

    def model(self, name="a"):
        return ModelRows(self.rows, name, self.statistics_by_model[name])

    @property
    def keys(self):
        first = next(iter(self.statistics_by_model.values()))
        return [key for key, metric in TASKS[first.task].metrics.listed.items() if metric.applies(first)]


def _sample(truth, pred=None, score=None, proba=None, thresholds=None, task=None, labels=None, **extras):
    columns = sort_inputs(truth, pred, score, proba, None, False, **extras).as_columns({})
    rows = read_rows(columns, Reading(task=task, labels=labels))
    statistics_by_model = {}
    for name in rows.models:
        summary = summarize_model(rows, name, ROW_VALUES, for_plots=False)
        cutoff = None if score is None else summary.cutoff((thresholds or {}).get(name, 0.5))
        statistics_by_model[name] = summary.statistics(cutoff, summary.scores_are_probabilities).of(
            rows.classes, rows, name
        )
    return Sample(rows, statistics_by_model)


def _columns(task, rows, seed=0, models="ab"):
    rng = np.random.default_rng(seed)
    if task == "regression":
        truth = rng.normal(10, 2, rows)
        return {"truth": truth, "pred": {name: truth + rng.normal(size=rows) for name in models}}
    if task == "binary":
        truth = (rng.random(rows) < 0.4).astype(int)
        logits = {name: rng.normal(1.5 * truth - 0.75) for name in models}
        # Rounded, so that scores tie within a class and across the two.
        return {"truth": truth, "score": {k: np.round(1 / (1 + np.exp(-v)), 2) for k, v in logits.items()}}
    truth = rng.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    votes = {name: rng.integers(1, 6, (rows, 4)) + 2 * np.eye(4)[truth] for name in models}
    return {"truth": truth, "proba": {k: v / v.sum(axis=1, keepdims=True) for k, v in votes.items()}}


def _taken(columns, rows):
    return {
        role: {name: part[rows] for name, part in column.items()}
        if isinstance(column, dict)
        else column[rows]
        for role, column in columns.items()
    }


@pytest.fixture
def sample():
    """Builds the rows, and each model's sufficient statistics, from arrays."""
    return _sample


@pytest.fixture
def columns_of():
    """Makes the arguments of `sample` for a task."""
    return _columns


@pytest.fixture
def taken():
    """Takes some rows of those arguments."""
    return _taken


@pytest.fixture(params=["binary", "multiclass", "regression"])
def task(request):
    return request.param
