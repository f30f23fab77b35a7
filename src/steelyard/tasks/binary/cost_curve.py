"""What the errors cost at each threshold of a stored curve."""

import numpy as np

from steelyard.inference.goal import Costs, costs_of
from steelyard.inference.margins import class_scales
from steelyard.results.result import Curve, ModelResult
from steelyard.rows.column import Floats
from steelyard.tasks.classification.sweep import Sweep


def _costs(model: ModelResult) -> Costs | None:
    """A report of 0.1.0 has its costs in the goal alone."""
    if model.costs is not None:
        return Costs(model.costs.cost_fp, model.costs.cost_fn)
    return costs_of(model.threshold and model.threshold.goal)


def is_priced(model: ModelResult) -> bool:
    return _costs(model) is not None


def cost_curve(model: ModelResult, curve: Curve, prevalence: float | None) -> Floats:
    """The cost per row at each threshold. Where no costs were given, each mistake costs 1."""
    sweep, (of_alarm, of_miss) = Sweep.of(curve), (_costs(model) or Costs(1, 1)).factors
    alarms = np.array(curve.alarm_cost) if curve.alarm_cost else sweep.counts.fp * of_alarm
    misses = np.array(curve.missed_cost) if curve.missed_cost else sweep.counts.fn * of_miss
    costs: Floats = class_scales(sweep.weight_sums, prevalence) @ [alarms, misses] / sweep.weight_sums.sum()
    return costs
