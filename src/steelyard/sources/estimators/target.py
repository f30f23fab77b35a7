"""The truth as models are fitted on it, and the classes that their outputs are arranged by."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.classes import Classes, choose_classes, listed_labels, seen_labels
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import MEND_MISSING
from steelyard.rows.numbers import missing_rows, refuse
from steelyard.rows.rows import Reading
from steelyard.rows.task import is_fractional, is_regression
from steelyard.sources.estimators.outputs import estimator_type, own_labels


@dataclass(frozen=True)
class Target:
    """`known` lists the rows that have a truth. `classes` is None in a regression."""

    values: Array
    known: Array
    classes: Classes | None

    @classmethod
    def of(cls, truth: Column, models: Mapping[str, Any], reading: Reading, refit: bool) -> "Target":
        """With `refit` the models are cloned, so the classes that they know now do not count."""
        missing = missing_rows(truth)
        if missing is not None and (reading.missing == "error" or missing.all()):
            refuse(truth, missing, "missing value", MEND_MISSING)
        known = np.arange(len(truth)) if missing is None else np.flatnonzero(~missing)
        values = truth.values if truth.categories is None else np.array(truth.categories)[truth.values]
        return cls(values, known, _classes(truth.take(known), models, reading, refit))


def _classes(truth: Column, models: Mapping[str, Any], reading: Reading, refit: bool) -> Classes | None:
    kinds = {estimator_type(model) for model in models.values()}
    if reading.task is not None:
        regression = reading.task == "regression"
    elif "classifier" in kinds or reading.positive is not None or reading.labels is not None:
        regression = False
    else:
        regression = "regressor" in kinds or is_regression(truth, [])
    if regression:
        return None
    if is_fractional(truth):
        raise InputError(f"{truth.name} holds fractions, which are no classes. Use a regression model.")
    by_source = [(truth.name, list(factorize(truth)[1].values()))]
    by_source += [
        (f"the model {name!r}", labels)
        for name, model in models.items()
        if not refit and (labels := own_labels(model))
    ]
    seen = seen_labels(by_source, reading.labels is not None)
    named = listed_labels(seen if reading.labels is None else reading.labels, seen)
    return choose_classes(named, reading.positive, reading.task, False)
