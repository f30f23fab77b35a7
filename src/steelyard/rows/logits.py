"""Logits: their checks, and the probabilities that they stand for."""

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_MAGNITUDE
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.numbers import as_floats, float_type, refuse, within

# PyTorch's losses skip this label by default, so padding usually has it.
USUAL_PADDING = -100
# In fewer rows, logits that were typed by hand may all sum to 1.
_ROWS_TO_SHOW_PROBABILITIES = 10
# Logits that have no sum to show it need this many values, and some this near to both 0 and 1.
_VALUES_TO_SHOW_PROBABILITIES, _NEAR_AN_END = 50, 0.05
# Past these logits, floats have too few probabilities left to tell the rows apart.
_LOW_TAIL, _HIGH_TAIL = 700.0, 23.0


class NotLogitsError(InputError):
    """Probabilities were given where logits belong."""


def as_logits(table: Column) -> Array:
    """The table's checked values. Minus infinity is allowed beside other logits, and masks a class."""
    if table.values.ndim != 2 or not table.values.shape[1]:
        raise InputError(
            "{table} must have a column for each class, or one for the positive class, but its shape is "
            "{shape}.",
            table=table.name,
            shape=table.values.shape,
        )
    if table.values.dtype.kind != "f" or table.values.shape[1] == 1:
        values = as_floats(table)
    else:  # A large table of float32 is not copied. Kernels have no float16.
        values = table.values.astype(np.promote_types(float_type(table.values.dtype), "f"), copy=False)
    if not within(peaks := values.max(axis=1).astype(np.float64), -MAX_MAGNITUDE, MAX_MAGNITUDE):
        mend = Message("A row's highest logit must be a number within ±{limit:g}.", limit=MAX_MAGNITUDE)
        refuse(table, abs(peaks) > MAX_MAGNITUDE, Message("impossible row"), mend)
    if _are_probabilities(values, peaks):
        raise NotLogitsError(
            Message(
                "Every row of {table} lies between 0 and 1 and sums to 1, so these are probabilities. "
                "Pass them as `proba=`.",
                table=table.name,
            )
        )
    if values.shape[1] == 1:
        check_log_odds(table.name, values)
    return values


def check_log_odds(name: str, values: Array) -> None:
    """Refuse values that fill the range from 0 to 1 and never leave it, as probabilities do."""
    if (
        values.size >= _VALUES_TO_SHOW_PROBABILITIES
        and 0 <= values.min() < _NEAR_AN_END
        and 1 - _NEAR_AN_END < values.max() <= 1
    ):
        raise NotLogitsError(
            Message(
                "The values of {name} run from 0 to 1 and no further, so these are probabilities. "
                "Pass them as `score=`.",
                name=name,
            )
        )


def _are_probabilities(values: Array, peaks: Floats) -> bool:
    if len(values) < _ROWS_TO_SHOW_PROBABILITIES or values.shape[1] == 1 or (peaks == 1).all():
        return False
    return within(peaks, 0, 1) and within(values, 0, 1) and within(values.sum(axis=1), 0.99, 1.01)


def check_truth_unmasked(table: Column, logits: Array, truth: Array) -> None:
    """Refuse a row that rules its true class out, since its log loss would be infinite."""
    own = logits[np.arange(len(truth)), truth].astype(np.float64)
    mend = Message(
        "Its true class has a logit of minus infinity, or nearly. Leave padding out with `ignore=`."
    )
    refuse(table, own < -MAX_MAGNITUDE, Message("impossible row"), mend)


def positive_logit(logits: Array) -> Floats:
    """The log-odds of class 1, from its own column or from one for each of two classes."""
    if logits.shape[1] == 1:
        return logits[:, 0]
    difference: Floats = np.subtract(logits[:, 1], logits[:, 0], dtype=np.float64)
    return difference.clip(-2 * MAX_MAGNITUDE, 2 * MAX_MAGNITUDE)


def softmax(logits: Array, out: Floats | None = None) -> Floats:
    """Each row's probabilities, in float64 whatever the type of the logits. `out` may be the logits."""
    with np.errstate(under="ignore"):
        table: Floats = np.subtract(
            logits,
            logits.max(axis=1, keepdims=True),
            out,
            dtype=np.float64,
            order="C" if out is None else "K",
        )
        np.exp(table, out=table)
        table /= table.sum(axis=1, keepdims=True)
    return table


def sigmoid(logit: Floats) -> Floats:
    """The probability of each logit to within 1e-10, and in the same order.

    The exact function rounds every logit above 37 to 1, and these ties would change the AUC. So in the far
    tails this one nears 0 and 1 only as the reciprocal of the logit.
    """
    size, tail = np.abs(logit), np.where(logit < 0, _LOW_TAIL, _HIGH_TAIL)
    with np.errstate(under="ignore"):
        odds = np.exp(-np.minimum(size, tail)) * (tail / np.maximum(size, tail))
        lesser = odds / (1 + odds)
    return np.where(logit < 0, lesser, 1 - lesser)


def is_in_a_tail(probabilities: Floats) -> Array:
    """Which probabilities lie so near 0 or 1 that their log-odds may have been compressed or clipped."""
    return np.asarray(np.minimum(probabilities, 1 - probabilities) < np.exp(-_HIGH_TAIL))


def inverse_sigmoid(probabilities: Floats) -> Floats:
    """The logit that `sigmoid` made each probability from."""
    inside = probabilities.clip(np.finfo(float).tiny, np.nextafter(1, 0))
    logit = np.log(inside) - np.log1p(-inside)
    size, tail = np.abs(logit), np.where(logit < 0, _LOW_TAIL, _HIGH_TAIL)
    in_tail = np.copysign(tail, logit) * np.exp(np.maximum(size - tail, 0))
    return np.asarray(np.where(size > tail, in_tail, logit))
