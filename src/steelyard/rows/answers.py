"""Several scored answers to one item, averaged so that the item is the unit of every figure."""

from dataclasses import replace

import numpy as np

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Column
from steelyard.rows.dropping import MEND_MISSING, Missing, without_missing
from steelyard.rows.inputs import Inputs
from steelyard.rows.long_format import (
    MODELS,
    Keys,
    models_and_items,
    one_for_each,
    widened,
    with_long_format,
)
from steelyard.rows.numbers import as_floats, missing_rows, refuse
from steelyard.rows.schema import Reading


def answers_key(model: str) -> str:
    """The key, among the extras, of how many answers a model gave to each item."""
    return f"answers of {model}"


def with_items(inputs: Inputs, model: object, on: object) -> Inputs:
    """The inputs with the columns of `model=` and `on=`. Only a task without a truth takes `on=` alone."""
    if model is not None or on is None:
        return with_long_format(inputs, model, on)
    if inputs.has_truth:
        raise InputError("`on=` pairs the rows of long format, so it needs `model=`.")
    return replace(inputs, extras=inputs.extras | {"id": on})


def one_row_an_item(columns: Inputs, reading: Reading) -> Inputs:
    """Pivot the columns of `with_items`. Without a truth, a model may answer an item several times."""
    return (widened if reading.has_truth else _averaged)(columns, reading.missing)


def _averaged(columns: Inputs, missing: Missing) -> Inputs:
    """Give each model the mean of its scores on each item. One missing score makes that mean missing."""
    if MODELS in columns.by:
        models, items = models_and_items(columns)
        pairs = items.codes * models.size + models.codes
        _, first_rows, codes = np.unique(pairs, return_index=True, return_inverse=True)
        groups = Keys(items.column, codes, first_rows)
    else:
        check_lengths([column for _, _, column in columns.items()])
        groups = items = Keys.of(columns.extras["id"], "id")

    def pooled(option: str, key: str, column: Column) -> Column:
        if option == "score":
            return _mean_of_each(groups, column, missing)
        if key == MODELS:
            return column.take(groups.first_rows)
        return one_for_each(items, column, fills_gaps=option == "by").take(items.codes[groups.first_rows])

    # The counts go through the pivot as a second output of each model.
    counts = Column("answers", np.bincount(groups.codes).astype(float))
    by_item = replace(columns.map(pooled), pred=dict.fromkeys(columns.score, counts))
    if MODELS in columns.by:
        by_item = widened(by_item, missing)
    answers = {answers_key(name): column for name, column in by_item.pred.items()}
    return replace(by_item, pred={}, extras=by_item.extras | answers)


def _mean_of_each(groups: Keys, column: Column, missing: Missing) -> Column:
    if missing == "error" and (gaps := missing_rows(column)) is not None:
        refuse(column, gaps, Message("missing value"), MEND_MISSING)
    values, (known, rows) = np.full(len(column), np.nan), without_missing(column)
    if len(known):
        values[rows] = as_floats(known)
    first = values[groups.first_rows]  # Measured from one of them, equal values have exactly that mean.
    with np.errstate(over="ignore"):
        means = first + np.bincount(groups.codes, values - first[groups.codes]) / np.bincount(groups.codes)
    return Column(column.name, means, locate=column.take(groups.first_rows).locate)
