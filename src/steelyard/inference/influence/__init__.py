"""Each row's influence on a metric: the derivative of the metric by the row's mass.

A metric's variance is the sum of its squared weighted influences, over rows or over whole clusters, and the
influence on a difference between models is the difference of the influences.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from steelyard.formulas import counts, regression
from steelyard.formulas.counts import Proportion
from steelyard.formulas.ranking import class_aucs, roc_auc
from steelyard.formulas.registry import METRICS
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.influence.placements import Placements
from steelyard.inference.intervals.proportions import POSITIVE_JACCARD
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries import losses
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.walk import RankSums, walk_against

# Values for any span of the rows, so that a long table can be read a block at a time.
ByRow = Callable[[slice], Floats]
EVERY_ROW = slice(None)

_ERROR_LOSSES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "mae": losses.absolute_error,
    "mape": losses.percentage_error,
    "median_absolute_error": losses.absolute_error,
}
_BALANCED = {"balanced_accuracy", "mcc", "kappa", "lr_positive", "lr_negative"}


@dataclass(frozen=True)
class Influences:
    """Of one model's rows."""

    rows: Rows
    name: str
    statistics: SufficientStatistics
    _placed: list[Placements] = field(default_factory=list, init=False)

    def exists(self, key: str) -> bool:
        """A maximum has no influence to speak of, nor has a metric that is undefined."""
        metric = METRICS[key]
        if key == "max_error" or not metric.applies(self.statistics):
            return False
        return math.isfinite(metric.value(self.statistics))

    def on(self, key: str) -> ByRow:
        metric = METRICS[key]
        value = metric.value(self.statistics)
        if metric.reads == "counts":
            return self._by_cell(self.gradients(key), self.predicted)
        if metric.reads == "error_sizes":
            return self._on_median(value)
        if metric.reads != "ranks":
            return self._on_mean(key, value)
        if key == "ks":
            return self._on_ks()
        if self.rows.task == "multiclass":
            return self._on_class_aucs(key == "roc_auc_ovo").__getitem__
        placements = self.placements()
        gradients_of = placements.auc_gradients if key == "roc_auc" else placements.precision_gradients
        gradients = gradients_of(value)
        return lambda span: placements.at(gradients, span)

    def reach_kind(self, key: str) -> str:
        """Metrics of one kind have one `reach`. Only in a kind named after its key does the model matter."""
        metric = METRICS[key]
        if key in _BALANCED or key.endswith("_macro") or metric.reads == "ranks":
            return "balanced"
        of_some_cells = self.rows.task == "binary" and metric.reads == "counts" and key != "accuracy"
        return key if of_some_cells else "even"

    def reach(self, key: str) -> ByRow:
        """How much say each row has, right or wrong, in any unit: a negative has none in recall."""
        truth = self.rows.truth
        if self.rows.classes is None:
            return lambda span: np.ones(len(truth[span]))
        return self._by_cell(self.cell_reach(key), self.predicted if self.reach_kind(key) == key else truth)

    def cell_reach(self, key: str) -> Gradients:
        kind, weight_sums = self.reach_kind(key), self.class_weight_sums
        if kind != key:
            shares = (
                np.ones(len(weight_sums))
                if kind == "even"
                else counts.ratio(np.array(self.total), weight_sums)
            )
            return Gradients(shares, shares, np.zeros(len(weight_sums)))
        formula = METRICS[key].formula
        parts = (formula if isinstance(formula, Proportion) else POSITIVE_JACCARD).parts
        return Gradients.of(lambda both: parts(both)[1], self.counts)

    def gradients(self, key: str) -> Gradients:
        return Gradients.of(METRICS[key].formula, self.counts)

    def losses(self, key: str) -> ByRow:
        """What each row costs, for a metric that rests on a mean."""
        truth, model = self.rows.truth, self.rows.models[self.name]
        if self.rows.task == "regression":
            loss, predicted = _ERROR_LOSSES.get(key, losses.squared_error), self.predicted
            return lambda span: loss(truth[span], predicted[span])
        if (table := model.proba) is not None:
            if key == "brier":
                return lambda span: losses.squared_distance(truth[span], table[span])
            return lambda span: losses.log_loss(losses.chance_of_truth(truth[span], table[span]))

        def chances(span: slice) -> Floats:
            return losses.chance_of_truth(truth[span], self.scores[span].astype(np.float64, copy=False))

        if key == "brier":
            return lambda span: losses.squared_error(1.0, chances(span))
        return lambda span: losses.log_loss(chances(span))

    @property
    def counts(self) -> Counts:
        assert self.statistics.counts is not None
        return self.statistics.counts

    @property
    def scores(self) -> Array:
        scores = self.rows.models[self.name].score
        assert scores is not None
        return scores

    @cached_property
    def predicted(self) -> Array:
        if self.statistics.cutoff is not None:
            return self._flagged(self.statistics.cutoff)
        predicted = self.rows.models[self.name].predicted
        assert predicted is not None
        return predicted

    def placements(self) -> Placements:
        if not self._placed:  # Before Python 3.12, `cached_property` would let one model sort at a time.
            self._placed.append(
                Placements.of(self.scores, self.rows.truth == 1, self.rows.weights.weight_sum)
            )
        return self._placed[0]

    @cached_property
    def total(self) -> float:
        weight_sum = self.rows.weights.weight_sum
        return len(self.rows.truth) if weight_sum is None else float(weight_sum.sum())

    @cached_property
    def class_weight_sums(self) -> Floats:
        return (
            self.statistics.rankings[0].whole.weight_sum if self.statistics.rankings else self.counts.actual
        )

    def _flagged(self, cutoff: float) -> Array:
        flagged: Array = (self.scores >= np.float64(cutoff)).view(np.uint8)
        return flagged

    def _by_cell(self, gradients: Gradients, predicted: Array) -> ByRow:
        return lambda span: gradients.at(self.rows.truth[span], predicted[span])

    def _on_mean(self, key: str, value: float) -> ByRow:
        loss, errors = self.losses(key), self.statistics.errors
        if key == "r2":
            assert errors is not None
            truth, centre = self.rows.truth, errors.truth.mean
            spread = regression.truth_variance(errors) * self.total
            return lambda span: (
                ((1 - value) * losses.squared_error(centre, truth[span]) - loss(span)) / spread
            )
        mean, scale = (value**2, 0.5 / value) if key == "rmse" and value else (value, 1.0)
        return lambda span: (loss(span) - mean) * (scale / self.total)

    def _on_median(self, median: float) -> ByRow:
        sizes, loss = self.statistics.error_sizes, self.losses("median_absolute_error")
        assert sizes is not None
        # Rows at the median itself lean whichever way balances the rest.
        from_median, past = sizes.flagged(np.array([median, np.nextafter(median, np.inf)])).weight_sum.sum(
            axis=0
        )
        lean = (self.total / 2 - past) / (from_median - past) if from_median > past else 0.5
        sides = (np.array([0, lean, 1]) - 0.5) * self.median_step()
        return lambda span: sides.take(np.sign(loss(span) - median).astype(np.intp) + 1)

    def median_step(self) -> float:
        """How far one row moves the median by crossing it, from the quantiles around it (Woodruff)."""
        sizes = self.statistics.error_sizes
        assert sizes is not None
        half_width = min(math.sqrt(sizes.whole.squared_weight_sum.sum()), 0.45 * self.total)
        high, low = sizes.cutoffs(self.total / 2 + np.array([-1, 1]) * half_width * (1 + 1e3 * ROUNDING))
        return float(high - low) / (2 * half_width)

    def _on_ks(self) -> ByRow:
        """KS is the size of Youden's index at the cut where that is largest."""
        sums = self.statistics.ranks
        assert isinstance(sums, RankSums)
        flagged = np.array([sums.gap_tp + sums.gap_fp - ROUNDING * self.total])
        cells = Counts.binary(
            sums.gap_tp, sums.gap_fp, sums.positives - sums.gap_tp, sums.negatives - sums.gap_fp
        )
        gradients = Gradients.of(lambda both: abs(counts.youden(both.of_class(1))), cells)
        return self._by_cell(gradients, self._flagged(self.statistics.rankings[0].cutoffs(flagged)[0]))

    def _on_class_aucs(self, by_pair: bool) -> Floats:
        """Each class's column against the rest. By pairs, each other class counts alike among the rest."""
        truth, weight_sum, table = (
            self.rows.truth,
            self.rows.weights.weight_sum,
            self.rows.models[self.name].proba,
        )
        assert table is not None
        pairs, sizes = self.statistics.ranks, self.class_weight_sums
        assert isinstance(pairs, ClassPairs)
        (present,) = sizes.nonzero()
        worth = np.nan_to_num(counts.ratio(np.ones(1), sizes)) if by_pair else np.ones(len(sizes))
        amounts = worth[truth] * (1 if weight_sum is None else weight_sum) if by_pair else weight_sum
        rivals = worth @ sizes - worth * sizes
        own_aucs = class_aucs(pairs.one_against_one if by_pair else pairs.against_rest)
        influence = np.zeros(len(truth))
        for code in present.tolist():
            placements = Placements.of(table[:, code], truth == code, amounts)
            gradients = placements.at(placements.auc_gradients(own_aucs[code]), EVERY_ROW)
            if by_pair:  # A row also dilutes its own class, whose mass is held at 1.
                aucs = roc_auc(walk_against(self.statistics.rankings[code], code, present))
                dilution = np.zeros(len(sizes))
                dilution[present] = (own_aucs[code] - aucs) / rivals[code]
                dilution[code] = 0
                gradients = (gradients + dilution.take(truth)) * worth.take(truth)
            influence += gradients
        return influence / len(present)
