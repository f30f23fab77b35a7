"""The same rows with each true class's weights multiplied by a factor, as for another mix of classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.ranks import Flagged, Ranking, Ranks, Returned


def reweighted_rows(rows: Rows, scales: Floats) -> Rows:
    factors, weight = scales[rows.truth], rows.weights.weight
    return replace(
        rows, weights=replace(rows.weights, weight=factors if weight is None else weight * factors)
    )


def reweighted_confusion(confusion: Confusion, scales: Floats) -> Confusion:
    return confusion.scaled(scales[confusion.truth])


def reweighted_ranking(ranking: Ranking, scales: Floats) -> Ranking:
    """Ranks in memory are reweighted once, and those on disk or on a cluster whenever a part is read."""
    return reweighted_ranks(ranking, scales) if isinstance(ranking, Ranks) else _Reweighted(ranking, scales)


def reweighted_ranks(ranks: Ranks, scales: Floats) -> Ranks:
    factors = scales[ranks.truth()]
    return replace(
        ranks,
        weight_sum=ranks.weight_sums() * factors,
        squared_weight_sum=ranks.squared_weight_sums() * factors**2,
        above=None if ranks.above is None else ranks.above * scales,
        totals=None if ranks.totals is None else ranks.totals * scales,
    )


@dataclass(frozen=True, eq=False)
class _Reweighted(Ranking):
    ranking: Ranking
    scales: Floats

    def map(self, work: Callable[[Ranks], Returned]) -> list[Returned]:
        return self.ranking.map(partial(_on_reweighted, work, self.scales))

    @cached_property
    def whole(self) -> Flagged:
        weight_sum, squared_weight_sum = self.ranking.whole
        return Flagged(weight_sum * self.scales, squared_weight_sum * self.scales**2)

    @cached_property
    def extent(self) -> tuple[float, float]:
        return self.ranking.extent

    def distinct(self, most: int) -> Floats | None:
        return self.ranking.distinct(most)


def _on_reweighted(work: Callable[[Ranks], Returned], scales: Floats, part: Ranks) -> Returned:
    return work(reweighted_ranks(part, scales))
