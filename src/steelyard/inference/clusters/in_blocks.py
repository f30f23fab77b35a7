"""The design effects of clusters where the rows are gone through again, a block at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from steelyard.inference.clusters import ClusterEffects, DesignJob, recorded, wider, wider_by_class
from steelyard.inference.clusters.leverage import BlockLeverage, ClusterLeverage, centred
from steelyard.inference.clusters.sums import Cells, Clusters, SparseSums
from steelyard.inference.estimate import Design
from steelyard.inference.influence import Influence, ModelRows
from steelyard.inference.influence.passes import Request, answer, gather
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows


class EffectsInBlocks(ClusterEffects):
    """A pass gives each cluster's confusion cells, and its sums for each job that those cannot serve.

    With blocks of time as well, each design is the wider of the two, as in `TimeEffects`.
    """

    def __init__(self, model: ModelRows) -> None:
        self.model, self._leverages = model, {}
        self._of_time = None if model.rows.time_blocks is None else EffectsInBlocks(model.in_time_blocks)
        if model.totals.by_time:
            self._leverage_type = BlockLeverage

    def requests(self, jobs: Iterable[DesignJob]) -> list[Request]:
        jobs = list(jobs)
        found = [self._request(job) for job in jobs if not job.reads_cells]
        found += [] if self.model.statistics.confusion is None else [self._request_cells]
        return found + (self._of_time.requests(jobs) if self._of_time else [])

    def designs(self, jobs: Sequence[DesignJob]) -> list[Design]:
        gather(self.requests(jobs))
        return [job.design(self) if job.reads_cells else self._from_pass(job) for job in jobs]

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        """The design of a metric whose influence and leverage depend on a row's confusion cell alone."""
        own = super().design(influence, leverage, value)
        return wider(own, self._of_time.design(influence, leverage, value)) if self._of_time else own

    def on_classes(self) -> dict[str, list[Design]]:
        own = super().on_classes()
        return wider_by_class(own, self._of_time.on_classes()) if self._of_time else own

    def sums_of(self, job: DesignJob) -> list[Floats]:
        if job.reads_cells:
            return recorded(job, self._cells, [self.model])
        influence, leverage = answer(self._request(job))
        if job.needs_ranking:
            influence = np.array([centred(influence[0], leverage[0]), influence[1]])
        return [influence, leverage]

    def _from_pass(self, job: DesignJob) -> Design:
        influence, leverage = self.sums_of(job)
        own = self._from_sums(influence, self._leverage_of(leverage), job.value)
        return wider(own, self._of_time._from_pass(job)) if self._of_time else own

    def _request(self, job: DesignJob) -> Request:
        return Request(("design", job.topic), [self.model], partial(recorded, job, None), job.needs_ranking)

    @property
    def _request_cells(self) -> Request:
        return Request("cells", [self.model], _cells_by_cluster)

    @cached_property
    def _cells(self) -> Cells:
        assert self.model.totals.numbering is not None
        return Cells.of_sums(
            answer(self._request_cells), self.model.totals.numbering.size, _classes(self.model)
        )


def designs_of_means(
    models: Sequence[ModelRows], values: Sequence[Callable[[Rows], Array]]
) -> list[list[Design]]:
    """What clusters do to the mean of each of some values, on the rows of each of these models."""
    totals = [Request(("totals", *values), [model], partial(_totals, values)) for model in models]
    gather(totals)
    deviations = [
        Request(("deviations", *values), [model], partial(_deviations, values, answer(request) / model.total))
        for model, request in zip(models, totals, strict=True)
    ]
    gather(deviations)
    designs = []
    for model, (sizes, *sums) in zip(models, map(answer, deviations), strict=True):
        leverage = ClusterLeverage(sizes[0], sizes[1], None, model.totals.hashed_into)
        designs.append([leverage.designs(*each)[0] for each in sums])
    return designs


def _totals(values: Sequence[Callable[[Rows], Array]], models: Sequence[ModelRows]) -> Floats:
    rows = models[0].rows
    return np.array([rows.weights.filled(len(rows.truth))[0] @ of(rows) for of in values])


def _deviations(
    values: Sequence[Callable[[Rows], Array]], means: Floats, models: Sequence[ModelRows]
) -> list[Floats]:
    rows, clusters = models[0].rows, Clusters.of(models[0].rows, models[0].totals)
    offsets = (of(rows).astype(float) - mean for of, mean in zip(values, means, strict=True))
    return [clusters.sums(), *(clusters.sums(each.__getitem__) for each in offsets)]


def _classes(model: ModelRows) -> int:
    return len(model.counts.tp)


def _cells_by_cluster(models: Sequence[ModelRows]) -> SparseSums:
    (model,), classes = models, _classes(models[0])
    cells = model.rows.truth.astype(np.int64) * classes + model.predicted
    return Clusters.of(model.rows, model.totals).split(cells, classes * classes)
