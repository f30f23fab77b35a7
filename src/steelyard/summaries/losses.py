"""What one row costs, for each metric that is a mean over rows."""

import numpy as np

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
    """As a share of the truth's size, or of `floor` where that is larger."""
    return np.abs(truth - predicted) / np.maximum(np.abs(truth), floor)


def surprise(probability: Floats, floor: float = SMALLEST_PROBABILITY) -> Floats:
    """The log loss of a row, from the probability that its true class was given."""
    return -np.log(np.clip(probability, floor, 1 - floor))


def chance_of_truth(truth: Array, table: Floats) -> Floats:
    return table[np.arange(len(truth)), truth]


def squared_distance(truth: Array, table: Floats) -> Floats:
    """The Brier loss of a row, summed over the classes. With two classes it is halved, as for a score."""
    gaps = table.copy()
    gaps[np.arange(len(truth)), truth] -= 1
    distances: Floats = np.einsum("ij,ij->i", gaps, gaps)
    return distances / 2 if table.shape[1] == 2 else distances
