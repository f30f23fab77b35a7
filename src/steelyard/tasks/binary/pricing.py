"""What costs add to a model's result: its cost and its saving, per row and in all."""

import math
from dataclasses import replace

from steelyard.inference.estimate import Estimate
from steelyard.inference.goal import Costs
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import ModelResult, Pricing, Result, have_same_costs
from steelyard.rows.inputs import own_name
from steelyard.tasks.binary.costs import CellCosts, cell_costs
from steelyard.tasks.binary.saving import (
    COST,
    FLAGGING_ALL,
    FLAGGING_NONE,
    SAVING,
    TunedStatistics,
    priced_metrics,
)
from steelyard.tasks.binary.thresholds.choose import tuning_noise


def with_costs(model: ModelResult, estimator: MetricEstimator, costs: Costs) -> ModelResult:
    """Add the diagnostics `cost` and `saving`, and what the two policies that need no model would cost."""
    cells = cell_costs(costs, estimator.sample.statistics).restated(estimator.prevalence)
    figures = {
        metric.key: metric.of_cells(cells, estimator.settings, estimator.design(metric.key))
        for metric in priced_metrics(costs)
    }
    stored = vars(costs) | {option: own_name(column, option) for option, column in costs.columns.items()}
    pricing = Pricing(
        cost_fp=stored["cost_fp"],
        cost_fn=stored["cost_fn"],
        flagging_none=cells.mean(FLAGGING_NONE),
        flagging_all=cells.mean(FLAGGING_ALL),
        column_means=_column_means(costs, cells),
    )
    return replace(
        model, metrics=model.metrics | figures, diagnostics=figures | model.diagnostics, costs=pricing
    )


def _column_means(costs: Costs, cells: CellCosts) -> dict[str, Estimate]:
    """Each column's mean over the class that it prices. A saved champion's must be about the same."""
    # The classes' shares are held fixed, since they are no part of a mean within one class.
    within_classes, means = cells._replace(is_restated=True), {}
    for option, of_class in (("cost_fp", FLAGGING_ALL), ("cost_fn", FLAGGING_NONE)):
        share = float((of_class * cells.weight_sum).sum() / cells.weight_sum.sum())
        if option in costs.columns and share > 0:
            se = math.sqrt(within_classes.variance(of_class))
            means[option] = Estimate(cells.mean(of_class) / share, se=se / share)
    return means


def allowing_for_tuning(estimator: MetricEstimator, model: ModelResult) -> MetricEstimator:
    """The estimator whose paired tests of the saving leave out what tuning the threshold gained."""
    expected = model.on_new_rows(SAVING)
    if expected.method != "cross-fitted":
        return estimator
    optimism, factor = (
        model.estimate(SAVING).value - expected.value,
        tuning_noise(estimator.statistics.by_class),
    )
    return replace(estimator, statistics=TunedStatistics.beside(estimator.statistics, optimism, factor))


def with_totals(result: Result) -> Result:
    """Add each model's totals on all the rows. Where all have the same costs, the saving ranks them."""

    def added(model: ModelResult) -> ModelResult:
        if model.costs is None:
            return model
        cost, saving = (in_all(model.estimate(key), result.rows) for key in (COST, SAVING))
        return replace(model, costs=replace(model.costs, total_cost=cost, total_saving=saving))

    return replace(
        result,
        models={name: added(model) for name, model in result.models.items()},
        decisive=SAVING if have_same_costs(result.models.values()) else None,
    )


def in_all(per_row: Estimate, rows: int) -> Estimate:
    """A figure per row, as the total over this many rows."""
    value, low, high, se = (rows * each for each in (per_row.value, per_row.low, per_row.high, per_row.se))
    return Estimate(value, low, high, se, per_row.method)
