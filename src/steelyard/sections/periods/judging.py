"""From an evaluation with `time=` to its periods and their findings."""

import math
from dataclasses import replace

from steelyard.inference.estimate import Estimate
from steelyard.results.result import Finding, ModelResult, Period, Result, Time
from steelyard.sections.periods import changes
from steelyard.sections.periods.build import ModelByPeriod
from steelyard.sections.periods.outputs import FLAGGED, PSI, Outputs
from steelyard.sections.section import Evaluation
from steelyard.summaries.timeline import Timeline


def with_periods(result: Result, evaluation: Evaluation, timeline: Timeline) -> Result:
    key, fallback = _tested_keys(evaluation)
    models = {
        name: ModelByPeriod.of(evaluation, name, list(dict.fromkeys([*shown, key, fallback])))
        for name, shown in evaluation.selection.shown.items()
    }
    outputs = {name: Outputs.of(evaluation, name, model) for name, model in models.items()}
    blocks = timeline.blocks_of_periods() if evaluation.rows is None else evaluation.rows.time_blocks
    count = None if blocks is None else int(blocks.max()) + 1
    if (again := evaluation.sample.blocks) and again.source.clusters:
        count = again.source.time_blocks
    time = Time(
        column=timeline.column,
        period=timeline.periods.unit,
        reference=max((each.first for each in outputs.values()), key=len),
        untested=changes.immature_periods(timeline),
        pending=int(timeline.pending.sum()),
        blocks=count,
    )
    result = replace(result, time=time, periods=_periods(evaluation, timeline, models, outputs))
    if evaluation.options.settings.interval == "none":
        return result
    time, found = _changes(time, evaluation, models, outputs)
    # A shift with its date says all that the one of the pooled scores does.
    told = {(finding.code, finding.model) for finding in found}
    others = [finding for finding in result.findings if (finding.code, finding.model) not in told]
    return replace(result, time=time, findings=found + others)


def _tested_keys(evaluation: Evaluation) -> tuple[str, str]:
    """The metric to test for a drop, and the one to test in its place if the class mix has shifted."""
    key, every = evaluation.selection.for_slices, list(evaluation.estimators.values())
    common = [
        one
        for one in (key, *evaluation.task.metrics.primary.values())
        if all(one in e.metrics for e in every)
    ]
    return key, next((one for one in common if not every[0].metrics[one].depends_on_class_mix), key)


def _periods(
    evaluation: Evaluation, timeline: Timeline, models: dict[str, ModelByPeriod], outputs: dict[str, Outputs]
) -> dict[str, Period]:
    truths, settings = next(iter(models.values())).truth, evaluation.options.settings
    figures = {name: {PSI: own.psi(settings), FLAGGED: own.flagged} for name, own in outputs.items()}

    def of_model(name: str, period: str) -> ModelResult:
        estimates = models[name].metrics.get(period, {})
        return ModelResult(
            metrics={key: estimates.get(key, Estimate()) for key in evaluation.selection.shown[name]},
            diagnostics={key: each[period] for key, each in figures[name].items() if each}
            | {key: estimates.get(key, Estimate()) for key in models[name].diagnostics},
        )

    periods = {}
    for at, period in enumerate(timeline.periods.names):
        truth = truths.get(period)
        periods[period] = Period(
            rows=int(timeline.labelled[at]),
            unlabelled=int(timeline.unlabelled[at]),
            shares={str(label): share for label, share in truth.shares.items()} if truth else {},
            mean_truth=truth.mean if truth else None,
            models={name: of_model(name, period) for name in models},
        )
    return periods


def _changes(
    time: Time, evaluation: Evaluation, models: dict[str, ModelByPeriod], outputs: dict[str, Outputs]
) -> tuple[Time, list[Finding]]:
    """The findings, and `time` with a record of what could be tested."""
    settings, truths = evaluation.options.settings, next(iter(models.values())).truth
    risk = 1 - settings.level
    found = [
        changes.population_shift(name, own, settings, risk / len(models)) for name, own in outputs.items()
    ]
    tested = [changes.POPULATION] if all(own.reference for own in outputs.values()) else []
    names = next(iter(outputs.values())).bands or truths
    periods = [period for period in names if period in truths and period not in time.untested]
    if len(periods) < 2:
        return replace(time, tested=tested), list(filter(None, found))
    shift = None
    if truths[periods[0]].shares or truths[periods[0]].mean:
        shift = changes.prevalence_shift(truths, periods, risk)
        tested.append(changes.PREVALENCE)
    key = _tested_keys(evaluation)[shift is not None]
    drops = [
        changes.performance_drop(
            name, model, evaluation.estimators[name].metrics[key], periods, risk / len(models)
        )
        for name, model in models.items()
    ]
    defined = [
        [period for period in periods if math.isfinite(model.metrics[period][key].se)]
        for model in models.values()
    ]
    if all(len(own) > 1 for own in defined):
        tested.append(changes.DROP)
        last = min((own[-1] for own in defined), key=periods.index)
        is_latest = last == [period for period in names if period in truths][-1]
        time = replace(time, tested_until=None if is_latest else last)
    return replace(time, metric=key, tested=tested), list(filter(None, [*drops, shift, *found]))
