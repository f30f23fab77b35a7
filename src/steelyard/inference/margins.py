"""What the decisions on two classes share: each class's amounts, in the sample and in the population."""

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.ranks import Flagged


def margins(confusion: Confusion) -> tuple[Flagged, Flagged]:
    """Each true class in all, and its flagged part."""
    tables = np.zeros((2, 2, 2))
    tables[:, confusion.truth, confusion.predicted] = confusion.mass, confusion.squares
    return Flagged(*tables.sum(axis=2)), Flagged(*tables[:, :, 1])


def class_weights(whole: Flagged) -> Floats:
    """The typical weight, Σw²/Σw, in each class. An absent class takes the other's."""
    if whole.mass.all():
        return whole.square / whole.mass
    return np.full(2, whole.square.sum() / whole.mass.sum())


def class_scales(mass: Floats, prevalence: float | None) -> Floats:
    """What brings each class's mass to its share of the population. One class alone stays as it is."""
    if prevalence is None or not mass.all():
        return np.ones(2)
    scales: Floats = np.array([1 - prevalence, prevalence]) * mass.sum() / mass
    return scales
