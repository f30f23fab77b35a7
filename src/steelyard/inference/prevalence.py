"""Intervals for a population whose share of positives is given, and differs from the sample's."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.counts import CountFormula
from steelyard.formulas.registry import Metric
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.intervals.critical import student_or_nan, within
from steelyard.inference.intervals.proportions import Shares, wilson
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.ranks import Ranks

_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def depends_on_class_mix(metric: Metric) -> bool:
    """Whether the value moves when one class is made rarer, as precision does and recall does not.

    It is tried on a fixed imperfect model, since on the user's rows a perfect score would hide the answer.
    """
    even, uneven = map(metric.value, _two_class_mixes())
    return not math.isclose(even, uneven, rel_tol=1e-9)


@cache
def _two_class_mixes() -> tuple[SufficientStatistics, SufficientStatistics]:
    steps = np.arange(1, 201) / 201
    scores, truth = (
        np.concatenate([steps**2, steps**0.7]),
        np.repeat(np.arange(2, dtype=np.uint8), len(steps)),
    )
    model = ModelSummary("binary", [Ranks.of(truth, scores)])
    return model.statistics(0.5, True), model.reweighted(np.array([1.75, 0.25])).statistics(0.5, True)


def estimate_at_prevalence(
    metrics: Iterable[Metric],
    confusion: Confusion,
    prevalence: float,
    settings: Settings,
    designs: Mapping[str, Design],
) -> dict[str, Estimate]:
    """Metrics of counts, from the sample's own confusion matrix."""
    by_key = {metric.key: metric for metric in metrics}
    formulas = {key: partial(of_both_classes, metric.formula) for key, metric in by_key.items()}
    return {
        key: estimate if math.isnan(estimate.low) else within(estimate, by_key[key].low, by_key[key].high)
        for key, estimate in at_prevalence(formulas, confusion, prevalence, settings, designs).items()
    }


def of_both_classes(formula: CountFormula, cells: Counts) -> Floats:
    """A formula that reads every class's counts, applied to the positive class's four cells."""
    return formula(Counts.binary(*cells))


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
