"""The truth as models are fitted on it, and the classes that their outputs are arranged by."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.classes import Classes, choose_classes, listed_labels, seen_labels
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import ALL_IGNORED, MEND_MISSING, has_label
from steelyard.rows.fitted import OUTLIER_CLASSES, estimator_type
from steelyard.rows.numbers import missing_rows, refuse
from steelyard.rows.observed import LabelSet, is_fractional
from steelyard.rows.rows import Reading
from steelyard.rows.task import holds_quantities
from steelyard.sources.estimators.outputs import own_labels


@dataclass(frozen=True)
class Target:
    """The truth of every row, the rows where it is `known`, and its classes (None in a regression).

    A truth that `ignore=` names counts as unknown, so no model is fitted on it.
    """

    values: Array
    known: Array
    classes: Classes | None

    @classmethod
    def of(cls, truth: Column, models: Mapping[str, Any], reading: Reading, refit: bool) -> "Target":
        """Read the truth. With `refit` the models will be cloned, so the classes they know do not count."""
        missing = missing_rows(truth)
        if missing is not None and (reading.missing == "error" or missing.all()):
            refuse(truth, missing, Message("missing value"), MEND_MISSING)
        known = np.arange(len(truth)) if missing is None else np.flatnonzero(~missing)
        if reading.ignored and not len(known := known[~has_label(truth, reading.ignored)[known]]):
            raise InputError(ALL_IGNORED)
        values = truth.values if truth.categories is None else np.array(truth.categories)[truth.values]
        return cls(values, known, _classes(truth.take(known), models, reading, refit))


def _classes(truth: Column, models: Mapping[str, Any], reading: Reading, refit: bool) -> Classes | None:
    kinds = {estimator_type(model) for model in models.values()}
    if reading.task is not None:
        regression = reading.task == "regression"
    elif kinds & {"classifier", "outlier_detector"} or reading.names_classes:
        regression = False
    else:
        regression = (
            "regressor" in kinds or is_fractional(truth) or holds_quantities(LabelSet.of_labels(truth), [])
        )
    if regression:
        return None
    if is_fractional(truth):
        raise InputError(
            "{truth} holds fractions, which are no classes. Use a regression model.", truth=truth.name
        )
    labels = list(factorize(truth)[1].values())
    if "outlier_detector" in kinds and not set(labels) <= set(OUTLIER_CLASSES):
        raise InputError(
            "An outlier detector predicts -1 for an outlier and 1 for an inlier, but {truth} holds "
            "{labels}. Code it the same way, as np.where(is_outlier, -1, 1) does, and pass `positive=-1` to "
            "judge how well the outliers are found.",
            truth=truth.name,
            labels=listing(labels),
        )
    by_source = [(truth.name, labels)]
    by_source += [
        (Message("the model {name!r}", name=name), known)
        for name, model in models.items()
        if not refit and (known := own_labels(model))
    ]
    seen = seen_labels(by_source, reading.labels is not None)
    named = listed_labels(seen if reading.labels is None else reading.labels, seen)
    return choose_classes(named, reading.positive, reading.task, False)
