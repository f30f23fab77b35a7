"""Every metric of one model with its interval: which family of `intervals` serves which."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.counts import Proportion
from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.intervals import auc, ranking, regression
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.dirichlet import estimate_by_draws
from steelyard.inference.intervals.mean_auc import estimate_mean_auc
from steelyard.inference.intervals.means import Mean, estimate_loss
from steelyard.inference.intervals.proportions import POSITIVE_JACCARD, Shares, f1_bounds, share_bounds
from steelyard.rows.column import Floats
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments

_OF_ERRORS = {
    "mse": regression.estimate_mse,
    "rmse": regression.estimate_rmse,
    "mae": regression.estimate_mae,
    "mape": regression.estimate_mape,
    "r2": regression.estimate_r2,
}


def estimate_metrics(
    statistics: SufficientStatistics,
    keys: Iterable[str],
    settings: Settings,
    designs: Mapping[str, Design] = MappingProxyType({}),
) -> dict[str, Estimate]:
    """The metrics in the order of `keys`, each of which must apply. `designs` allows for clusters."""
    values = {key: METRICS[key].value(statistics) for key in keys}
    # No sample bounds the largest error that is yet to come.
    bounded = {key: value for key, value in values.items() if math.isfinite(value) and key != "max_error"}
    estimates = {} if settings.interval == "none" else _intervals(statistics, bounded, settings, designs)
    return {
        key: within(estimates[key], METRICS[key].low, METRICS[key].high)
        if key in estimates
        else Estimate(value)
        for key, value in values.items()
    }


def _intervals(
    statistics: SufficientStatistics,
    values: Mapping[str, float],
    settings: Settings,
    designs: Mapping[str, Design],
) -> dict[str, Estimate]:
    of_counts = {key: value for key, value in values.items() if METRICS[key].reads == "counts"}
    estimates = {
        key: _of_rows(statistics, key, value, settings, designs.get(key, INDEPENDENT))
        for key, value in values.items()
        if key not in of_counts
    }
    if of_counts and statistics.confusion is not None:
        estimates |= _of_counts(statistics.confusion, of_counts, settings, designs)
    return estimates


def _of_counts(
    confusion: Confusion, values: Mapping[str, float], settings: Settings, designs: Mapping[str, Design]
) -> dict[str, Estimate]:
    # These metrics pool the classes, so the extra rows must not grow with them.
    shares = Shares.of(confusion, extra_rows=min(2 / confusion.classes, 1))
    estimates = {}
    drawn: dict[Design, dict[str, float]] = defaultdict(dict)
    for key, value in values.items():
        design = designs.get(key, INDEPENDENT)
        formula = POSITIVE_JACCARD if key == "f1" else METRICS[key].formula
        if not isinstance(formula, Proportion):
            drawn[design][key] = value
            continue
        bounds, method = (f1_bounds, "wilson-f1") if key == "f1" else (share_bounds, "wilson")
        share, size = shares.read(formula)
        low, high, se = bounds(float(share), float(size), critical(settings.level, design))
        estimates[key] = Estimate(value, low, high, se * math.sqrt(design.design_effect), method)
    for design, alike in drawn.items():
        estimates |= estimate_by_draws(confusion, alike, settings, design)
    return estimates


def _of_rows(
    statistics: SufficientStatistics, key: str, value: float, settings: Settings, design: Design
) -> Estimate:
    level = settings.level
    if (errors := statistics.errors) is not None and statistics.error_sizes is not None:
        if key == "median_absolute_error":
            return regression.estimate_median(value, statistics.error_sizes, errors, level, design)
        return _OF_ERRORS[key](errors, level, design)
    assert statistics.ranks is not None
    if (losses := statistics.probabilities) is not None and key == "log_loss":
        blunder = _blunder(statistics.by_class.weight_sum, losses.log_loss)
        return estimate_loss(Mean.of(losses.log_loss), level, design, blunder)
    if losses is not None and key == "brier":
        worst = 2.0 if len(statistics.rankings) > 2 else 1.0
        return within(estimate_loss(Mean.of(losses.brier), level, design, worst, bounded=True), 0.0, worst)
    if isinstance(statistics.ranks, ClassPairs):
        return estimate_mean_auc(value, statistics.ranks, key == "roc_auc_ovr", level, design)
    if key == "roc_auc":
        return auc.estimate_auc(value, statistics.ranks, settings, design)
    family = {"average_precision": ranking.estimate_average_precision, "ks": ranking.estimate_ks}[key]
    return family(value, statistics.ranks, level, design)


def _blunder(class_weights: Floats, losses: Moments) -> float:
    """The log loss of a confident mistake: one chance in 20 for two even classes, and less for a rare one."""
    return math.log(5) + 2 * math.log(losses.weight_sum / class_weights[class_weights > 0].min())


def estimate_classes(
    confusion: Confusion, settings: Settings, designs: Mapping[str, Sequence[Design]] = MappingProxyType({})
) -> dict[str, list[Estimate]]:
    """Under "precision", "recall" and "f1", an estimate for each class code. `designs` has the same shape."""
    shares, estimates = Shares.of(confusion), {}
    for key, formula, proportion, bounds, method in (
        ("precision", counts.precision, counts.precision, share_bounds, "wilson"),
        ("recall", counts.recall, counts.recall, share_bounds, "wilson"),
        ("f1", counts.f_score, counts.jaccard, f1_bounds, "wilson-f1"),
    ):
        values = formula(confusion.counts)
        if settings.interval == "none":
            estimates[key] = [Estimate(value) for value in values.tolist()]
            continue
        chosen = designs.get(key, [INDEPENDENT])
        share, size = shares.read(proportion)
        z = np.array([critical(settings.level, design) for design in chosen])
        low, high, se = bounds(share, np.where(size > 0, size, np.nan), z)
        se *= np.sqrt([design.design_effect for design in chosen])
        estimates[key] = [
            Estimate() if math.isnan(numbers[0]) else within(Estimate(*numbers, method), 0.0, 1.0)
            for numbers in zip(values.tolist(), low.tolist(), high.tolist(), se.tolist(), strict=True)
        ]
    return estimates
