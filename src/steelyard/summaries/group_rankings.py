"""The rankings of many groups, read as one with a leading axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.group_axis import stacked
from steelyard.summaries.ranks import Flagged, Ranking, Ranks, Returned


@dataclass(frozen=True, eq=False)
class GroupRankings(Ranking):
    """One ranking for each group. It tells each group's totals and quantiles, but has no parts to walk."""

    members: Sequence[Ranking]

    def map(self, work: Callable[[Ranks], Returned]) -> list[Returned]:
        raise TypeError("A metric that walks a ranking must leave `takes_groups` false.")

    @cached_property
    def whole(self) -> Flagged:
        return stacked([member.whole for member in self.members])

    def cutoffs(self, weight_sums: Floats, classes: Sequence[int] = (0, 1)) -> Floats:
        lines = zip(self.members, np.ascontiguousarray(weight_sums), strict=True)
        return np.array([member.cutoffs(line, classes) for member, line in lines])
