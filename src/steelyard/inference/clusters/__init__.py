"""What clusters of related rows do to each metric's variance."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.registry import METRICS
from steelyard.inference.clusters.layout import NOISE, Layout
from steelyard.inference.clusters.sums import Cells, Clusters
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.influence import ByRow, Influences
from steelyard.inference.influence.gradients import Gradients
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics


class ClusterEffects:
    """Of one model's rows. It keeps the sums that its designs share."""

    def __init__(self, rows: Rows, name: str, statistics: SufficientStatistics) -> None:
        self.model, self._clusters = Influences(rows, name, statistics), Clusters.of(rows)
        self._layouts: dict[str, Layout] = {}

    @classmethod
    def of(cls, rows: Rows | None, name: str, statistics: SufficientStatistics) -> "ClusterEffects | None":
        return None if rows is None or rows.clusters is None else cls(rows, name, statistics)

    def on_metrics(self, keys: Iterable[str]) -> dict[str, Design]:
        """The design of each metric that has a value and an influence."""
        formulas = {key: METRICS[key].formula for key in keys if self.model.exists(key)}
        # Accuracy and the micro averages are one formula, which is worked out once.
        distinct = {formula: key for key, formula in formulas.items()}
        families = defaultdict(list)  # A thread each, since the metrics of a family share their work.
        for key in distinct.values():
            families[METRICS[key].reads].append(key)

        def on_family(family: list[str]) -> dict[str, Design]:
            return {key: self._on_metric(key) for key in family}

        slowest_first = sorted(families.values(), key=lambda family: METRICS[family[0]].reads != "ranks")
        found = in_threads(on_family, slowest_first, len(self._clusters.codes) * (len(families) > 1))
        designs = {key: design for family in found for key, design in family.items()}
        return {key: designs[distinct[formula]] for key, formula in formulas.items()}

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
        designs = in_threads(lambda parts: _on_proportions(*parts), trials.values(), len(hit))
        return dict(zip(trials, designs, strict=True))

    def on_mean(self, offsets: ByRow) -> Design:
        """For a mean in which all rows have the same say, from how far each lies from it."""
        return self._layout("accuracy").designs(*self._clusters.sums(offsets))[0]

    def on_mean_of_cells(self, offsets: Gradients) -> Design:
        """As `on_mean`, where a row's confusion cell settles its value."""
        return self._layout("accuracy").designs(*self._cells.sums(offsets))[0]

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.model, self._clusters)

    def _layout(self, key: str) -> Layout:
        model = self.model
        if (kind := model.reach_kind(key)) not in self._layouts:
            if model.statistics.confusion is None:
                self._layouts[kind] = Layout(*self._clusters.sums(model.reach(key)))
            else:
                self._layouts[kind] = Layout(*self._cells.sums(model.cell_reach(key)))
        return self._layouts[kind]

    def _on_metric(self, key: str) -> Design:
        model, metric = self.model, METRICS[key]
        with np.errstate(divide="ignore", invalid="ignore"):
            if metric.reads == "counts":
                sums = self._cells.sums(model.gradients(key))
            else:
                sums = self._clusters.sums(model.on(key))
            # Where a metric is perfect, rounding must not pass for evidence.
            if not sums[1].sum() * model.rows.count > (NOISE * metric.value(model.statistics)) ** 2:
                sums *= 0
            return self._layout(key).designs(*sums)[0]


def design_of(rows: Rows, influence: Floats, reach: Floats) -> Design:
    """What clusters do to a mean, from how far each row moves it and how far it could."""
    if not reach.any():
        return INDEPENDENT
    clusters = Clusters.of(rows)
    return Layout(*clusters.sums(reach.__getitem__)).designs(*clusters.sums(influence.__getitem__))[0]


def _on_proportions(trials: Clusters, classes: Array, hit: Array, shares: Floats) -> list[Design]:
    parts, owners = trials.by_class(classes, len(shares))
    reach, squares = parts.sums()
    influence = parts.sums(lambda span: hit[span] - shares.take(classes[span]))
    designs = Layout(reach, squares, owners).designs(*influence)
    return [INDEPENDENT if math.isnan(share) else designs[code] for code, share in enumerate(shares.tolist())]
