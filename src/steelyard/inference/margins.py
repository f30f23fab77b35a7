"""Each of two classes' sums of weights, in the sample and in the population."""

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.ranks import Flagged


def margins(confusion: Confusion) -> tuple[Flagged, Flagged]:
    """The sums of weights of each true class, and those of its flagged rows."""
    tables = np.zeros((2, 2, 2))
    tables[:, confusion.truth, confusion.predicted] = confusion.weight_sum, confusion.squared_weight_sums
    return Flagged(*tables.sum(axis=2)), Flagged(*tables[:, :, 1])


def class_weights(whole: Flagged) -> Floats:
    """The typical weight, Σw²/Σw, in each class. An absent class takes the other's."""
    if whole.weight_sum.all():
        return whole.squared_weight_sum / whole.weight_sum
    return np.full(2, whole.squared_weight_sum.sum() / whole.weight_sum.sum())


def class_scales(weight_sum: Floats, prevalence: float | None) -> Floats:
    """The factor on each class's weights that gives the stated prevalence. It is 1 if a class is absent."""
    if prevalence is None or not weight_sum.all():
        return np.ones(2)
    scales: Floats = np.array([1 - prevalence, prevalence]) * weight_sum.sum() / weight_sum
    return scales
