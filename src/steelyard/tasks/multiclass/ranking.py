"""The metrics of how a table of probabilities orders rows and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from steelyard.families.means import MeanOverRows
from steelyard.families.ranks import FunctionOfRanks
from steelyard.formulas import ranking
from steelyard.formulas.counts import class_mean, ratio
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.comparisons.small_classes import class_terms
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.comparisons.tests import Outcome, mcnemar_on_rows
from steelyard.inference.estimate import Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import EVERY_ROW, ByRow, ModelRows, RowTotals
from steelyard.inference.influence.placements import Placements
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.mean_auc import estimate_mean_auc
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries import losses
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import RowValue, SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.summaries.walk import RankTotals, walk_against


def _pairs(statistics: SufficientStatistics) -> ClassPairs:
    assert isinstance(statistics.ranks, ClassPairs)
    return statistics.ranks


class OneAgainstRestAuc(FunctionOfRanks):
    """The mean over the classes of each one's AUC, by its own column, against all other rows."""

    takes_groups = True
    is_share_of_pairs = True

    # Whether the other classes count by their rows. Otherwise each of them counts alike.
    by_rows: ClassVar[bool] = True

    @property
    def reads(self) -> str:
        return "proba"

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ranking.roc_auc_ovr(_pairs(statistics)))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_mean_auc(value, _pairs(statistics), self.by_rows, settings, design)

    def classes_left_out(self, statistics: SufficientStatistics) -> tuple[str, Array]:
        return "absent-classes", statistics.by_class.weight_sum == 0

    def influence(self, model: ModelRows) -> ByRow:
        (present,) = model.class_weight_sums.nonzero()
        total = np.zeros(len(model.rows.truth))
        for code in present.tolist():
            total += self.influence_on_column(model, code)
        return lambda span: total[span] / len(present)

    def influence_on_column(self, model: ModelRows, code: int) -> Floats:
        auc = ranking.class_aucs(_pairs(model.statistics).against_rest)[code]
        return _influence_on_auc(model, code, auc, None)

    def step(self, model: ModelRows) -> float:
        return super().step(model) / np.count_nonzero(model.class_weight_sums)

    def class_terms(self, model: ModelRows) -> Floats:
        return class_terms(ranking.class_aucs(_pairs(model.statistics).against_rest), None)

    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        def against_others(sums: RankTotals) -> Floats:
            return class_mean(ranking.roc_auc(sums), np.asarray(sums.negatives) if self.by_rows else None)

        # One class's column at a time, so that memory does not grow with the classes.
        (present,), table, total = model.class_weight_sums.nonzero(), model.output("proba"), np.zeros(1)
        for code in present.tolist():
            placements = Placements.of(table[:, code], model.rows.truth == code)
            total = total + resampler.walks(placements, code, against_others)
        return total / len(present)


class OneAgainstOneAuc(OneAgainstRestAuc):
    """Hand and Till's (2001) mean AUC over all pairs of classes."""

    by_rows: ClassVar[bool] = False

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ranking.roc_auc_ovo(_pairs(statistics)))

    def influence_on_column(self, model: ModelRows, code: int) -> Floats:
        """Each class's weights are scaled to sum to 1, so a row also dilutes the others of its class."""
        truth, sizes = model.rows.truth, model.class_weight_sums
        (present,), scales = sizes.nonzero(), np.nan_to_num(ratio(np.ones(1), sizes))
        auc = ranking.class_aucs(_pairs(model.statistics).one_against_one)[code]
        against_each = ranking.roc_auc(walk_against(model.statistics.rankings[code], code, present))
        dilution = np.zeros(len(sizes))
        dilution[present] = (auc - against_each) / (len(present) - 1)
        dilution[code] = 0
        direct = _influence_on_auc(model, code, auc, scales)
        influence: Floats = (direct + dilution.take(truth)) * scales.take(truth)
        return influence

    def class_terms(self, model: ModelRows) -> Floats:
        sums = _pairs(model.statistics).one_against_one
        as_positive, as_negative = ranking.class_aucs(sums), ranking.class_aucs_as_negative(sums)
        return class_terms(as_positive, None) + class_terms(as_negative, None)


def _influence_on_auc(model: ModelRows, code: int, auc: float, scales: Floats | None) -> Floats:
    placements = model.placements_by(model.output("proba")[:, code], code, scales)
    return placements.at(placements.auc_gradients(auc), EVERY_ROW)


@dataclass(eq=False)
class TopAccuracy(MeanOverRows):
    """The share of rows whose true class is among the `count` most probable.

    Of classes that tie, the one whose label sorts last is ahead, as in scikit-learn.
    """

    takes_groups = True
    count: int

    moves_in_steps: ClassVar[bool] = True
    heavy_tailed: ClassVar[bool] = False

    @property
    def reads(self) -> str:
        return "proba"

    @property
    def row_values(self) -> Sequence[RowValue]:
        return [RowValue(self.key, self.hits)]

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.probabilities is not None

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return statistics.mean_of(self.key)

    def by_row(self, model: ModelRows) -> ByRow:
        hits = self.hits(model.rows, model.name)
        assert hits is not None
        return hits

    def baseline(self, statistics: SufficientStatistics) -> float:
        sums = np.sort(statistics.by_class.weight_sum)
        return float(sums[-self.count :].sum() / sums.sum())

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        hits = self.moments(statistics)
        variance = hits.sums[..., 1, 2] / hits.weight_sum**2
        # The weights may make the misses count for more than their number says, but never for less.
        size = np.fmin(hits.size, ratio(value * (1 - value), variance))
        low, high, se = share_bounds(value, size, critical(settings.level, design))
        return estimate_of(value, low, high, se * design.design_effect**0.5, "wilson")

    def fewest_rows(self, level: float) -> int:
        return 0

    def step(self, model: ModelRows) -> float:
        return 1 / model.total

    def test(
        self, differences: Floats, spread: PairSpread, totals: RowTotals, settings: Settings
    ) -> tuple[str, Outcome]:
        exact = mcnemar_on_rows(differences, spread, totals, settings.level)
        return exact or super().test(differences, spread, totals, settings)

    def hits(self, rows: Rows, name: str) -> ByRow | None:
        """1 for each row whose true class is among the most probable, if the model has a table."""
        table, order = rows.models[name].table, rows.models[name].tie_order
        if table is None:
            return None
        if order is None:
            return lambda span: losses.among_top(rows.truth[span], table[span], self.count)
        place = np.argsort(order)
        return lambda span: losses.among_top(place[rows.truth[span]], table[span].take(order, 1), self.count)
