"""The rows flagged at every distinct score: the points of the ROC and precision-recall curves."""

from typing import NamedTuple

import numpy as np

from steelyard.jit import kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranks


class ThresholdCounts(NamedTuple):
    """The false and true positives at every distinct score, from the highest threshold down.

    The first threshold is infinite and flags nothing.
    """

    thresholds: Floats
    fp: Floats
    tp: Floats

    @classmethod
    def of(cls, ranks: Ranks) -> "ThresholdCounts":
        points = np.empty((3, len(ranks.scores) + 1))
        count = _descend(ranks.scores, ranks.starts[1], ranks.weight_sum, points)
        # A short curve is copied, so that it does not keep the buffer of a long one alive.
        kept = points[:, :count].copy() if 4 * count < points.shape[1] else points
        return cls(kept[0, :count], kept[1, :count], kept[2, :count])

    def corners(self, level_only: bool, start: int = 1) -> "ThresholdCounts":
        """Drop, in place, each point after `start` that lies between two equal steps.

        With `level_only`, drop only the points between two steps that add no positive.
        """
        count = _thin(self.thresholds, self.fp, self.tp, level_only, start)
        return ThresholdCounts(self.thresholds[:count], self.fp[:count], self.tp[:count])


@summing_kernel
def trapezoids(x: Array, y: Array) -> tuple[float, int, int]:
    """The signed area under the points, and how many steps of x rise and fall."""
    area, rises, falls = 0.0, 0, 0
    for point in range(len(x) - 1):
        step = np.float64(x[point + 1]) - np.float64(x[point])
        area += step * (np.float64(y[point + 1]) + np.float64(y[point]))
        rises += int(step > 0)
        falls += int(step < 0)
    return area / 2, rises, falls


@kernel
def _descend(scores: Floats, split: int, weight_sum: Floats | None, points: Array) -> int:
    negative, positive = split - 1, len(scores) - 1
    point, last, fp, tp = 0, np.inf, 0.0, 0.0
    points[0, 0], points[1, 0], points[2, 0] = last, fp, tp
    for _ in range(len(scores)):
        # Arithmetic picks the class, since a branch on it would often be mispredicted.
        ahead = scores[np.uint64(max(positive, 0))] > scores[np.uint64(max(negative, 0))]
        is_positive = np.int64((negative < 0) | ((positive >= split) & ahead))
        entry = np.uint64(negative + (-is_positive & (positive - negative)))
        amount = 1.0 if weight_sum is None else weight_sum[entry]
        tp += amount * is_positive
        fp += amount * (1 - is_positive)
        positive -= is_positive  # type: ignore[assignment]
        negative -= 1 - is_positive  # type: ignore[assignment]
        point += scores[entry] != last
        last = scores[entry]
        at = np.uint64(point)
        points[0, at], points[1, at], points[2, at] = last, fp, tp
    return point + 1


@kernel
def _thin(thresholds: Floats, fp: Floats, tp: Floats, level_only: bool, start: int) -> int:
    if len(tp) <= start + 2:
        return len(tp)
    count, fp_before, tp_before = start + 1, fp[start], tp[start]
    for point in range(start + 1, len(tp) - 1):
        fp_here, tp_here = fp[point], tp[point]
        rise, next_rise = tp_here - tp_before, tp[point + 1] - tp_here
        turns = rise != 0 if level_only else fp_here - fp_before != fp[point + 1] - fp_here
        thresholds[count], fp[count], tp[count] = thresholds[point], fp_here, tp_here
        count += turns | (rise != next_rise)
        fp_before, tp_before = fp_here, tp_here
    thresholds[count], fp[count], tp[count] = thresholds[-1], fp[-1], tp[-1]
    return count + 1
