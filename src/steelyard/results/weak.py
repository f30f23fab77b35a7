"""In which slices a model does worse than in the others, by more than chance."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Estimate
from steelyard.results.fit import Fit
from steelyard.rows.column import Floats


class Candidate(NamedTuple):
    """One model in one slice, with its estimate of the metric that slices are judged by."""

    name: str
    rows: int
    fit: Fit
    estimate: Estimate

    @property
    def can_be_judged(self) -> bool:
        """Not without an interval, nor with a single class."""
        statistics = self.fit.statistics
        varied = statistics.task == "regression" or np.count_nonzero(statistics.by_class.weight_sum) > 1
        return bool(varied) and math.isfinite(self.estimate.high)


def weak_slices(candidates: list[Candidate], key: str, tests: int) -> Iterator[tuple[Candidate, float]]:
    """Each weak slice and the others' mean, at a level shared among all the `tests` (Bonferroni).

    The whole is no yardstick: pooling slices of unlike base rates lifts its AUC above all of theirs.
    """
    judged = [candidate for candidate in candidates if candidate.can_be_judged]
    if len(judged) < 2:
        return
    level = judged[0].fit.settings.level
    risk = (1 - level) / tests
    strict_z = -ndtri(risk / 2)
    sign = 1 if METRICS[key].higher_is_better else -1
    means, errors = _of_the_others(judged, level)
    for candidate, others, margin in zip(judged, means.tolist(), strict_z * errors, strict=True):
        gap = sign * (others - candidate.estimate.value)
        # The interval at hand clears most slices, which spares them one at the strict level.
        if gap > math.hypot(margin, _reach(candidate.estimate, sign)):
            reach = _reach(candidate.fit.estimates([key], 1 - risk)[key], sign)
            # So far into the tail a score interval flags too often, and a plain one too seldom.
            if gap > math.hypot(margin, np.fmax(reach, (reach + strict_z * candidate.estimate.se) / 2)):
                yield candidate, others


def _of_the_others(slices: list[Candidate], level: float) -> tuple[Floats, Floats]:
    """For each slice, the mean of all the others by their rows, and its standard error."""
    sizes = np.array([part.rows for part in slices], float)
    values = np.array([part.estimate.value for part in slices])
    # From the interval, which is never of zero width as a standard error can be.
    widths = np.array([part.estimate.high - part.estimate.low for part in slices])
    errors = sizes * widths / (2 * ndtri((1 + level) / 2))
    rest = sizes.sum() - sizes
    variances = np.maximum(errors @ errors - errors**2, 0)
    return (sizes @ values - sizes * values) / rest, np.sqrt(variances) / rest


def _reach(estimate: Estimate, sign: int) -> float:
    """How much better than its value the truth could be."""
    return estimate.high - estimate.value if sign > 0 else estimate.value - estimate.low
