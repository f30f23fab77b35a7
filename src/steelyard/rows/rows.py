"""Every column of one evaluation, validated, encoded and aligned."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal, get_args

import numpy as np

from steelyard.errors import InputError, check_choice
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.alignment import check_lengths
from steelyard.rows.classes import Classes, Labels, choose_classes, listed_labels, seen_labels
from steelyard.rows.codes import code_type, factorize, recode
from steelyard.rows.column import Array, Column, Floats, Label, Task
from steelyard.rows.groups import Slicing, read_clusters, read_slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_floats, as_numbers, holds_text, missing_rows, refuse, within
from steelyard.rows.probabilities import as_probabilities, column_labels, names_any
from steelyard.rows.task import check_not_scores, is_fractional, is_regression
from steelyard.rows.weights import UNWEIGHTED, Weights, as_weight, read_weights

Missing = Literal["error", "drop"]
MEND_MISSING = 'Fill in what is missing, or leave such rows out with `missing="drop"`.'


@dataclass(frozen=True)
class Predictions:
    """One model's output. `pred` holds class codes, or floats in regression; `proba` has a column a code."""

    pred: Array | None = None
    score: Array | None = None
    proba: Floats | None = None

    @cached_property
    def predicted(self) -> Array | None:
        """`pred`, or else the likeliest class of `proba`."""
        if self.pred is not None or self.proba is None:
            return self.pred
        likeliest: Array = self.proba.argmax(axis=1).astype(code_type(self.proba.shape[1]))
        return likeliest

    def take(self, rows: Array) -> "Predictions":
        return Predictions(
            *(None if part is None else part[rows] for part in (self.pred, self.score, self.proba))
        )


@dataclass(frozen=True)
class Rows:
    """`truth` holds class codes (1 is positive in a binary task), or floats in regression.

    `kept` gives each row's index in the user's input where some were left out: the `dropped` ones with a
    missing value, and those that count for nothing.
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

    def __post_init__(self) -> None:
        if self.task is not None:
            check_choice("task", self.task, get_args(Task))
        check_choice("missing", self.missing, get_args(Missing))
        if isinstance(self.positive, Collection) and not isinstance(self.positive, str | bytes):
            raise InputError("`positive=` is one label: the class to find.")


def read_rows(columns: Inputs, reading: Reading) -> Rows:
    """Validate and encode the columns of `Inputs.as_columns`."""
    check_lengths([column for _, _, column in columns.items()])
    columns, kept, dropped = without_missing(columns, reading.missing)
    weights = read_weights(columns.extras.get("weight"), columns.extras.get("frequency"))
    if weights.mass is not None and not weights.mass.all():
        counting = np.flatnonzero(weights.mass)
        columns, weights = _take(columns, counting), weights.take(counting)
        kept = counting if kept is None else kept[counting]
    rows = (
        _quantities(columns, reading) if _wants_regression(columns, reading) else _classes(columns, reading)
    )
    cluster, miss_cost = columns.extras.get("cluster"), columns.extras.get("cost_fn")
    return replace(
        rows,
        weights=weights,
        clusters=None if cluster is None else read_clusters(cluster),
        miss_costs=None if miss_cost is None else as_weight(miss_cost),
        slicings={title: read_slicing(column, weights.frequency) for title, column in columns.by.items()},
        dropped=dropped,
        kept=kept,
    )


def _take(columns: Inputs, rows: Array) -> Inputs:
    return columns.map(lambda _option, _key, column: column.take(rows))


def without_missing(columns: Inputs, missing: Missing) -> tuple[Inputs, Array | None, int]:
    gaps = [(column, gap) for _, _, column in columns.items() if (gap := missing_rows(column)) is not None]
    if not gaps:
        return columns, None, 0
    if missing == "error":
        refuse(*gaps[0], "missing value", MEND_MISSING)
    incomplete = reduce(np.logical_or, [gap for _, gap in gaps])
    if incomplete.all():
        raise InputError(
            f"Every row has a missing value, so no rows are left. Look at {gaps[0][0].name} first."
        )
    dropped = int(incomplete.sum())
    if (frequency := columns.extras.get("frequency")) is not None:
        # A line stands for as many rows as it says, or for one where that is what is missing.
        unknown = missing_rows(frequency)
        known = np.flatnonzero(incomplete if unknown is None else incomplete & ~unknown)
        dropped += int(as_floats(frequency.take(known)).sum()) - len(known)
    kept = np.flatnonzero(~incomplete)
    return _take(columns, kept), kept, dropped


def _wants_regression(columns: Inputs, reading: Reading) -> bool:
    if reading.task is not None:
        return reading.task == "regression"
    if columns.score or columns.proba or reading.labels is not None or reading.positive is not None:
        return False
    return is_regression(columns.truth, list(columns.pred.values()))


def _quantities(columns: Inputs, reading: Reading) -> Rows:
    if columns.score or columns.proba or reading.labels is not None or reading.positive is not None:
        raise InputError("Regression takes `pred=`, and no `score=`, `proba=`, `labels=` or `positive=`.")
    models = {name: Predictions(_quantity(column)) for name, column in columns.pred.items()}
    return Rows("regression", _quantity(columns.truth), None, models)


def _quantity(column: Column) -> Floats:
    values = as_floats(column)
    if not within(values, -MAX_MAGNITUDE, MAX_MAGNITUDE):
        refuse(
            column,
            abs(values) > MAX_MAGNITUDE,
            "huge value",
            f"The limit is {MAX_MAGNITUDE:g}: use a larger unit.",
        )
    return values


def _classes(columns: Inputs, reading: Reading) -> Rows:
    labelled = [columns.truth, *columns.pred.values()]
    _check_labels(labelled, reading)
    coded = [factorize(column) for column in labelled]
    listed = reading.labels is not None
    seen = seen_labels(
        [(column.name, labels.values()) for column, (_, labels) in zip(labelled, coded, strict=True)], listed
    )
    named = (
        {label: str(label) for label in seen}
        if reading.labels is None
        else listed_labels(reading.labels, seen)
    )

    tables = {name: as_probabilities(table) for name, table in columns.proba.items()}
    if tables and not listed and len(named) == 1 and seen[0] in (0, 1):
        named = {label: str(label) for label in map(type(seen[0]), (0, 1))}
    owners: dict[str, list[Label]] = {}
    for name, table in columns.proba.items():
        owners[name] = _owners(table, named, listed or bool(owners))
        if len(owners[name]) > len(named):
            named = {label: str(label) for label in sorted(owners[name])}

    classes = choose_classes(named, reading.positive, reading.task, bool(columns.score))
    truth, *predicted = (recode(codes, labels, classes.code_of) for codes, labels in coded)
    preds = dict(zip(columns.pred, predicted, strict=True))
    scores = {name: as_numbers(column) for name, column in columns.score.items()}
    probas = {name: _by_code(table, owners[name], classes) for name, table in tables.items()}
    if classes.positive is not None and probas:
        scores, probas = {name: np.ascontiguousarray(table[:, 1]) for name, table in probas.items()}, {}
    models = {
        name: Predictions(preds.get(name), scores.get(name), probas.get(name)) for name in columns.models
    }
    return Rows("multiclass" if classes.positive is None else "binary", truth, classes, models)


def _check_labels(columns: list[Column], reading: Reading) -> None:
    truth, *predictions = columns
    for column in columns:
        if not holds_text(column) and (column.categories is not None or column.values.dtype.kind == "f"):
            as_numbers(column)
    if not is_fractional(truth):
        check_not_scores(predictions)
    elif reading.task is None and reading.labels is None:
        raise InputError(
            f"{truth.name} holds fractions, which are no classes. For regression, pass the predictions as "
            "`pred=`. Or were the truth and the score swapped?"
        )


def _owners(table: Column, named: dict[Label, str], listed: bool) -> list[Label]:
    """The label of each column, which may be named after the labels or after their display names."""
    label_of: dict[Label, Label] = {name: label for label, name in named.items()}
    if names_any(table, list(named)) or not names_any(table, list(label_of)):
        return column_labels(table, list(named), listed)
    return [label_of[name] for name in column_labels(table, list(label_of), listed)]


def _by_code(table: Floats, owners: list[Label], classes: Classes) -> Floats:
    if owners == classes.labels:
        return table
    column_of = {label: place for place, label in enumerate(owners)}
    return table[:, [column_of[label] for label in classes.labels]]
