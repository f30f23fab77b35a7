"""The gate on a figure of each period, which must hold in all of them and so in the worst."""

from dataclasses import replace

from steelyard.results.requirements import Requirement
from steelyard.sections.periods.build import ModelByPeriod
from steelyard.sections.periods.outputs import PSI, Outputs
from steelyard.sections.section import Evaluation


def worst_period(
    requirement: Requirement, name: str, evaluation: Evaluation
) -> tuple[float, str, str] | None:
    """The worst one-sided bound, the column of dates and the period. None leaves it to all the rows."""
    timeline, settings = evaluation.summaries.timeline, evaluation.options.settings
    if timeline is None or requirement.metric != PSI:
        return None
    outputs = Outputs.of(evaluation, name, ModelByPeriod.of(evaluation, name, [evaluation.selection.primary]))
    if not (indices := outputs.later_psi(replace(settings, level=2 * settings.level - 1))):
        return None
    at_least = requirement.operator[0] == ">"
    bounds = {period: psi.low if at_least else psi.high for period, psi in indices.items()}
    worst = (min if at_least else max)(bounds, key=bounds.__getitem__)
    return bounds[worst], timeline.column, worst
