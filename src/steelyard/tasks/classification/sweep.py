"""A stored curve as the four counts at each threshold, which the formulas and the bands read."""

from typing import NamedTuple

import numpy as np

from steelyard.formulas import counts as formulas
from steelyard.formulas.counts import ratio
from steelyard.inference.intervals.critical import student
from steelyard.inference.intervals.proportions import wilson
from steelyard.inference.margins import class_scales
from steelyard.results.result import Curve, ModelResult, Result
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts

Bounds = tuple[Floats, Floats]


class Sweep(NamedTuple):
    """The counts at falling thresholds, and the effective sizes of the negatives and the positives."""

    thresholds: Floats
    counts: Counts
    effective_sizes: tuple[float, float]

    @classmethod
    def of(cls, curve: Curve) -> "Sweep":
        tp, fp = np.array(curve.tp, float), np.array(curve.fp, float)
        counts = Counts(tp, fp, np.maximum(tp[-1] - tp, 0), np.maximum(fp[-1] - fp, 0))
        return cls(np.array(curve.thresholds, float), counts, curve.effective)

    @property
    def weight_sums(self) -> Floats:
        """The sums of the weights of the negatives and of the positives."""
        return np.array([self.counts.fp[-1], self.counts.tp[-1]])

    def restated(self, prevalence: float | None) -> "Sweep":
        """The same sweep, with each class reweighted to its share of the population."""
        return self._replace(counts=_restated(self.counts, self.weight_sums, prevalence))

    def rate_bounds(self, level: float) -> tuple[Bounds, Bounds]:
        """The intervals of the false positive rate and of recall, at each threshold."""
        z = student(level)
        return (
            wilson(formulas.fpr(self.counts), self.effective_sizes[0], z),
            wilson(formulas.recall(self.counts), self.effective_sizes[1], z),
        )

    def precision_bounds(self, level: float) -> Bounds:
        share = formulas.precision(self.counts)
        negative, positive = self.weight_sums / self.effective_sizes
        # The size at which a plain proportion would vary as much as this one, whose classes weigh unlike.
        size = ratio(self.counts.predicted, (1 - share) * positive + share * negative)
        return wilson(share, size, student(level))


def sweep_of(model: ModelResult) -> Sweep:
    assert model.curves.score is not None
    return Sweep.of(model.curves.score)


def operating_point(result: Result, model: ModelResult) -> Counts | None:
    """The counts that the report's own metrics rest on, restated as they are."""
    matrix = model.confusion
    if matrix is None or matrix.counts is None or result.positive is None:
        return None
    yes = matrix.labels.index(result.positive)
    cells = np.array(matrix.counts, float)[..., None]
    counts = Counts(cells[yes, yes], cells[1 - yes, yes], cells[yes, 1 - yes], cells[1 - yes, 1 - yes])
    return _restated(counts, np.concatenate([counts.fp + counts.tn, counts.actual]), result.restated_for)


def _restated(counts: Counts, weight_sums: Floats, prevalence: float | None) -> Counts:
    negative, positive = class_scales(weight_sums, prevalence)
    tp, fp, fn, tn = counts
    return Counts(tp * positive, fp * negative, fn * positive, tn * negative)


def negative_and_positive(result: Result) -> list[str]:
    """The names of a binary task's classes."""
    return [result.name_of(one) for one in sorted(result.labels, key=lambda one: one == result.positive)]
