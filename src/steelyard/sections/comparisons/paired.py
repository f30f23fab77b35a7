"""The paired tests of some models on some metrics, at any level, wherever the rows lie."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from steelyard.families.metric import Metric
from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons import allowing_for_bins, more_cautious
from steelyard.inference.estimate import Settings
from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request, gather
from steelyard.results.estimator import MetricEstimator
from steelyard.sections.section import Evaluation


def why_unpaired(evaluation: Evaluation) -> str | None:
    """The name of the sentence that says why the models cannot be paired, or None where they can."""
    sample = evaluation.sample
    if evaluation.rows is not None or sample.blocks is not None:
        return None
    if sample.kept is None:
        return "unaligned"
    return None if evaluation.summaries.timeline is None else "undated"


class _Planned(NamedTuple):
    """One metric's test: the models that have a value, and the same in blocks of time."""

    metric: Metric
    estimators: list[MetricEstimator]
    models: list[ModelRows]
    blocked: list[ModelRows]


def _plan(estimators: Sequence[MetricEstimator], keys: Iterable[str]) -> list[_Planned]:
    first = estimators[0]

    @cache
    def rows_of(place: int, restated: bool) -> ModelRows:
        return ModelRows.of((estimators[place] if restated else estimators[place].sample).statistics)

    planned = []
    for metric in (first.metrics[key] for key in keys):
        restated = first.behind(metric.key) is not first.sample
        places = [at for at in range(len(estimators)) if metric.is_defined(rows_of(at, restated).statistics)]
        if len(places) > 1 and not (restated and first.lacks_population):
            models = [rows_of(at, restated) for at in places]
            blocked = [model.in_time_blocks for model in models if model.rows.time_blocks is not None]
            having = [estimators[at].behind(metric.key) for at in places]
            planned.append(_Planned(metric, having, models, blocked))
    return planned


def paired_requests(estimators: Sequence[MetricEstimator], keys: Iterable[str]) -> Iterator[Request]:
    """What `paired_tests` will ask of rows that are read in blocks, so that many tests can share one pass."""
    if estimators[0].statistics.blocks is not None:
        for metric, _, *sets in _plan(estimators, keys):
            for models in filter(None, sets):
                yield from metric.paired_requests(models)


def paired_tests(
    estimators: Sequence[MetricEstimator], keys: Sequence[str], settings: Settings
) -> list[Comparison]:
    """The test of each pair of the models that have a value, for each metric. All share one pass."""
    gather(paired_requests(estimators, keys))
    pairs: list[Comparison] = []
    for metric, having, models, blocked in _plan(estimators, keys):
        tests = metric.compare(models, settings)
        if blocked:
            tests = more_cautious(tests, metric.compare(blocked, settings))
        if tests and any(errors := [_most_error(metric, estimator) for estimator in having]):
            tests = allowing_for_bins(tests, np.array(errors), settings.level)
        pairs += tests
    return pairs


def _most_error(metric: Metric, estimator: MetricEstimator) -> float:
    """How far the metric of the exact scores could be from that of their bins."""
    if metric.reads == "pred":
        return 0.0
    value = metric.value(estimator.statistics)
    return float(max((abs(metric.value(extreme) - value) for extreme in estimator.extremes), default=0.0))
