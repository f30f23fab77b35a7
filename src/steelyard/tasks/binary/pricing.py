"""What costs add to a model's result: its cost and its saving, per row and in all."""

from dataclasses import replace

from steelyard.inference.goal import Costs
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import ModelResult
from steelyard.tasks.binary.costs import cell_costs
from steelyard.tasks.binary.saving import (
    priced_metrics,
)


def with_costs(model: ModelResult, estimator: MetricEstimator, costs: Costs) -> ModelResult:
    """Add the diagnostics `cost` and `saving`, and what the two policies that need no model would cost."""
    cells = cell_costs(costs, estimator.sample.statistics).restated(estimator.prevalence)
    figures = {
        metric.key: metric.of_cells(cells, estimator.settings, estimator.design(metric.key))
        for metric in priced_metrics(costs)
    }
    return replace(model, metrics=model.metrics | figures, diagnostics=figures | model.diagnostics)
