"""The rules with a fixed target, judged on one-sided bounds: on all the rows, or in every slice."""

import math
import operator
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from steelyard.errors import InputError, listing
from steelyard.families.catalogue import GAP
from steelyard.families.metric import Definition, GateQuestion
from steelyard.inference import corrections
from steelyard.inference.answers import Doubt
from steelyard.inference.estimate import Estimate
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import DROPPED
from steelyard.results.requirements import Requirement
from steelyard.results.result import Check, Result
from steelyard.rows.crossing import SIGN
from steelyard.sections.dropped.section import MOST_DROPPED, dropped_share
from steelyard.sections.fairness.bounds import worst_group
from steelyard.sections.gate.outlook import with_outlook
from steelyard.sections.gate.risk import gate_risk
from steelyard.sections.gate.tuning import is_optimistic, is_tuned, optimism, without_optimism
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.periods.bounds import worst_period
from steelyard.sections.section import Evaluation
from steelyard.sections.weak_spots.section import WEAK_SPOTS, count_weak_spots
from steelyard.tasks.registry import TASKS, view_of

HOLDS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


class ModelGate:
    """Judges the model `name` by the rules that do not name the champion."""

    def __init__(self, name: str, result: Result, evaluation: Evaluation) -> None:
        self.name, self.result, self.evaluation = name, result, evaluation
        self.model, self.estimator = evaluation.models[name].result, evaluation.models[name].estimator

    def checks(self) -> Iterator[Check]:
        rules = list(self.evaluation.options.requirements)
        dropped = dropped_share(self.evaluation.summaries, self.evaluation.sample).share
        if rules and dropped > MOST_DROPPED and all(rule.metric != DROPPED for rule in rules):
            rules.append(Requirement(DROPPED, "<=", MOST_DROPPED))
        for rule in rules:
            if rule.versus is None:
                yield from self._in_each(rule) if rule.each else [self._on_all_rows(rule, dropped)]

    def _on_all_rows(self, rule: Requirement, dropped: float) -> Check:
        key, options, result = rule.metric, self.evaluation.options, self.result
        if options.is_between_groups(key):
            bound, doubt, column, group = worst_group(rule, self.name, self.evaluation, gate_risk)
            value = result.fairness[column].models[self.name][group].get(key, Estimate()).value
            value = abs(value) if key.endswith(GAP) else value
            return self._judged(rule, value, bound, doubt, self.estimator, result.rows, column, group)
        if worst := worst_period(rule, self.name, self.evaluation):
            bound, column, group = worst
            value = result.periods[group].models[self.name].estimate(key).value
            return self._judged(rule, value, bound, None, self.estimator, None, column, group)
        if key == DROPPED:
            return self._judged(rule, dropped, dropped, None, self.estimator, None)
        if key == WEAK_SPOTS and key not in options.own:
            if (count := count_weak_spots(result, self.name)) is None:
                raise InputError(
                    "`require=` counts the weak spots, so it needs columns to search in `explore=`."
                )
            return self._judged(rule, float(count), float(count), None, self.estimator, None)
        estimates = self._one_sided
        if key not in estimates:
            raise _cannot_judge(key, [*estimates, DROPPED], is_tuned(self.model))
        # At a tuned threshold, the estimate already allows for the tuning.
        as_it_is = is_optimistic(self.model, self._figure(key))
        bound, doubt = _bound(rule, estimates[key], self.estimator, as_it_is)
        return self._judged(rule, estimates[key].value, bound, doubt, self.estimator, result.rows)

    def _in_each(self, rule: Requirement) -> Iterator[Check]:
        """Every slice must pass, so their number needs no correction."""
        key, column = rule.metric, slice_column(rule, self.evaluation)
        groups = GroupEstimator(self.estimator, self.evaluation.summaries.by[column], self.name)
        groups, _ = groups.with_diagnostics(self.evaluation.task.metrics.of_groups)
        known = [
            each for each, metric in groups.whole.metrics.items() if without_optimism(self.model, metric)
        ]
        if key not in known:
            raise _cannot_judge(key, known, is_tuned(self.model))
        metric = groups.whole.metrics[key]
        gain = optimism(self.model, metric)
        for group in groups.groups:
            member = groups.member(group)
            estimate = member.estimates([key], 1 - 2 * gate_risk(member))[key]
            # A metric's own bound reads the rows as they came, and a slice's restated mix is not theirs.
            bound, doubt = _bound(rule, estimate, member, as_it_is=member.behind(key) is not member.sample)
            value, rows = estimate.value - gain, groups.rows(group)
            yield self._judged(rule, value, bound - gain, doubt, member, rows, column, group)

    def _figure(self, key: str) -> Definition:
        return self.estimator.metrics.get(key) or view_of(self.result).definition(key)

    @cached_property
    def _one_sided(self) -> dict[str, Estimate]:
        """Each figure that can be judged, with an interval whose ends are the one-sided bounds."""
        options, threshold = self.evaluation.options, self.model.threshold
        # A guarantee's threshold would move with the level.
        cut = options.cut_for(self.name) if is_tuned(self.model) or threshold is None else threshold.value
        settings = replace(options.settings, level=1 - 2 * gate_risk(self.estimator))
        options, summaries = replace(options, settings=settings, threshold=cut), self.evaluation.summaries
        model = TASKS[summaries.task].assess(self.name, summaries, options, self.evaluation.rows).result
        found = {key: without_optimism(model, self._figure(key)) for key in model.metrics | model.diagnostics}
        return {key: estimate for key, estimate in found.items() if estimate is not None}

    def _judged(
        self, rule: Requirement, value: float, bound: float, doubt: Doubt | None, estimator: MetricEstimator,
        rows: int | None, column: str | None = None, group: str | None = None,
    ) -> Check:  # fmt: skip
        check = Check(
            model=self.name, metric=rule.metric, operator=rule.operator, target=rule.target, value=value,
            bound=bound, passed=bool(HOLDS[rule.operator](bound, rule.target)), doubt=doubt,
            column=column, group=group, each=rule.each is not None,
        )  # fmt: skip
        rows = scalable_rows(self.result, estimator, rows)
        return with_outlook(check, rows, gate_risk(estimator), 1 - estimator.settings.level)


def _cannot_judge(key: str, choices: list[str], tuned: bool) -> InputError:
    if tuned:
        return InputError(
            "`require=` cannot judge {key!r}. A tuned threshold flatters it, or it does not apply here. "
            "Choose from {choices}.",
            key=key,
            choices=listing(choices, 40),
        )
    return InputError(
        "`require=` cannot judge {key!r}. It does not apply here. Choose from {choices}.",
        key=key,
        choices=listing(choices, 40),
    )


def slice_column(rule: Requirement, evaluation: Evaluation) -> str:
    """The title of the column after `in each`, which may be in quotes or have spaces around a `*`."""
    typed, titles = str(rule.each), list(evaluation.summaries.by)
    tidied = SIGN.join(part.strip() for part in typed.strip("'\"`“”").split(SIGN))
    if title := next((each for each in (typed, tidied) if each in titles), None):
        return title
    if not titles:
        raise InputError("`require=` judges each {column!r}. Give that column in `by=` too.", column=typed)
    raise InputError(
        "`require=` judges each {column!r}, but the columns of `by=` are {columns}.",
        column=typed,
        columns=listing(titles),
    )


def independent_rows(estimator: MetricEstimator, key: str) -> float:
    """What the rows are worth to one metric, after weights and clusters."""
    sample = estimator.sample
    return float(round(sample.statistics.effective_rows / sample.design(key).design_effect, 6))


def scalable_rows(result: Result, estimator: MetricEstimator, rows: int | None) -> int | None:
    """The rows, or None where bins, time, folds or runs add a margin that more rows would not shrink."""
    in_time_blocks = result.time is not None and result.time.blocks is not None
    return None if estimator.extremes or in_time_blocks or result.is_refitted else rows


def _bound(
    rule: Requirement, estimate: Estimate, estimator: MetricEstimator, as_it_is: bool
) -> tuple[float, Doubt | None]:
    """The one-sided bound, and the reason if it was weakened. With `as_it_is`, it is the estimate's end."""
    key, at_least, sample = rule.metric, rule.operator[0] == ">", estimator.sample
    metric = estimator.metrics.get(key)
    question = GateQuestion(
        at_least, sample.statistics, estimator.settings, sample.design(key), estimator.prevalence
    )
    if not math.isfinite(estimate.value):
        return math.nan, "undefined"
    bound = estimate.low if at_least else estimate.high
    if metric is not None and not as_it_is:
        bound = metric.bound(estimate, question)
    fewest = corrections.GATE_FEWEST_ROWS if metric is None else metric.fewest_rows(estimator.settings.level)
    if independent_rows(estimator, key) < fewest:
        return math.nan, "few-rows"
    if math.isnan(bound):
        return bound, "undefined"
    return (bound, None) if metric is None else metric.supported(bound, question)
