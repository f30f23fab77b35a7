"""What the decisions on two classes share: each class's amounts, and how far their intervals reach."""

import math

import numpy as np

from steelyard.inference.clusters import Clusters, Layout
from steelyard.inference.estimate import Design, Settings
from steelyard.inference.intervals.critical import student
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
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


def standard_errors(settings: Settings, freedom: float = math.inf) -> float:
    """How many an interval reaches; NaN where none is wanted."""
    return math.nan if settings.interval == "none" else student(settings.level, freedom)


def design_of(rows: Rows, influence: Floats, reach: Floats) -> Design:
    """What clusters do to a mean, from how far each row moves it and how far it could."""
    assert rows.clusters is not None
    if not reach.any():
        return Design()
    clusters = Clusters.of(rows.clusters, rows.weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Layout(*clusters.sums(reach)).designs(*clusters.sums(influence))[0]
