"""What the errors cost at each threshold of a stored curve."""

import numpy as np

from steelyard.inference.margins import class_scales
from steelyard.results.result import Curve, ModelResult
from steelyard.rows.column import Floats
from steelyard.tasks.classification.sweep import Sweep


def is_priced(model: ModelResult) -> bool:
    return bool(model.threshold and model.threshold.goal and model.threshold.goal.aim == "cost")


def cost_curve(model: ModelResult, curve: Curve, prevalence: float | None) -> Floats:
    """The cost per row at each threshold. Where no goal gave costs, each mistake costs 1."""
    goal = model.threshold.goal if model.threshold and is_priced(model) else None
    sweep = Sweep.of(curve)
    alarms, misses = sweep.counts.fp, sweep.counts.fn
    if goal:
        each = curve.missed_cost
        alarms, misses = alarms * (goal.cost_fp or 1), np.array(each) if each else misses * goal.cost_fn
    costs: Floats = class_scales(sweep.weight_sums, prevalence) @ [alarms, misses] / sweep.weight_sums.sum()
    return costs
