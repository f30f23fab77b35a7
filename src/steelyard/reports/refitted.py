"""What folds and training runs change in a report, which is first built on their pooled predictions."""

from dataclasses import replace

from steelyard.batches.in_memory import summarize_rows
from steelyard.errors import InputError
from steelyard.inference.crossvalidation import nominal_level
from steelyard.inference.goal import Goal
from steelyard.results.options import Options, cuts_of
from steelyard.results.result import Result
from steelyard.rows.column import Array
from steelyard.rows.refits import Refits
from steelyard.sections.folds.build import with_folds
from steelyard.sections.runs.build import with_runs
from steelyard.sections.section import Evaluation


def pooling_options(options: Options, refits: Refits) -> Options:
    """The options for the pooled predictions. Out-of-fold rows need a stricter level."""
    budgets = [cut.budget for cut in cuts_of(options.threshold) if isinstance(cut, Goal)]
    if refits.first_lines is not None and any(isinstance(budget, int) for budget in budgets):
        raise InputError("Rows are predicted several times here, so give `budget=` as a share, such as 0.05.")
    if refits.folds is None:
        return options
    level = nominal_level(float(options.settings.level), refits.features, refits.training_rows)
    return replace(options, settings=replace(options.settings, level=level))


def for_refits(pooled: Result, evaluation: Evaluation, refits: Refits, level: float) -> Result:
    """The result to report at `level`."""
    result = pooled if refits.folds is None else with_folds(pooled, evaluation, refits, level)
    if refits.runs is not None:
        result = with_runs(result, evaluation, refits)
    if refits.first_lines is None:
        return result
    result = _counted_once(result, evaluation, refits.first_lines)
    if refits.runs is not None:  # A row is left out of every run or of none.
        runs = len(refits.runs.names)
        result = replace(result, dropped=-(-result.dropped // runs), ignored=result.ignored // runs)
    return result if refits.has_clusters else replace(result, clusters=None)


def _counted_once(result: Result, evaluation: Evaluation, first_lines: Array) -> Result:
    """The result with the size of the sample, and the findings on it, from one line of each row."""
    assert evaluation.rows is not None
    name, estimator = next(iter(evaluation.estimators.items()))
    once = replace(evaluation.rows, models={name: evaluation.rows.models[name]}, clusters=None)
    once = once.take(first_lines)
    summary = summarize_rows(once, evaluation.options.row_values, for_plots=False).models[name]
    statistics = estimator.sample.like(summary, once, name)[0].statistics
    pooled, own = (
        evaluation.task.describe_truth(replace(result, findings=[]), each).findings
        for each in (evaluation.sample, statistics)
    )
    return replace(
        result,
        rows=once.count,
        predictions=result.rows,
        effective_rows=result.effective_rows and statistics.effective_rows,
        findings=own + [finding for finding in result.findings if finding not in pooled],
    )
