"""The log loss of a table of probabilities at 15 fixed temperatures.

These are the same in every batch, so the sums add up, and the best temperature can be read from them.
"""

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.predictions import Predictions
from steelyard.rows.weights import Weights
from steelyard.summaries.losses import SMALLEST_PROBABILITY

# What the logits are multiplied by, which is one over the temperature. Each is twice the last, so that one
# squaring takes the place of an exponential.
FACTORS = 2.0 ** np.arange(-7, 8)
SHAPE = (4, len(FACTORS))
_SAMPLE_VALUES, _FEWEST_ROWS, _MOST_ROWS = 1 << 18, 1 << 11, 1 << 14
_ROWS_AT_ONCE = 512
# A class this far behind has no chance at any of the factors.
_FAR_BEHIND = -1e100


def tempering_sums(truth: Array, model: Predictions, weights: Weights, chances: Floats) -> Floats:
    """Four sums at each of `FACTORS`: the log loss, its two derivatives, and the variance of the first.

    Of a long batch only a sample is read. `chances` has the probability that each row gave its true class.
    """
    assert model.table is not None
    rows, weight_sum, squared_weight_sum = _sample(weights, chances, model.table.shape[1])
    table, truth, sums = model.table[rows], truth[rows], np.zeros(SHAPE)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        # With the classes first, the sums over them run along whole rows of memory.
        logits = np.array(table[block].T, np.float64, order="C")
        if not model.in_logits:
            logits = np.log(logits.clip(min=SMALLEST_PROBABILITY))
        logits = (logits - logits.max(axis=0)).clip(min=_FAR_BEHIND)
        loss, gradient, curvature = _by_row(truth[block], logits)
        sums[:3] += [part @ weight_sum[block] for part in (loss, gradient, curvature)]
        sums[3] += gradient**2 @ squared_weight_sum[block]
    return sums


@np.errstate(under="ignore")
def _by_row(truth: Array, logits: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's log loss and its two derivatives, as [factor, row]. `logits` is [class, row]."""
    own = logits[truth, np.arange(len(truth))]
    total, first, second = _moments(logits, np.exp(FACTORS[0] * logits), len(FACTORS))
    mean = first / total
    return np.log(total) - FACTORS[:, None] * own, mean - own, second / total - mean * mean


@kernel
def _moments(logits: Floats, odds: Floats, factors: int) -> Floats:
    """The sums over the classes of the odds times 1, the logit and its square. It uses up `odds`."""
    sums = np.zeros((3, factors, logits.shape[1]))
    for code in range(len(logits)):
        own, values = odds[code], logits[code]
        for factor in range(factors):
            total, first, second = sums[0, factor], sums[1, factor], sums[2, factor]
            for row in range(len(own)):
                each = own[row] if own[row] > 1e-100 else 0.0  # Subnormal floats are slow.
                total[row] += each
                first[row] += each * values[row]
                second[row] += each * values[row] * values[row]
                own[row] = each * each
    return sums


def _sample(weights: Weights, chances: Floats, classes: int) -> tuple[Array | slice, Floats, Floats]:
    """The rows to read, and the sums of weights and of squared weights that each stands for.

    Half the sample is spread by weight and half by error, since a good model's few mistakes settle its
    temperature. One row is drawn from each equal stretch, so no order of the rows can bias the sample.
    """
    size = min(max(_SAMPLE_VALUES // classes, _FEWEST_ROWS), _MOST_ROWS)
    if len(chances) <= size:
        return slice(None), *weights.filled(len(chances))
    priority = 1 - chances
    priority += np.average(priority, weights=weights.weight_sum) + 1e-9
    running = (priority if weights.weight_sum is None else priority * weights.weight_sum).cumsum()
    stretch = running[-1] / size
    draws = (np.arange(size) + np.random.default_rng(0).random(size)) * stretch
    rows = running[:-1].searchsorted(draws)
    each = stretch / priority[rows]
    return rows, each, each if weights.weight is None else each * weights.weight[rows]
