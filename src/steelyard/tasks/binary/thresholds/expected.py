"""What a chosen threshold should do on new rows."""

from functools import partial

import numpy as np

from steelyard.families.metric import estimate_metrics
from steelyard.families.prevalence import at_prevalence
from steelyard.formulas import counts
from steelyard.formulas.counts import CountFormula
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.goal import Goal
from steelyard.inference.margins import class_weights
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged
from steelyard.tasks.binary.metrics import F1_SCORE, METRICS, RECALL

KEYS = ["recall", "precision", "f1", "fpr"]


def confusion_of(whole: Flagged, flagged: Flagged) -> Confusion:
    """Build the confusion matrix from each class's totals and flagged sums, ignoring rounding errors."""
    weight_sum, squared_weight_sum = (
        np.column_stack([np.where(every - part[:2] > 1e-12 * every, every - part[:2], 0), part[:2]]).ravel()
        for every, part in zip(whole, flagged, strict=True)
    )
    return Confusion.of_table(weight_sum, 2, squared_weight_sum)


def corrected(flagged: Floats, every: Floats, excess: Floats) -> Floats:
    """Subtract the `excess` from the flagged weights, and move the squared weights in proportion."""
    weight_sum = (flagged[0] - excess[0]).clip(0, every[0])
    source = np.where(weight_sum < flagged[0], flagged, every - flagged)
    weights = np.divide(source[1], source[0], out=np.zeros(len(weight_sum)), where=source[0] > 0)
    return np.array([weight_sum, (flagged[1] + (weight_sum - flagged[0]) * weights).clip(0, every[1])])


def with_next_row(goal: Goal, whole: Flagged, flagged: Floats, every: Floats) -> Floats:
    """Correct the flagged sums for a threshold that is an order statistic.

    A threshold at the kth highest of n scores flags k/(n + 1) of new ones on average. A threshold just above
    the next score flags up to (k + 1)/(n + 1).
    """
    code = int(goal.min_recall is not None)
    weight = class_weights(whole)[code]
    amounts, own = flagged.copy(), [code, code + 2]  # The class's costs move with its rows.
    kept = every[0, code] / (every[0, code] + weight)
    amounts[:, own] = kept * amounts[:, own] + (0 if code else (1 - kept) * every[:, own])
    return amounts


def estimates_of(
    goal: Goal, confusion: Confusion, prevalence: float | None, settings: Settings, designs: dict[str, Design]
) -> dict[str, Estimate]:
    """Estimate recall, precision, F1 and the false positive rate, and the goal's own metric of counts."""
    metrics = [METRICS.listed[key] for key in KEYS]
    estimates = estimate_metrics(metrics, _statistics(confusion), settings, designs)
    if goal.maximize == "youden":  # Any prevalence gives the same index.
        estimates |= at_prevalence({"youden": counts.youden}, confusion, 0.5, settings, designs)
    if prevalence is not None:
        formulas: dict[str, CountFormula] = {"precision": counts.precision, "f1": counts.f_score}
        if goal.maximize == "fbeta":
            formulas["fbeta"] = partial(counts.f_score, beta=goal.beta)
        if goal.budget is not None:
            formulas["flagged_share"] = counts.selection_rate
        return estimates | at_prevalence(formulas, confusion, prevalence, settings, designs)
    if goal.maximize == "fbeta":
        estimates["fbeta"] = _f_beta(confusion, goal.beta, settings, designs)
    if goal.budget is not None:
        estimates["flagged_share"] = _share_flagged(confusion, settings, designs)
    return estimates


def _f_beta(confusion: Confusion, beta: float, settings: Settings, designs: dict[str, Design]) -> Estimate:
    """Estimate F-beta as the F1 of the same rows with misses and false alarms reweighted."""
    miss = 2 * beta**2 / (1 + beta**2)
    tilt = np.array([[1, 2 / (1 + beta**2)], [miss, 1]])[confusion.truth, confusion.predicted]
    return estimate_metrics([F1_SCORE], _statistics(confusion.scaled(tilt)), settings, designs)["f1"]


def _share_flagged(confusion: Confusion, settings: Settings, designs: dict[str, Design]) -> Estimate:
    """Estimate the share of rows flagged, as the recall that the flags would have if all were positive."""
    everyone = np.ones_like(confusion.truth)
    merged = Confusion.of_cells(
        everyone, confusion.predicted, 2, confusion.weight_sum, confusion.squared_weight_sum
    )
    widest = max(designs.values(), default=INDEPENDENT)
    return estimate_metrics([RECALL], _statistics(merged), settings, {"recall": widest})["recall"]


def _statistics(confusion: Confusion) -> SufficientStatistics:
    return SufficientStatistics("binary", confusion, has_positive_class=True)
