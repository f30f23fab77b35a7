"""A model whose scores were put in bins, and the extremes that its exact scores could have given."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.binning import Binned, Binning
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.model import ModelSummary, ProbabilityLosses, SufficientStatistics, score_losses
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.reweighting import reweighted_ranks
from steelyard.summaries.walk import walk

# Tied positives share their last one's precision, so the worst order splits them into this many parts in all.
_PARTS = 4096


@dataclass(frozen=True, kw_only=True)
class BinnedModel(ModelSummary):
    """`rankings` have each row at its bin's lower edge, and `class_means` at its class's mean in that bin.

    `probabilities` were summed before binning, so they are exact until the classes are reweighted.
    Then they come from the class means, and `worst_probabilities` is the most that they could be.
    """

    binning: Binning
    summary_type: type[ModelSummary]
    class_means: list[Binned]
    worst_probabilities: ProbabilityLosses | None = None

    @classmethod
    def of(cls, model: ModelSummary, binning: Binning) -> "BinnedModel":
        binned = [ranking for ranking in model.rankings if isinstance(ranking, Binned)]
        at_edges = replace(model, rankings=[binning.at_edges(ranks) for ranks in binned])
        return cls(**vars(at_edges), binning=binning, summary_type=type(model), class_means=binned)

    @cached_property
    def _at_edges(self) -> ModelSummary:
        """The same parts as the task's own kind of summary."""
        return self.summary_type(**{part.name: getattr(self, part.name) for part in fields(ModelSummary)})

    @property
    def score(self) -> Ranking | None:
        return self._at_edges.score

    @cached_property
    def at_bin_means(self) -> Binned:
        """Calibration reads these, since scores at their bins' lower edges would all look too low."""
        return self.binning.at_means(self.class_means[0])

    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        statistics = self._at_edges.statistics(cutoff, False)
        return replace(statistics, probabilities=self.probabilities) if as_probabilities else statistics

    def reweighted(self, scales: Floats) -> "BinnedModel":
        model = super().reweighted(scales)
        means = reweighted_ranks(self.class_means[0], scales)
        assert isinstance(model, BinnedModel)
        assert isinstance(means, Binned)
        if self.probabilities is None:
            return replace(model, class_means=[means])
        exact, before, after = self.probabilities, score_losses(self.class_means[0]), score_losses(means)

        # A convex loss is least at the mean. What the means leave out may all belong to the heavier class.
        def worst(exact: Moments, before: Moments, after: Moments) -> Moments:
            left_out = max(exact.mean - before.mean, 0) * exact.weight_sum
            return replace(after, mean=after.mean + left_out * float(scales.max()) / after.weight_sum)

        most = replace(
            after,
            log_loss=worst(exact.log_loss, before.log_loss, after.log_loss),
            brier=worst(exact.brier, before.brier, after.brier),
        )
        return replace(model, class_means=[means], probabilities=after, worst_probabilities=most)

    def extremes(self, statistics: SufficientStatistics) -> list[SufficientStatistics]:
        """The statistics had every bin held its positives above its negatives, and had it held them below."""
        rankings = [ranking for ranking in self.rankings if isinstance(ranking, Binned)]
        if not any(ranking.level for ranking in rankings):
            return []
        positives = [1] if self.score is not None else range(len(rankings))

        def in_order(side: int) -> SufficientStatistics:
            untied = [_untied(ranking, code, side) for code, ranking in zip(positives, rankings, strict=True)]
            sums = ClassPairs.of(untied) if self.score is None else walk(untied[0])
            return replace(statistics, ranks=sums, rankings=untied)

        best, worst = in_order(1), in_order(-1)
        if statistics.probabilities is not None and self.worst_probabilities is not None:
            worst = replace(worst, probabilities=self.worst_probabilities)
        return [best, worst]


def _untied(ranks: Binned, positive: int, side: int) -> Ranks:
    """Break the ties in each bin, by putting its positives above its other rows (`side` 1) or below (-1).

    The scores of the result tell only the order.
    """
    if not ranks.level:
        return ranks
    truth, weight_sums = ranks.truth(), ranks.weight_sums()
    parts, is_positive = np.ones(len(truth), np.intp), truth == positive
    if side < 0 and ranks.classes == 2:
        parts[is_positive] = np.ceil(weight_sums[is_positive] / ranks.whole.weight_sum[positive] * _PARTS)
    ends = np.cumsum(parts)
    entry = np.repeat(np.arange(len(parts)), parts)
    within = (np.arange(len(entry)) - (ends - parts)[entry]) / parts[entry]
    places = 4.0 * np.unique(ranks.scores, return_inverse=True)[1] + 1.5 * side * is_positive
    return Ranks(
        places[entry] + within,
        np.append(0, ends)[ranks.starts].astype(ranks.starts.dtype),
        (weight_sums / parts)[entry],
        (ranks.squared_weight_sums() / parts)[entry],
    )
