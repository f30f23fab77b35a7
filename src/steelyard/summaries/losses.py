"""Each row's loss, for every metric that is a mean over the rows."""

import numpy as np

from steelyard.jit import kernel, summing_kernel
from steelyard.rows.column import Array, Floats

# Reports clip here whatever the input's type, so that float32 and float64 give one answer.
SMALLEST_PROBABILITY = 2.0**-52


def residual(truth: Floats, predicted: Floats) -> Floats:
    return truth - predicted


def squared_error(truth: Floats | float, predicted: Floats) -> Floats:
    error = truth - predicted
    return error * error


def absolute_error(truth: Floats, predicted: Floats) -> Floats:
    return np.abs(truth - predicted)


def percentage_error(truth: Floats, predicted: Floats, floor: float = 0.0) -> Floats:
    """The absolute error as a share of the truth's size, or of `floor` where that is larger."""
    return np.abs(truth - predicted) / np.maximum(np.abs(truth), floor)


def pinball(truth: Floats, predicted: Floats, quantile: float) -> Floats:
    """Each unit too low costs `quantile`, and each unit too high costs the rest of 1."""
    error = truth - predicted
    return np.maximum(quantile * error, (quantile - 1) * error)


def squared_log_error(truth: Floats, predicted: Floats) -> Floats:
    return squared_error(np.log1p(truth), np.log1p(predicted))


def deviance(truth: Floats, predicted: Floats | float, power: float) -> Floats:
    """Tweedie's unit deviance, for any power but 0 (the squared error): 1 is Poisson's, 2 the gamma's.

    NumPy takes the logarithms and powers, several times faster than Numba; a kernel does the rest at once.
    """
    if power == 1:
        logs = _share(truth, predicted)
        return _poisson(truth, predicted, np.log(logs, out=logs))
    if power == 2:
        shares = truth / predicted
        return _gamma(shares, np.log(shares))
    own = (np.maximum(truth, 0) if power < 0 else truth) ** (2 - power)
    return _tweedie(truth, predicted, own, predicted ** (2 - power), power)


@kernel
def _share(truth: Floats, predicted: Floats | float) -> Floats:
    shares: Floats = truth / predicted + (truth == 0)  # So that 0·ln(0) comes to zero.
    return shares


@kernel
def _poisson(truth: Floats, predicted: Floats | float, logs: Floats) -> Floats:
    return 2 * (truth * logs - truth + predicted)


@kernel
def _gamma(shares: Floats, logs: Floats) -> Floats:
    """The gamma deviance, written into `logs`, since a third array would not fit in the cache."""
    for row in range(len(logs)):
        logs[row] = 2 * (shares[row] - logs[row] - 1)
    return logs


@kernel
def _tweedie(
    truth: Floats, predicted: Floats | float, own: Floats, other: Floats | float, power: float
) -> Floats:
    first, second = 2 / (1 - power), 2 / (2 - power)
    return own * (first * second / 2) + other * (second - truth / predicted * first)


def hinge(truth: Array, decision: Floats) -> Floats:
    """The hinge loss, for a truth of 0 or 1."""
    shortfall: Floats = np.maximum(1 - (2 * truth - 1) * decision, 0)
    return shortfall


def log_loss(probability: Floats, floor: float = SMALLEST_PROBABILITY) -> Floats:
    """The log loss of a row, from the probability that its true class was given."""
    return -np.log(np.clip(probability, floor, 1 - floor))


@kernel
def chance_of_truth(truth: Array, table: Floats) -> Floats:
    """The probability given to each row's true class, from a column for each class or that of class 1."""
    probabilities = np.empty(len(truth))
    for row in range(len(truth)):
        if table.ndim == 1:
            probabilities[row] = table[row] if truth[row] else 1.0 - table[row]
        else:
            probabilities[row] = table[row, truth[row]]
    return probabilities


@summing_kernel
def squared_distance(truth: Array, table: Floats) -> Floats:
    """Each row's Brier loss: its squared errors summed over the classes, and halved where there are two.

    `truth` is class codes, or a boolean table. The Brier loss of a single column is its `squared_error`.
    """
    distances = np.empty(len(truth))
    for row in range(len(truth)):
        distance = 0.0
        for code in range(table.shape[1]):
            outcome = truth[row] == code if truth.ndim == 1 else truth[row, code]
            distance += (table[row, code] - np.float64(outcome)) ** 2
        distances[row] = distance / 2 if table.shape[1] == 2 else distance
    return distances


@kernel
def lead(truth: Array, table: Floats) -> Floats:
    """How far the true class's score is above the best of the others."""
    leads = np.empty(len(truth))
    for row in range(len(truth)):
        rival = -np.inf
        for code in range(table.shape[1]):
            rival = max(rival, table[row, code] if code != truth[row] else -np.inf)
        leads[row] = table[row, truth[row]] - rival
    return leads


@kernel
def among_top(truth: Array, table: Floats, count: int) -> Floats:
    """1 where the true class has one of the `count` highest scores. In a tie, the later class is ahead."""
    hits = np.empty(len(truth))
    for row in range(len(truth)):
        own, ahead = table[row, truth[row]], 0
        for code in range(table.shape[1]):
            ahead += (table[row, code] > own) | ((table[row, code] == own) & (code > truth[row]))
        hits[row] = ahead < count
    return hits
