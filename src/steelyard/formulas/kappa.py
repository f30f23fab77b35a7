"""Cohen's (1968) weighted kappa, for classes that have an order."""

from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.rows.column import Array, Floats
from steelyard.summaries.confusion import Confusion


class Disagreement(NamedTuple):
    """How far predictions lie from the truth, beside how far they would if the two were independent.

    A mistake costs the distance between its two classes' `places`, to this `power`. `by_truth` and
    `by_prediction` hold each class's mean cost against the other side's classes. `relative` is the `observed`
    mean cost over the `expected` one, and kappa is 1 less that.
    """

    places: Floats
    power: int
    by_truth: Floats
    by_prediction: Floats
    observed: Floats
    expected: Floats
    relative: Floats

    @classmethod
    def of(cls, cells: Confusion, places: Floats, power: int) -> "Disagreement":
        margins, total = np.array([cells.counts.predicted, cells.counts.actual]), cells.counts.actual.sum(-1)
        # One class at a time, so that memory does not grow with the square of the classes.
        by_chance = np.stack([margins @ abs(places - place) ** power for place in places], axis=-1)
        costs = cells.weight_sum * abs(places[cells.truth] - places[cells.predicted]) ** power
        observed, expected = cells.counts_of(costs).actual.sum(-1), (margins[1] * by_chance[0]).sum(-1)
        by_truth, by_prediction = ratio(by_chance, total[..., None])
        means = ratio(observed, total), ratio(expected, total**2)
        return cls(places, power, by_truth, by_prediction, *means, ratio(observed * total, expected))

    def influence(self, truth: Array, predicted: Array) -> Floats:
        """The derivative of `relative` by the share of the rows that lie in each of these cells."""
        own = abs(self.places[truth] - self.places[predicted]) ** self.power
        by_chance = self.by_truth[truth] + self.by_prediction[predicted]
        influence: Floats = (own + self.observed - self.relative * by_chance) / self.expected
        return influence


def weighted_kappa(matrix: Floats, power: int) -> Floats:
    """The kappa of a confusion matrix whose classes are in their order. One axis may lead it."""
    classes = matrix.shape[-1]
    cells = Confusion.of_table(matrix.reshape(*matrix.shape[:-2], -1), classes)
    return 1 - Disagreement.of(cells, np.arange(classes, dtype=np.float64), power).relative
