"""What clusters of related rows do to each metric's variance."""

import math
from functools import cached_property

import numpy as np

from steelyard.formulas import counts
from steelyard.inference.clusters.leverage import NOISE, BlockLeverage, ClusterLeverage
from steelyard.inference.clusters.sums import Cells, Clusters
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.influence import Influence, ModelRows
from steelyard.inference.influence.gradients import Gradients
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics


class ClusterEffects:
    """The design effects on one model's rows. It keeps the sums that they share."""

    _leverage_type = ClusterLeverage

    def __init__(self, model: ModelRows) -> None:
        self.model, self._clusters = model, Clusters.of(model.rows)
        self._leverages: dict[int, ClusterLeverage] = {}

    @classmethod
    def of(cls, rows: Rows | None, name: str, statistics: SufficientStatistics) -> "ClusterEffects | None":
        if rows is not None and rows.time_blocks is not None:
            return TimeEffects(ModelRows(rows, name, statistics))
        return None if rows is None or rows.clusters is None else cls(ModelRows(rows, name, statistics))

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        """The design of a metric with this value, from how far each row moves it and how far it could."""
        sums = self._sums(influence)
        # Where a metric is perfect, rounding must not pass for evidence.
        if not sums[1].sum() * self.model.rows.count > (NOISE * value) ** 2:
            sums *= 0
        return self._by_cluster(leverage).designs(*sums)[0]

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
            lambda parts: _on_proportions(*parts, self._leverage_type), trials.values(), len(hit)
        )
        return dict(zip(trials, designs, strict=True))

    def on_mean(self, deviations: Influence) -> Design:
        """The design of a mean over the rows, from how far each row lies from it."""
        return self.design(deviations, self.model.equal_leverage)

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.model, self._clusters)

    def _sums(self, influence: Influence) -> Floats:
        if isinstance(influence, Gradients):
            return self._cells.sums(influence)
        return self._clusters.sums(influence)

    def _by_cluster(self, leverage: Influence) -> ClusterLeverage:
        if not self.model.depends_on_truth_alone(leverage):
            return self._leverage_type(*self._sums(leverage))
        if id(leverage) not in self._leverages:
            self._leverages[id(leverage)] = self._leverage_type(*self._sums(leverage))
        return self._leverages[id(leverage)]


class TimeEffects(ClusterEffects):
    """The design effects of blocks of time, or those of the rows' own clusters where they are larger."""

    _leverage_type = BlockLeverage

    def __init__(self, model: ModelRows) -> None:
        self._of_clusters = None if model.rows.clusters is None else ClusterEffects(model)
        self.model, self._clusters, self._leverages = model, Clusters.of(model.in_time_blocks.rows), {}

    def design(self, influence: Influence, leverage: Influence, value: float = 0.0) -> Design:
        own = super().design(influence, leverage, value)
        return _wider(own, self._of_clusters.design(influence, leverage, value)) if self._of_clusters else own

    def on_classes(self) -> dict[str, list[Design]]:
        own = super().on_classes()
        others = self._of_clusters.on_classes() if self._of_clusters else own
        return {key: list(map(_wider, own[key], others[key])) for key in own}


def _wider(one: Design, other: Design) -> Design:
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
    trials: Clusters, classes: Array, hit: Array, shares: Floats, kind: type[ClusterLeverage]
) -> list[Design]:
    parts, owners = trials.by_class(classes, len(shares))
    leverage, squares = parts.sums()
    influence = parts.sums(lambda span: hit[span] - shares.take(classes[span]))
    designs = kind(leverage, squares, owners).designs(*influence)
    return [INDEPENDENT if math.isnan(share) else designs[code] for code, share in enumerate(shares.tolist())]
