"""The gaps of every model in every column, and which of them are more than chance."""

import numpy as np

from steelyard.families.catalogue import GAP, RATIO
from steelyard.inference.estimate import Estimate, split_estimate
from steelyard.inference.intervals.between_groups import WILSON
from steelyard.inference.intervals.critical import student
from steelyard.results.result import Detail, Fairness, Finding
from steelyard.rows.column import Array, Floats
from steelyard.rows.fairness import groups_key
from steelyard.sections.fairness.gaps import ByGroup, GroupGaps, compared_metrics
from steelyard.sections.section import Evaluation


def judge_groups(evaluation: Evaluation) -> tuple[dict[str, Fairness], list[Finding]]:
    """The report's level is shared among all its gaps (Bonferroni), so that false findings do not add up."""
    summaries = evaluation.summaries
    pairs = sum(len(summaries.slices[groups_key(title)]) - 1 for title in summaries.fairness)
    tests = pairs * sum(len(compared_metrics(evaluation, name).metrics) for name in evaluation.models)
    columns: dict[str, Fairness] = {}
    findings = []
    for name in evaluation.models:
        for groups in GroupGaps.of_each_column(evaluation, name):
            column = columns.setdefault(groups.title, Fairness(reference=groups.reference, rows=groups.rows))
            values = groups.values()
            gaps = groups.gaps(values)
            column.values[name], column.models[name] = _by_name(groups, values), _by_name(groups, gaps)
            del column.models[name][groups.reference]
            column.clear[name] = _clear_gaps(groups, values, gaps, tests)
            if column.clear[name]:
                findings.append(_finding(name, groups.title, column))
    return columns, findings


def _by_name(groups: GroupGaps, estimates: ByGroup) -> dict[str, dict[str, Estimate]]:
    split = {key: split_estimate(each, (len(groups.rows),)) for key, each in estimates.items()}
    return {group: {key: each[at] for key, each in split.items()} for at, group in enumerate(groups.rows)}


@np.errstate(all="ignore")
def _in_margins(gap: Estimate) -> Floats:
    """How far each gap lies from zero, in lengths of its interval's margin on that side."""
    margins = np.where(gap.value > 0, gap.value - gap.low, gap.high - gap.value)
    distances: Floats = np.nan_to_num(np.abs(gap.value) / margins)
    return distances


@np.errstate(all="ignore")
def _beyond_pooled_spread(groups: GroupGaps, own: Estimate, level: float) -> Array:
    """Whether each gap would also be real if the group's rows had the same spread as the reference's.

    A small group that has missed a long tail looks both better and more certain than it is. Shares are
    exempt, since their spread follows from their value.
    """
    rows, at = np.array(list(groups.rows.values()), float), list(groups.rows).index(groups.reference)
    value, spread = np.asarray(own.value), rows * own.se
    pooled = np.hypot(spread, spread[at]) / np.sqrt(rows * rows[at])
    beyond: Array = ~(abs(value - value[at]) <= student(level) * pooled) | (own.method == WILSON)
    return beyond


def _clear_gaps(groups: GroupGaps, values: ByGroup, gaps: ByGroup, tests: int) -> dict[str, list[str]]:
    """The keys of the gaps that are more than chance, by group, from the most certain group down."""
    whole = groups.groups.whole
    level = whole.settings.level
    strict = 1 - (1 - level) / tests
    keys = [key + GAP for key in whole.metrics]
    distances = np.array([_in_margins(gaps[key]) for key in keys])
    # An interval from draws cannot reach past the last draw, so the margins are also stretched to that level.
    clear = distances > student(strict) / student(level)
    clear &= np.array([_beyond_pooled_spread(groups, values[key], strict) for key in whole.metrics])
    if not clear.any():
        return {}
    exact = groups.exact_gaps(strict)
    clear &= np.array([_in_margins(exact[key]) for key in keys]) > 1
    names, certainty = list(groups.rows), (distances * clear).max(axis=0)
    return {
        names[at]: [key for key, is_clear in zip(keys, clear[:, at], strict=True) if is_clear]
        for at in np.argsort(-certainty, kind="stable")
        if certainty[at]
    }


def _finding(name: str, title: str, column: Fairness) -> Finding:
    """One finding for all of a model's clear gaps in a column. Its figures are those of the first."""
    group, keys = next(iter(column.clear[name].items()))
    gaps, metric = column.models[name][group], keys[0].removesuffix(GAP)
    details: dict[str, Detail] = {
        "column": title,
        "reference": column.reference,
        "group": group,
        "groups": [*column.clear[name]],
        "metric": metric,
        "gap": gaps[keys[0]].value,
    }
    if np.isfinite(times := gaps.get(metric + RATIO, Estimate()).value):
        details["ratio"] = times
    return Finding(code="group-gap", model=name, details=details)
