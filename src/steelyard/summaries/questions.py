"""Questions about rankings as plain values, so that many can go to a cluster in one job."""

from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.ranks import Ranking, Ranks

Work = Callable[[Ranks], Any]


class Question(NamedTuple):
    """Some work to be done on each part of a ranking, as by `ranking.map(work)`."""

    ranking: Ranking
    work: Work

    @classmethod
    def flagged(cls, ranking: Ranking, thresholds: Floats | Sequence[float]) -> "Question":
        return cls(ranking, methodcaller("flagged", np.array(thresholds, float)))

    @classmethod
    def cutoffs(cls, ranking: Ranking, weight_sums: Floats, classes: Sequence[int] = (0, 1)) -> "Question":
        return cls(ranking, methodcaller("cutoffs", np.array(weight_sums, float), list(map(int, classes))))


# Each batch is answered before the next is made, so a later one may rest on the answers to earlier ones.
QuestionBatches = Iterator[list[Question]]
