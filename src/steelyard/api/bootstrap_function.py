"""`bootstrap` of the user's own function, which is handed the rows as they were given."""

from collections.abc import Callable
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.families.functions import takes_weights
from steelyard.inference.bootstrap.functions import RowSample, bootstrap_function
from steelyard.inference.estimate import Estimate, Settings
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import Missing, usable_rows
from steelyard.rows.groups import read_clusters
from steelyard.rows.inputs import UNNAMED_MODEL, Inputs
from steelyard.rows.numbers import holds_text
from steelyard.rows.scalars import is_sequence


def estimate_function(
    function: Callable[..., Any], columns: Inputs, missing: Missing, settings: Settings
) -> Estimate:
    columns, weights, _, _ = usable_rows(columns, missing)
    weight = weights.weight
    if weight is not None and not takes_weights(function):
        raise InputError("With `weight=`, the function must take a `sample_weight` argument.")
    (truth, truth_codes), (pred, pred_codes) = _decoded(columns.truth), _decoded(columns.pred[UNNAMED_MODEL])

    def statistic(rows: Array, predicted: Array) -> float:
        weighing = {} if weight is None else {"sample_weight": weight[rows]}
        value = function(truth[rows], pred[predicted], **weighing)
        if is_sequence(value) or not hasattr(value, "__float__") or isinstance(value, str):
            raise InputError(
                "The function must return one number, and it returned {kind}.", kind=type(value).__name__
            )
        return float(value)

    clusters = read_clusters(columns.extras["cluster"]) if "cluster" in columns.extras else None
    return bootstrap_function(statistic, RowSample.of([truth_codes, pred_codes], weights, clusters), settings)


def _decoded(column: Column) -> tuple[Array, Array]:
    """The values as the user gave them, and numbers for them that do not depend on the rows' order."""
    if column.categories is None:
        return column.values, column.values
    labels = np.array(column.categories, object if holds_text(column) else None)
    (used,) = np.bincount(column.values.ravel(), minlength=len(labels)).nonzero()
    ranks = np.zeros(len(labels), np.int64)
    ranks[sorted(used, key=lambda code: repr(labels[code]))] = np.arange(len(used))
    return labels[column.values], ranks[column.values]
