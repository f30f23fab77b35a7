"""`bootstrap`."""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

from steelyard.api.bootstrap_function import estimate_function
from steelyard.api.bootstrap_schema import key_of_function, read_for_metric
from steelyard.api.calls import checked_call
from steelyard.api.options import Seed, report_options
from steelyard.api.parameters import OPTIONS
from steelyard.batches.in_memory import summarize_model
from steelyard.errors import InputError, listing
from steelyard.families.metric import Metric
from steelyard.inference.estimate import Estimate, Settings
from steelyard.inference.influence import ModelRows
from steelyard.messages import Message
from steelyard.rows.alignment import check_order
from steelyard.rows.classes import Labels
from steelyard.rows.column import Label, TaskName
from steelyard.rows.containers import as_column, as_table
from steelyard.rows.inputs import UNNAMED_MODEL, Inputs
from steelyard.rows.rows import Missing, Reading
from steelyard.rows.scores import unfit_scores
from steelyard.tasks.binary.assess import DEFAULT_THRESHOLD
from steelyard.tasks.registry import TASKS, find_metric, tasks_with


@checked_call('bootstrap("roc_auc", truth, scores)')
@OPTIONS.fill
def bootstrap(
    metric: str | Metric | Callable[..., Any],
    truth: Any,
    pred_or_score: Any,
    *,
    positive: Label | None = None,
    labels: Labels | None = None,
    task: TaskName | None = None,
    threshold: float | None = None,
    lower_is_positive: bool = False,
    weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    level: float = 0.95,
    replicates: int = 1000,
    rng: Seed = 0,
    missing: Missing = "error",
) -> Estimate:
    """One metric with a bootstrap interval.

    The same rows give the same answer in any order.

    Parameters
    ----------
    metric : str, metric or callable
        A metric's key such as "roc_auc", a metric of your own, a function of `steelyard.metrics`, or any
        function `f(truth, pred)` that returns one number. That gets NumPy arrays, and any `weight` as
        `sample_weight=`.
    truth : array-like
        What really happened in each row.
    pred_or_score : array-like
        Labels, numbers, scores, or a table of probabilities, as the metric needs.
    {positive, labels, task}
    threshold : float, optional
        Where to cut scores for a metric of the confusion matrix. The default is 0.5 for scores within [0, 1].
    {lower_is_positive, weight, frequency, cluster, level}
    replicates : int, default 1000
        How many times to resample the rows, or the clusters.
    {rng, missing}

    Returns
    -------
    Estimate
        The value on the rows as given, with its interval.

    Raises
    ------
    InputError
        For bad input, with what is wrong, where, and how to mend it.

    Examples
    --------
    >>> bootstrap("roc_auc", [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).value
    0.75
    """
    if not (isinstance(metric, str | Metric) or callable(metric)):
        raise InputError(
            "The metric comes first: a name such as 'f1', or a function, not {kind}.",
            kind=type(metric).__name__,
        )
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError("`threshold=` takes a number here, not {threshold!r}.", threshold=threshold)
    reading = Reading(task, labels, positive, missing, lower_is_positive=lower_is_positive)
    columns = _columns(truth, pred_or_score, weight=weight, frequency=frequency, cluster=cluster)
    name = metric if isinstance(metric, str | Metric) else key_of_function(metric, columns)
    options = report_options(metrics=name, threshold=threshold, level=level, replicates=replicates, rng=rng)
    if name is not None:
        (key,) = options.metrics
        if (found := options.own.get(key) or find_metric(key)) is None:
            raise InputError(
                "{key} is a diagnostic, which has no bootstrap. `evaluate` gives its interval.", key=key
            )
        return _of_metric(found, columns, reading, threshold, options.settings)
    if lower_is_positive:
        raise InputError("A function gets the scores as they are, so leave out `lower_is_positive=`.")
    if any(option is not None for option in (task, labels, positive, threshold)):
        raise InputError(
            "A function gets the columns as they are, so it takes no `positive=`, `labels=`, `task=` or "
            "`threshold=`. Apply them inside it."
        )
    assert callable(metric)
    return estimate_function(metric, columns, missing, options.settings)


def _columns(truth: Any, pred_or_score: Any, **options: Any) -> Inputs:
    """`pred` holds `pred_or_score` until its role is known. Either of the first two may be a table."""
    extras = {option: values for option, values in options.items() if values is not None}
    check_order({"truth": truth, "pred_or_score": pred_or_score, **extras})
    return Inputs(
        truth=as_table(truth, "truth"),
        models=[UNNAMED_MODEL],
        pred={UNNAMED_MODEL: as_table(pred_or_score, "pred_or_score")},
        score={},
        proba={},
        by={},
        extras={option: as_column(values, option) for option, values in extras.items()},
    )


def _of_metric(
    metric: Metric, columns: Inputs, reading: Reading, threshold: float | None, settings: Settings
) -> Estimate:
    rows = read_for_metric(metric, columns, reading, threshold is not None)
    if threshold is not None and rows.models[UNNAMED_MODEL].approximate:
        raise unfit_scores("pred_or_score", Message("with `threshold=`"))
    summary = summarize_model(rows, UNNAMED_MODEL, metric.row_values, for_plots=False)
    if reading.lower_is_positive:
        summary, threshold = replace(summary, is_negated=True), threshold and -threshold
    cuts = metric.reads == "pred" and summary.score is not None
    if threshold is not None and not cuts:
        raise InputError("`threshold=` cuts the scores of two classes for a metric of counts. Leave it out.")
    if cuts and threshold is None and not summary.scores_are_probabilities:
        raise InputError("Scores outside [0, 1] need a `threshold=` to give {key}.", key=metric.key)
    cutoff = summary.cutoff(DEFAULT_THRESHOLD if threshold is None else float(threshold)) if cuts else None
    statistics = summary.statistics(cutoff, metric.reads == "proba" and summary.scores_are_probabilities)
    statistics = statistics.of(rows.classes, rows, UNNAMED_MODEL)
    homes = tasks_with(metric.key)
    if (homes and rows.task not in homes) or not metric.applies(statistics):
        fitting = [other.key for other in TASKS[rows.task].metrics.everyday if other.applies(statistics)]
        why = Message("needs probabilities within [0, 1].")
        if metric.reads == "quantiles":
            why = Message("needs `quantiles=`, which `evaluate` takes.")
        elif rows.task not in homes:
            hint = TASKS[rows.task].metrics.if_meant.get(homes[0], "") if homes else ""
            why = Message("is no metric of a {task} task.{hint}", task=rows.task, hint=hint)
        raise InputError(
            "{key} {why} These columns give {fitting}.", key=metric.key, why=why, fitting=listing(fitting, 20)
        )
    if not metric.is_defined(statistics):
        metric.why_undefined(statistics)  # A user's function that fails raises its error here.
        return Estimate()
    return metric.bootstrap(ModelRows.of(statistics), settings)
