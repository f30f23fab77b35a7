"""The slices in which a multilabel model errs more than on other rows with similar predictions."""

import numpy as np

from steelyard.inference.excess_loss import ExcessLoss, Misranking, RowLosses, mistakes_by_row
from steelyard.results.assessed import Details
from steelyard.rows.column import Floats
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Ranks
from steelyard.tasks.multilabel.summary import LabelRows, of_labels
from steelyard.tasks.slices import SlicedModel


class LabelLosses:
    """Each label's binary loss, less the mean loss of that label's band of predictions on all the rows.

    A row's excess losses are added up before any test, since they move together.
    """

    def __init__(self, whole: LabelRows) -> None:
        self._misrankings = {}
        if whole.score is not None:
            for at, truth in enumerate(whole.truth):
                if 0 < np.count_nonzero(truth) < len(truth):
                    self._misrankings[at] = Misranking(Ranks.of(truth, whole.score[at], 2, whole.weights), 1)
        self._labels = list(range(len(whole.truth)) if whole.score is None else self._misrankings)
        weights, self._means, self._mean = _amounts(whole)[0], {}, 0.0
        for at in self._labels:
            losses = self._of_label(whole, at)
            totals, sizes = (
                np.bincount(losses.bands, each, losses.band_count)
                for each in (weights * losses.values, weights)
            )
            self._means[at] = totals / np.where(sizes > 0, sizes, 1)
            self._mean += totals.sum() / whole.totals[0]

    def _of_label(self, rows: LabelRows, at: int) -> RowLosses:
        if rows.score is not None:
            return self._misrankings[at].by_row(rows.truth[at], rows.score[at])
        assert rows.pred is not None
        return mistakes_by_row(rows.truth[at], rows.pred[at], 2)

    def by_row(self, rows: LabelRows) -> RowLosses:
        """The excess of each row, on top of the mean loss of all the rows, in a single band."""
        values = np.full(len(rows.kept), self._mean)
        for at in self._labels:
            losses = self._of_label(rows, at)
            values += losses.values - self._means[at].take(losses.bands)
        return RowLosses(np.zeros(len(values), np.uint8), 1, values)

    def sums(self, rows: LabelRows) -> Floats:
        losses = self.by_row(rows)
        sums: Floats = losses.sums(losses.bands, 1, *_amounts(rows))[0]
        return sums


def _amounts(rows: LabelRows) -> tuple[Floats, Floats]:
    weights, squared = rows.weights.weight_sum, rows.weights.squared_weight_sum
    weights = np.ones(len(rows.kept)) if weights is None else weights
    return weights, weights if squared is None else squared


def label_losses(whole: SufficientStatistics) -> LabelLosses:
    return whole.once(LabelLosses, lambda: LabelLosses(of_labels(whole).rows))


def weak_multilabel_slices(slicing: SlicedModel) -> dict[str, Details]:
    if not slicing.behind:
        return {}
    rows = of_labels(slicing.whole.statistics).rows
    losses = label_losses(slicing.whole.statistics)
    whole, weak = losses.sums(rows), dict[str, Details]()
    for name, part in slicing.slices.items():
        if name in slicing.behind:
            excess = ExcessLoss.of(losses.sums(of_labels(part.estimator().statistics).rows), whole)
            if excess.is_real(slicing.level, part.design("hamming_loss", "roc_auc_macro")):
                weak[name] = {}
    return weak
