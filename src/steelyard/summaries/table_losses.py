"""What each row of a table of probabilities or logits adds to the summaries, from one pass over it."""

from typing import NamedTuple

import numpy as np

from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.predictions import Predictions
from steelyard.summaries import losses

# A block of this many values stays in the processor's cache.
_VALUES_AT_ONCE = 1 << 16


class TableLosses(NamedTuple):
    """Each row's losses, and the probability given to its true class and to its predicted class."""

    log_loss: Floats
    brier: Floats
    chance_of_truth: Floats
    confidence: Floats


def row_blocks(table: Array) -> list[slice]:
    """Spans that cover the table's rows, each of which fits in the cache."""
    step = max(_VALUES_AT_ONCE // table.shape[1], 1)
    return [slice(start, start + step) for start in range(0, len(table), step)]


def table_losses(truth: Array, model: Predictions) -> TableLosses:
    table, predicted = model.table, model.predicted
    assert table is not None
    assert predicted is not None
    found = TableLosses(*np.empty((4, len(truth))))

    def fill(rows: slice) -> None:
        probabilities, own = model.probabilities(rows), truth[rows]
        found.brier[rows] = losses.squared_distance(own, probabilities)
        found.chance_of_truth[rows] = losses.chance_of_truth(own, probabilities)
        found.confidence[rows] = losses.chance_of_truth(predicted[rows], probabilities)
        if model.in_logits:
            found.log_loss[rows] = _loss_of_logits(own, table[rows], probabilities)
        else:
            found.log_loss[rows] = losses.log_loss(found.chance_of_truth[rows])

    in_threads(fill, row_blocks(table), table.size)
    return found


def _loss_of_logits(truth: Array, logits: Array, probabilities: Floats) -> Floats:
    """It is measured from the likeliest class, whose probability never underflows, so nothing is clipped."""
    every, top = np.arange(len(truth)), logits.argmax(axis=1)
    behind = np.subtract(logits[every, top], logits[every, truth], dtype=np.float64)
    loss: Floats = behind - np.log(probabilities[every, top])
    return loss


def loss_of_logit(truth: Array, logit: Floats) -> Floats:
    """Each row's log loss from the log-odds of class 1, with nothing clipped."""
    with np.errstate(under="ignore"):
        return np.logaddexp(0.0, np.where(truth, -logit, logit))
