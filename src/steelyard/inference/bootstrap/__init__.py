"""The bootstrap of a metric in the registry."""

import math

import numpy as np

from steelyard.formulas.registry import METRICS
from steelyard.inference.bootstrap.replicates import draw_replicates
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Estimate, Settings
from steelyard.inference.estimates import estimate_metrics
from steelyard.inference.influence import EVERY_ROW, Influences
from steelyard.inference.intervals.critical import within
from steelyard.inference.intervals.dirichlet import estimate_by_draws
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics

# Percentiles are too narrow where the variance comes from fewer rows or clusters than this.
_ENOUGH_TERMS = 100
# A class of n rows hides 1/n of its variance.
_ENOUGH_OF_A_CLASS = 20


def bootstrap_metric(
    rows: Rows, name: str, statistics: SufficientStatistics, key: str, settings: Settings
) -> Estimate:
    metric, model = METRICS[key], Influences(rows, name, statistics)
    value = metric.value(statistics)
    if not model.exists(key):
        return Estimate(value)
    designs = {} if rows.clusters is None else ClusterEffects(rows, name, statistics).on_metrics([key])

    def reported() -> Estimate:
        return estimate_metrics(statistics, [key], settings, designs)[key]

    if metric.reads == "counts":
        assert statistics.confusion is not None
        if np.count_nonzero(model.counts.actual) < 2:  # The cells of a class without rows cannot be drawn.
            return reported()
        drawn = estimate_by_draws(statistics.confusion, {key: value}, settings, designs.get(key, INDEPENDENT))
        return within(drawn[key], metric.low, metric.high)

    given = [column for column in vars(rows.models[name]).values() if column is not None]
    units = Units.of([rows.truth, given[0]], rows.weights, rows.clusters)
    values = draw_replicates(model, key, units, settings.replicates, settings.seed)
    values = values[np.isfinite(values)]
    tail = (1 - settings.level) / 2
    low, high = np.quantile(values, [tail, 1 - tail], method="weibull")
    method = "bootstrap"
    if math.isclose(low, high) or _percentiles_fail(model, key, units):
        cautious = reported()
        low, high, method = min(low, cautious.low), max(high, cautious.high), "bootstrap-widened"
    return within(Estimate(value, low, high, values.std(ddof=1), method), metric.low, metric.high)


def _percentiles_fail(model: Influences, key: str, units: Units) -> bool:
    if key == "ks":  # A maximum is biased upward at any size, and its replicates are more so.
        return True
    if METRICS[key].reads == "ranks":
        weight_sum, squared_weight_sum = model.statistics.rankings[0].whole
        if (weight_sum**2 < _ENOUGH_OF_A_CLASS * squared_weight_sum).any():
            return True
    return _effective_terms(model, key, units) < _ENOUGH_TERMS


def _effective_terms(model: Influences, key: str, units: Units) -> float:
    """How many rows or clusters, in effect, the variance comes from."""
    influence, weight_sum = model.on(key)(EVERY_ROW), model.rows.weights.weight_sum
    pulls = (
        np.bincount(units.codes, influence if weight_sum is None else influence * weight_sum) / units.repeats
    )
    if not (largest := np.abs(pulls).max()):
        return 0.0
    squares = (pulls / largest) ** 2
    return float((squares * units.repeats).sum() ** 2 / (squares**2 * units.repeats).sum())
