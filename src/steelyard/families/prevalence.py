"""Intervals for a population whose share of positives is given, and differs from the sample's."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from steelyard.formulas import counts
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.intervals.critical import student_or_nan
from steelyard.inference.intervals.proportions import Shares, wilson
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts

_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def at_prevalence(
    formulas: Mapping[str, Callable[[Counts], Floats]],
    confusion: Confusion,
    prevalence: float,
    settings: Settings,
    designs: Mapping[str, Design],
) -> dict[str, Estimate]:
    """Each formula's range over the pairs of recall and specificity that a score test of both would accept.

    For precision and NPV that is Koopman's interval for a ratio of proportions, which holds at empty cells.
    """
    if not confusion.counts.actual.all():
        return dict.fromkeys(formulas, Estimate())
    rates, sizes = Shares.of(confusion).read(counts.recall)
    by_class = [designs.get(key, INDEPENDENT) for key in ("specificity", "recall")]
    sizes = sizes / np.array([design.design_effect for design in by_class])
    reach = np.array([[student_or_nan(settings, design.degrees_of_freedom)] for design in by_class]) * _CIRCLE
    ends = wilson(rates[:, None], sizes[:, None], np.abs(reach) + 1e-9)
    # The first pair is the sample's own, and the next two step a little, for the standard error.
    steps = np.diag(1e-6 * np.sqrt(rates * (1 - rates) / sizes))
    tnr, tpr = np.column_stack([rates, rates[:, None] + steps, np.where(reach < 0, *ends)])
    negatives, positives = np.array([1 - prevalence, prevalence]) * confusion.weight_sum.sum()
    cells = Counts(positives * tpr, negatives * (1 - tnr), positives * (1 - tpr), negatives * tnr)
    return {key: _spanning(formula(cells)) for key, formula in formulas.items()}


def _spanning(values: Floats) -> Estimate:
    value = float(values[0])
    if math.isnan(value) or np.isnan(values[3:]).all():
        return Estimate(value)
    se = 1e6 * math.hypot(*(values[1:3] - value))
    return Estimate(value, float(np.fmin.reduce(values)), float(np.fmax.reduce(values)), se, "koopman")
