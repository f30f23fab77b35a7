"""What clusters of related rows do to each metric's variance."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from steelyard.formulas import counts
from steelyard.inference.clusters.leverage import NOISE, BlockLeverage, ClusterLeverage
from steelyard.inference.clusters.sums import Cells, Clusters
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.influence import Influence, ModelRows
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.influence.passes import Request
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics


class DesignJob(NamedTuple):
    """A function that makes one call of `ClusterEffects.design`, on all the rows or on any block of them.

    Attributes
    ----------
    topic
        What tells it from the other jobs on the same model.
    value
        The value of the metric, beside which a tiny variance is only rounding.
    reads
        The output that it reads. Jobs on the score share one sorting of the rows.
    reads_cells, needs_ranking
        As in `Metric`.
    """

    topic: Hashable
    design: Callable[["ClusterEffects"], Design]
    value: float = 0.0
    reads: str = "pred"
    reads_cells: bool = False
    needs_ranking: bool = False


class ClusterEffects:
    """The design effects on one model's rows. It keeps the sums that they share."""

    _leverage_type = ClusterLeverage

    def __init__(self, model: ModelRows) -> None:
        self.model = model
        self._leverages: dict[int, ClusterLeverage] = {}

    @classmethod
    def of(cls, rows: Rows | None, name: str, statistics: SufficientStatistics) -> "ClusterEffects | None":
        if statistics.blocks is not None and statistics.blocks.source.clusters is not None:
            return cls.on(ModelRows.of(statistics))
        if rows is not None and rows.time_blocks is not None:
            return TimeEffects(ModelRows(rows, name, statistics))
        return None if rows is None or rows.clusters is None else cls(ModelRows(rows, name, statistics))

    @classmethod
    def on(cls, model: ModelRows) -> "ClusterEffects":
        """The effects on rows that have clusters, whether they are at hand or read in blocks."""
        from steelyard.inference.clusters.in_blocks import EffectsInBlocks

        return cls(model) if model.statistics.blocks is None else EffectsInBlocks(model)

    def sums_of(self, job: DesignJob) -> list[Floats]:
        """The `Clusters.sums` of the influence and of the leverage that a job makes its design from."""
        return recorded(job, None, [self.model])

    def requests(self, jobs: Iterable[DesignJob]) -> list[Request]:
        """The sums over the rows that these jobs need, where those take a pass."""
        return []

    def designs(self, jobs: Sequence[DesignJob]) -> list[Design]:
        """The design of each job."""
        # The jobs on the score share a thread, which starts first.
        of_scores = [job for job in jobs if job.reads == "score"]
        threads = [of_scores, *([job] for job in jobs if job.reads != "score")]
        found = in_threads(
            lambda some: {job.topic: job.design(self) for job in some}, threads, len(self.model.rows.truth)
        )
        by_topic = {topic: design for designs in found for topic, design in designs.items()}
        return [by_topic[job.topic] for job in jobs]

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        """The design of a metric with this value, from how far each row moves it and how far it could."""
        return self._from_sums(self._sums(influence), self._by_cluster(leverage), value)

    def _from_sums(self, influence: Floats, leverage: ClusterLeverage, value: float) -> Design:
        # Where a metric is perfect, rounding must not pass for evidence.
        is_real = influence[1].sum() * self.model.totals.rows > (NOISE * value) ** 2
        return leverage.designs(*(influence if is_real else 0 * influence))[0]

    def on_classes(self) -> dict[str, list[Design]]:
        """The designs of `precision`, `recall` and `f1`, each as a list by class code."""
        (truth, predicted, clusters), both = self._cells, self.model.counts
        hit = truth == predicted
        # A mistake is a trial of F1 for both of its classes.
        (missed,) = (~hit).nonzero()
        twice = np.concatenate([np.arange(len(hit)), missed])
        trials = {
            "f1": (
                clusters.take(twice),
                np.append(truth, predicted[missed]),
                hit[twice],
                counts.jaccard(both),
            ),
            "precision": (clusters, predicted, hit, counts.precision(both)),
            "recall": (clusters, truth, hit, counts.recall(both)),
        }
        designs = in_threads(
            lambda parts: _on_proportions(*parts, self._leverage_of), trials.values(), len(hit)
        )
        return dict(zip(trials, designs, strict=True))

    def on_mean(self, deviations: Influence) -> Design:
        """The design of a mean over the rows, from how far each row lies from it."""
        return self.design(deviations, self.model.equal_leverage)

    def on_deviations(self, topic: Hashable, deviations: Callable[[ModelRows], Influence]) -> Design:
        """The same, from a function that gives the deviations of all the rows or of any block of them."""
        return self.designs([DesignJob(topic, partial(_on_deviations, deviations))])[0]

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(self.model.rows, self.model.totals)

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.model, self._clusters)

    def _sums(self, influence: Influence) -> Floats:
        if isinstance(influence, Gradients):
            return self._cells.sums(influence)
        return self._clusters.sums(influence)

    def _leverage_of(self, sums: Floats, owners: Array | None = None) -> ClusterLeverage:
        return self._leverage_type(sums[0], sums[1], owners, self.model.totals.hashed_into)

    def _by_cluster(self, leverage: Influence) -> ClusterLeverage:
        if not self.model.depends_on_truth_alone(leverage):
            return self._leverage_of(self._sums(leverage))
        if id(leverage) not in self._leverages:
            self._leverages[id(leverage)] = self._leverage_of(self._sums(leverage))
        return self._leverages[id(leverage)]


class _Recorder(ClusterEffects):
    """Stands in for the effects of some rows, to keep the sums that a job would make its design from."""

    def __init__(self, model: ModelRows, cells: Cells | None) -> None:
        self.model, self._given = model, cells
        self.found: list[Floats] = []

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        self.found = [self._sums(influence), self._sums(leverage)]
        return INDEPENDENT

    @cached_property
    def _cells(self) -> Cells:
        return self._given or self.model.once(Cells, partial(Cells.of, self.model, self._clusters))


def recorded(job: DesignJob, cells: Cells | None, models: Sequence[ModelRows]) -> list[Floats]:
    """The `sums_of` a job on one model's rows, or on these cells in place of them."""
    job.design(recorder := _Recorder(models[0], cells))
    return recorder.found


class TimeEffects(ClusterEffects):
    """The design effects of blocks of time, or those of the rows' own clusters where they are larger."""

    _leverage_type = BlockLeverage

    def __init__(self, model: ModelRows) -> None:
        self._of_clusters = None if model.rows.clusters is None else ClusterEffects(model)
        self.model, self._clusters, self._leverages = model, Clusters.of(model.in_time_blocks.rows), {}

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        own = super().design(influence, leverage, value)
        return wider(own, self._of_clusters.design(influence, leverage, value)) if self._of_clusters else own

    def on_classes(self) -> dict[str, list[Design]]:
        own = super().on_classes()
        return wider_by_class(own, self._of_clusters.on_classes()) if self._of_clusters else own


def _on_deviations(deviations: Callable[[ModelRows], Influence], effects: ClusterEffects) -> Design:
    return effects.on_mean(deviations(effects.model))


def wider_by_class(one: dict[str, list[Design]], other: dict[str, list[Design]]) -> dict[str, list[Design]]:
    return {key: list(map(wider, one[key], other[key])) for key in one}


def wider(one: Design, other: Design) -> Design:
    return Design(
        max(one.design_effect, other.design_effect), min(one.degrees_of_freedom, other.degrees_of_freedom)
    )


def design_of(rows: Rows, influence: Floats, leverage: Floats) -> Design:
    """What clusters do to a mean, from how far each row moves it and how far it could."""
    if not leverage.any():
        return INDEPENDENT
    clusters = Clusters.of(rows)
    return ClusterLeverage(*clusters.sums(leverage.__getitem__)).designs(
        *clusters.sums(influence.__getitem__)
    )[0]


def _on_proportions(
    trials: Clusters,
    classes: Array,
    hit: Array,
    shares: Floats,
    leverage_of: Callable[[Floats, Array], ClusterLeverage],
) -> list[Design]:
    parts, keys = trials.by_class(classes, len(shares))
    influence = parts.sums(lambda span: hit[span] - shares.take(classes[span]))
    designs = leverage_of(parts.sums(), keys % len(shares)).designs(*influence)
    return [INDEPENDENT if math.isnan(share) else designs[code] for code, share in enumerate(shares.tolist())]
