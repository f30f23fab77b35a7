"""What a fitted classifier says of some rows, and of each fold of `cross_validate`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.metrics.errors import check_choice
from steelyard.metrics.reading import Values, unknown_positive
from steelyard.rows.column import Array
from steelyard.rows.fitted import SCORE_METHODS, classes_of, score_for


def scores_of(estimator: Any, rows: Values, response_method: str, pos_label: Any) -> tuple[Array, Any]:
    """A classifier's score for the positive class, and that class: its second, unless named."""
    check_choice("response_method", response_method, ("auto", *SCORE_METHODS))
    name = type(estimator).__name__
    classes = classes_of(estimator)
    if len(classes) != 2:
        raise InputError(
            f"This curve needs a classifier fitted to two classes, and {name} has {len(classes)}."
        )
    positive = classes[1] if pos_label is None else pos_label
    if positive not in classes:
        raise unknown_positive(positive, classes)
    wanted = SCORE_METHODS if response_method == "auto" else (response_method,)
    method = next((method for method in wanted if hasattr(estimator, method)), None)
    if method is None:
        raise InputError(f"{name} has no {' or '.join(wanted)}, so it gives no scores to draw.")
    return score_for(getattr(estimator, method)(rows), classes.index(positive)), positive


def folds_of(cv_results: Mapping[str, Any], **columns: Values) -> Iterator[tuple[Any, ...]]:
    """Each fold's estimator, then its test rows of each of `columns`."""
    if not {"estimator", "indices"} <= cv_results.keys():
        raise InputError("Call cross_validate with `return_estimator=True` and `return_indices=True`.")
    for estimator, rows in zip(cv_results["estimator"], cv_results["indices"]["test"], strict=True):
        yield estimator, *(_take(name, values, rows) for name, values in columns.items())


def _take(name: str, values: Values, rows: Array) -> Values:
    """These rows of a frame, an array or a list."""
    if values is None:
        return None
    listed = isinstance(values, list | tuple)
    if (count := len(values) if listed else values.shape[0]) <= np.max(rows):
        raise InputError(
            f"`{name}=` has {count:,} rows, too few for the folds. Give what cross_validate had."
        )
    if listed:
        return [values[row] for row in rows]
    return values.iloc[rows] if hasattr(values, "iloc") else values[rows]
