"""A challenger against the champion row by row: what it mends, what it breaks, and whether it differs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request, answer
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import RowChanges
from steelyard.rows.column import Array, Floats
from steelyard.tasks.task import Task


def has_rows(estimator: MetricEstimator) -> bool:
    """Whether its rows are at hand, or can be gone through again."""
    statistics = estimator.sample.statistics
    return statistics.kept is not None or statistics.blocks is not None


def changes_request(task: Task, challenger: MetricEstimator, champion: MetricEstimator) -> Request:
    models = [ModelRows.of(each.sample.statistics) for each in (challenger, champion)]
    return Request(RowChanges, models, partial(_counts, task))


def row_changes(task: Task, challenger: MetricEstimator, champion: MetricEstimator) -> RowChanges:
    request = changes_request(task, challenger, champion)
    differing, uncounted, by_size, mended, broken = answer(request)
    own, other = (np.asarray(model.statistics.cutoff) for model in request.models)
    identical = not differing and np.array_equal(own, other)
    if uncounted:
        return RowChanges(identical=identical)
    return RowChanges(identical=identical, mended=int(mended), broken=int(broken), by_size=bool(by_size))


def _counts(task: Task, models: Sequence[ModelRows]) -> Floats:
    """The fields of `RowChanges` for one block of rows, as sums that add up over blocks."""
    own, other = map(_outputs, models)
    differing = len(own) != len(other) or not all(map(_are_equal, own, other))
    errors, champions = map(task.row_errors, models)
    if errors is None or champions is None:
        return np.array([differing, 1.0, 0, 0, 0])
    frequency = models[0].rows.weights.frequency
    changed = [errors < champions, errors > champions]
    counts = [each.sum() if frequency is None else frequency[each].sum() for each in changed]
    return np.array([differing, 0.0, np.result_type(errors, champions) != np.bool_, *counts])


def _outputs(model: ModelRows) -> list[Array | None]:
    own = model.rows.models[model.name]
    return [own.pred, own.score, own.table, *own.quantiles.values()]


def _are_equal(one: Array | None, other: Array | None) -> bool:
    return one is other if one is None or other is None else np.array_equal(one, other)
