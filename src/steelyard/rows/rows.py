"""Every column of one evaluation, validated, encoded and aligned."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from steelyard.errors import InputError, check_choice
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.classes import Classes, Labels
from steelyard.rows.classified import read_classified
from steelyard.rows.column import Array, Column, Floats, Label, Task
from steelyard.rows.dropping import Missing as Missing
from steelyard.rows.dropping import usable_rows
from steelyard.rows.groups import Slicing, read_clusters, read_slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_floats, refuse, within
from steelyard.rows.predictions import Predictions
from steelyard.rows.task import is_regression
from steelyard.rows.weights import UNWEIGHTED, Weights, as_weight


@dataclass(frozen=True)
class Rows:
    """`truth` holds class codes (1 is positive in a binary task), or floats in regression.

    `kept` gives each row's index in the user's input where some were left out: the `dropped` ones with a
    missing value, and those that count for nothing. `dropped_by_class` counts the dropped rows by their true
    label, which may be that of no row that is left. It is empty for a regression.
    """

    task: Task
    truth: Array
    classes: Classes | None
    models: dict[str, Predictions]
    weights: Weights = UNWEIGHTED
    clusters: Array | None = None
    miss_costs: Floats | None = None
    slicings: dict[str, Slicing] = field(default_factory=dict)
    dropped: int = 0
    kept: Array | None = None
    dropped_by_class: dict[Label, int] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.weights.count(len(self.truth))

    def take(self, rows: Array) -> "Rows":
        """Some of the rows, with the classes of all of them and no slices of their own."""
        return Rows(
            self.task,
            self.truth[rows],
            self.classes,
            {name: model.take(rows) for name, model in self.models.items()},
            self.weights.take(rows),
            None if self.clusters is None else self.clusters[rows],
            None if self.miss_costs is None else self.miss_costs[rows],
        )


@dataclass(frozen=True)
class Reading:
    """The options that say how to read the columns."""

    task: Task | None = None
    labels: Labels | None = None
    positive: Label | None = None
    missing: Missing = "error"

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Reading":
        return cls(**{key: options[key] for key in vars(cls()) if options.get(key) is not None})

    @property
    def names_classes(self) -> bool:
        return self.labels is not None or self.positive is not None

    def __post_init__(self) -> None:
        if self.task is not None:
            check_choice("task", self.task, get_args(Task))
        check_choice("missing", self.missing, get_args(Missing))
        if isinstance(self.positive, Collection) and not isinstance(self.positive, str | bytes):
            raise InputError("`positive=` is one label: the class to find.")


def read_rows(columns: Inputs, reading: Reading) -> Rows:
    """Validate and encode the columns of `Inputs.as_columns`."""
    columns, weights, kept, dropped = usable_rows(columns, reading.missing)
    if _wants_regression(columns, reading):
        rows = _quantities(columns, reading)
    else:
        truth, classes, models = read_classified(columns, reading.task, reading.labels, reading.positive)
        rows = Rows("multiclass" if classes.positive is None else "binary", truth, classes, models)
    cluster, miss_cost = columns.extras.get("cluster"), columns.extras.get("cost_fn")
    return replace(
        rows,
        weights=weights,
        clusters=None if cluster is None else read_clusters(cluster),
        miss_costs=None if miss_cost is None else as_weight(miss_cost),
        slicings={title: read_slicing(column, weights.frequency) for title, column in columns.by.items()},
        dropped=dropped.rows,
        dropped_by_class={} if rows.classes is None else dropped.by_class,
        kept=kept,
    )


def _implies_classes(columns: Inputs, reading: Reading) -> bool:
    return bool(columns.score or columns.proba) or reading.names_classes


def _wants_regression(columns: Inputs, reading: Reading) -> bool:
    if reading.task is not None:
        return reading.task == "regression"
    return not _implies_classes(columns, reading) and is_regression(columns.truth, [*columns.pred.values()])


def _quantities(columns: Inputs, reading: Reading) -> Rows:
    if _implies_classes(columns, reading):
        raise InputError("Regression takes `pred=`, and no `score=`, `proba=`, `labels=` or `positive=`.")
    models = {name: Predictions(_quantity(column)) for name, column in columns.pred.items()}
    return Rows("regression", _quantity(columns.truth), None, models)


def _quantity(column: Column) -> Floats:
    values = column.values.astype(np.float64, copy=False) if column.categories is None else as_floats(column)
    if not within(values, -MAX_MAGNITUDE, MAX_MAGNITUDE):
        mend = f"The limit is {MAX_MAGNITUDE:g}: use a larger unit."
        refuse(column, abs(as_floats(column)) > MAX_MAGNITUDE, "huge value", mend)
    return values
