"""Scores sorted within each true class: all that a ranking metric, a curve or a threshold needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import UNWEIGHTED, Weights
from steelyard.summaries.searching import (
    amounts_from,
    class_sums,
    first_distinct,
    highest_cutoffs,
    running_sums,
)
from steelyard.summaries.sorting import class_starts, sort_by_class, sort_with_weights

Returned = TypeVar("Returned")


class ClassScores(NamedTuple):
    """One class's scores in rising order, with their weights and squared weights (see `Weights`)."""

    scores: Floats
    weight_sum: Floats | None
    squared_weight_sum: Floats | None


class Flagged(NamedTuple):
    """The sums of weights and of squared weights with `score >= threshold`, as [class, threshold]."""

    weight_sum: Floats
    squared_weight_sum: Floats


class Ranking(ABC):
    """Each class's sorted scores. They grow with the rows, so they may lie on disk or on a cluster.

    Everything is read through `map`, in parts that cover disjoint ranges of the score.
    """

    @abstractmethod
    def map(self, work: Callable[["Ranks"], Returned]) -> list[Returned]:
        """Run `work` on each part, from the highest scores down. Equal scores are never in two parts."""

    @cached_property
    def whole(self) -> Flagged:
        """The sums of weights and of squared weights of each class."""
        parts = self.map(lambda part: part.own)
        return Flagged(*np.sum(parts, axis=0))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The lowest score and the highest."""
        scores = np.concatenate(self.map(Ranks.class_extremes))
        return float(scores.min()), float(scores.max())

    def flagged(self, thresholds: Floats) -> Flagged:
        return Flagged(*np.sum(self.map(lambda part: part.flagged_here(thresholds)), axis=0))

    def cutoffs(self, weight_sums: Floats, classes: Sequence[int] = (0, 1)) -> Floats:
        """For each sum of weights, the highest score that flags that much of these classes; else -inf."""
        chosen = np.array(classes, np.int64)

        def within(part: Ranks) -> Floats:
            left = weight_sums - part.weight_above[chosen].sum()
            return highest_cutoffs(part.scores, part.starts, part.weight_from, chosen, left)

        highest: Floats = np.max(self.map(within), axis=0)
        return highest

    def distinct(self, most: int) -> Floats | None:
        """The distinct scores, rising, or None where there are more than `most`."""
        parts = self.map(
            lambda part: np.concatenate([first_distinct(run.scores, most + 1) for run in part.runs()])
        )
        scores = np.unique(np.concatenate(parts))
        return scores if len(scores) <= most else None


@dataclass(frozen=True, eq=False)
class Ranks(Ranking):
    """A ranking in memory, or one part of a larger one.

    Class k's scores are `scores[starts[k]:starts[k + 1]]`, rising, with repeats. `weight_sum` is None where
    every entry counts once. A part knows each class's weight `above` it, and its `totals` in the whole.
    """

    scores: Floats
    starts: Array
    weight_sum: Floats | None = None
    squared_weight_sum: Floats | None = None
    above: Floats | None = None
    totals: Floats | None = None

    @classmethod
    def of(cls, truth: Array, scores: Array, classes: int = 2, weights: Weights = UNWEIGHTED) -> "Ranks":
        return cls.of_entries(truth, scores, classes, weights.weight_sum, weights.squared_weight_sum)

    @classmethod
    def of_entries(
        cls,
        truth: Array,
        scores: Array,
        classes: int,
        weight_sum: Floats | None,
        squared_weight_sum: Floats | None,
    ) -> "Ranks":
        if scores.dtype.char not in "fd":
            scores = scores.astype(np.float64)
        starts = class_starts(truth, classes)
        if weight_sum is None:
            return cls(sort_by_class(scores, truth, starts), starts)
        rising, weight_sums, squared_weight_sums = sort_with_weights(
            scores, truth, starts, weight_sum, squared_weight_sum
        )
        return cls(rising, starts, weight_sums, squared_weight_sums)

    def map(self, work: Callable[["Ranks"], Returned]) -> list[Returned]:
        return [work(self)]

    @property
    def classes(self) -> int:
        return len(self.starts) - 1

    def truth(self) -> Array:
        """The class of each entry."""
        return np.repeat(np.arange(self.classes, dtype=np.int32), np.diff(self.starts))

    def class_extremes(self) -> Floats:
        """The lowest and the highest score of each class that has any."""
        (held,) = np.diff(self.starts).nonzero()
        return self.scores.take(np.concatenate([self.starts[held], self.starts[held + 1] - 1]))

    def weight_sums(self) -> Floats:
        return np.ones(len(self.scores)) if self.weight_sum is None else self.weight_sum

    def squared_weight_sums(self) -> Floats:
        return self.weight_sums() if self.squared_weight_sum is None else self.squared_weight_sum

    def run(self, code: int) -> ClassScores:
        span = slice(self.starts[code], self.starts[code + 1])
        weight_sum, squared_weight_sum = self.weight_sum, self.squared_weight_sum
        return ClassScores(
            self.scores[span],
            None if weight_sum is None else weight_sum[span],
            None if squared_weight_sum is None else squared_weight_sum[span],
        )

    def runs(self) -> list[ClassScores]:
        return [self.run(code) for code in range(self.classes)]

    @cached_property
    def own(self) -> Flagged:
        """The sums of weights and of squared weights of each class in this part."""
        weight_sum = class_sums(self.weight_sum, self.starts)
        return Flagged(
            weight_sum,
            weight_sum
            if self.squared_weight_sum is None
            else class_sums(self.squared_weight_sum, self.starts),
        )

    @property
    def weight_above(self) -> Floats:
        return np.zeros(self.classes) if self.above is None else self.above

    @property
    def weight_in_all(self) -> Floats:
        return self.own.weight_sum if self.totals is None else self.totals

    @cached_property
    def weight_from(self) -> Floats | None:
        """The weight from each entry to the top of its class in this part."""
        return None if self.weight_sum is None else running_sums(self.weight_sum, self.starts)

    @cached_property
    def squared_weight_from(self) -> Floats | None:
        return None if self.squared_weight_sum is None else running_sums(self.squared_weight_sum, self.starts)

    def flagged_here(self, thresholds: Floats) -> Flagged:
        """The sums that each threshold flags in this part alone."""
        weight_sum = amounts_from(self.scores, self.starts, self.weight_from, thresholds)
        weighted = self.squared_weight_sum is not None
        return Flagged(
            weight_sum,
            amounts_from(self.scores, self.starts, self.squared_weight_from, thresholds)
            if weighted
            else weight_sum,
        )
