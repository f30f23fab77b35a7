"""The three changes that a report looks for over time: in performance, in the truth, and in the outputs.

Each is one test over all the periods and models, so a stable series raises it with a chance of at most
1 − level. A change must also be large enough to matter, since very many rows show the slightest one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from steelyard.families.metric import Metric
from steelyard.inference.change import Change, find_change
from steelyard.inference.estimate import Estimate, Settings
from steelyard.results.assessed import Details
from steelyard.results.result import Finding
from steelyard.sections.periods.build import ModelByPeriod
from steelyard.sections.periods.outputs import PSI, Outputs
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.groups import GroupTruth

DROP, PREVALENCE, POPULATION = "performance-drop", "prevalence-shift", "population-shift"

# The least changes that matter: of a metric and of a class's share, as parts of their earlier values, and of
# the mean truth, in standard deviations.
_LEAST_DROP, _LEAST_SHARE_SHIFT, _LEAST_MEAN_SHIFT = 0.01, 0.05, 0.05
# By convention, a PSI from 0.1 up is a shift. Its lower bound must reach half of that.
_SHIFTED_PSI = 0.1
_EXCESS_UNLABELLED = 0.2


def immature_periods(timeline: Timeline) -> list[str]:
    """The periods that lack far more truths than is usual. Those that came in first are seldom typical."""
    has_rows = timeline.labelled > 0
    gaps = (timeline.unlabelled - timeline.pending)[has_rows]
    shares = gaps / (gaps + timeline.labelled[has_rows])
    usual = np.quantile(shares, 0.25, method="lower")
    return list(np.array(timeline.periods.names)[has_rows][shares > usual + _EXCESS_UNLABELLED].tolist())


def performance_drop(
    name: str, model: ModelByPeriod, metric: Metric, periods: list[str], risk: float
) -> Finding | None:
    estimates = [model.metrics[period][metric.key] for period in periods]
    worse = -1 if metric.higher_is_better else 1
    change = _tested(estimates, [model.truth[period] for period in periods], worse)
    if (
        change is None
        or change.p >= risk
        or worse * (change.after - change.before) <= _LEAST_DROP * abs(change.before)
    ):
        return None
    return Finding(code=DROP, model=name, details={"metric": metric.key} | _details(change, periods))


def prevalence_shift(truths: Mapping[str, GroupTruth], periods: list[str], risk: float) -> Finding | None:
    """A shift in the mean truth, or in the share of the label that moved most."""
    series = [truths[period] for period in periods]
    if means := [each.mean for each in series if each.mean is not None]:
        change, least = _tested(means, series), _LEAST_MEAN_SHIFT * series[0].spread
        if change is None or change.p >= risk or abs(change.after - change.before) <= least:
            return None
        return Finding(code=PREVALENCE, details=_details(change, periods))
    labels = [label for label in series[0].shares if label != series[0].implied]
    shifts = {
        label: change
        for label in labels
        if (change := _tested([each.shares[label] for each in series], series))
        and change.p * len(labels) < risk
        and abs(change.after - change.before) > _LEAST_SHARE_SHIFT * min(change.before, 1 - change.before)
    }
    if not shifts:
        return None
    label = max(shifts, key=lambda label: abs(shifts[label].after - shifts[label].before))
    return Finding(code=PREVALENCE, details={"label": label} | _details(shifts[label], periods))


def population_shift(name: str, outputs: Outputs, settings: Settings, risk: float) -> Finding | None:
    """The run of shifted periods that holds the highest sure PSI."""
    tests = max(len(outputs.bands) - len(outputs.first), 1)
    indices = outputs.later_psi(replace(settings, level=1 - min(2 * risk / tests, 0.5)))
    # Empty bands inflate the index of a few rows, bound and all, so a test of the shares must agree.
    sure = [
        period
        for period, psi in indices.items()
        if psi.value > _SHIFTED_PSI
        and psi.low > _SHIFTED_PSI / 2
        and outputs.p_of_shift(period) < risk / tests
    ]
    if not sure:
        return None
    worst = max(sure, key=lambda period: indices[period].low)
    # Only a period that is surely stable ends a run, and one that is high by chance cannot begin it.
    runs = (list(run) for _, run in groupby(indices, lambda period: indices[period].high > _SHIFTED_PSI))
    high = [
        period for period in next(run for run in runs if worst in run) if indices[period].value > _SHIFTED_PSI
    ]
    since = next(period for period in high if indices[period].low > 0 and outputs.p_of_shift(period) < risk)
    details: Details = {"since": since, PSI: indices[worst].value, "worst": worst}
    if high[-1] != list(indices)[-1]:
        details["until"] = high[-1]
    return Finding(code=POPULATION, model=name, details=details)


def _tested(estimates: Sequence[Estimate], truths: Sequence[GroupTruth], direction: int = 0) -> Change | None:
    values, errors = np.array([(each.value, each.se) for each in estimates]).T
    return find_change(values, errors, np.array([each.size for each in truths]), direction)


def _details(change: Change, periods: list[str]) -> Details:
    return {"since": periods[change.since], "before": change.before, "after": change.after}
