"""One model's rows as summaries, and the sufficient statistics that its metrics read from them."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, ByRow, Floats, TaskName
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries import losses
from steelyard.summaries.blocks import GroupBlocks
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_axis import Numbers, plain_numbers, stacked, sums_by_group
from steelyard.summaries.group_rankings import GroupRankings
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.moments import Moments, moments_of
from steelyard.summaries.ranks import Flagged, Ranking, Ranks, Returned
from steelyard.summaries.reweighting import reweighted_confusion, reweighted_ranking
from steelyard.summaries.scatter import Scatter
from steelyard.summaries.walk import RankSums

# The names under which `means` has the exact log loss of each class of a binary model with logits.
LOGIT_LOSSES = ("log loss of class 0", "log loss of class 1")


class RowValue(NamedTuple):
    """A number for each row, whose moments a metric wants gathered under `name`.

    `of` takes the rows and a model's name. It gives None where the model lacks the output that it reads.
    """

    name: str
    of: Callable[[Rows, str], ByRow | None]

    @property
    def key(self) -> str:
        """The key of the metric that wants it. A name may add to that key after a ">"."""
        return self.name.partition(" > ")[0]


@dataclass(frozen=True)
class ProbabilityLosses:
    """The moments of log loss and of the Brier score.

    `clipped` is the sum of the weights of the rows whose true class was given no chance at all.
    """

    log_loss: Moments
    brier: Moments
    clipped: Numbers

    def __add__(self, other: "ProbabilityLosses") -> "ProbabilityLosses":
        return ProbabilityLosses(
            self.log_loss + other.log_loss, self.brier + other.brier, self.clipped + other.clipped
        )


@dataclass(frozen=True)
class SufficientStatistics:
    """What the formulas read; a metric whose part is None does not apply.

    `rankings` and `cutoff` are what `ranks` and `confusion` came from, for tests that go back to the rows.
    """

    task: TaskName
    confusion: Confusion | None = None
    ranks: RankSums | ClassPairs | None = None
    probabilities: ProbabilityLosses | None = None
    errors: Errors | None = None
    error_sizes: Ranking | None = None
    rankings: Sequence[Ranking] = field(default_factory=list)
    cutoff: float | None = None
    means: Mapping[str, Moments] = field(default_factory=dict)
    classes: Classes | None = None
    kept: tuple[Rows, str] | None = None
    """The rows themselves and the model's name, where the rows are at hand."""
    blocks: GroupBlocks | None = None
    """The way back to the rows, where they are not at hand but can be gone through again."""
    name: str = ""
    has_positive_class: bool = False
    row_outputs: frozenset[str] = frozenset()
    """The kinds of output, where metrics read them from `kept` alone. Such statistics have no group axis."""
    shape: tuple[int, ...] = ()
    """The leading axis that every part has, where these are the statistics of many groups."""

    @classmethod
    def stacked(cls, parts: Sequence["SufficientStatistics"]) -> "SufficientStatistics":
        """The statistics of each group, as one with a group axis."""
        first = parts[0]
        rankings = [GroupRankings([part.rankings[0] for part in parts])] if first.rankings else []
        return replace(
            first,
            confusion=first.confusion
            and Confusion.stacked([part.confusion for part in parts if part.confusion]),
            **{
                name: stacked([getattr(part, name) for part in parts])
                for name in ("ranks", "probabilities", "errors", "means")
            },
            error_sizes=first.error_sizes
            and GroupRankings([part.error_sizes for part in parts if part.error_sizes]),
            rankings=rankings,
            kept=None,
            blocks=None,
            shape=(len(parts),),
        )

    def of(self, classes: Classes | None, rows: Rows | None, name: str) -> "SufficientStatistics":
        """The same statistics, which also tell their classes and keep their rows."""
        return replace(self, classes=classes, name=name, kept=None if rows is None else (rows, name))

    def mean_of(self, name: str) -> Moments:
        """The moments of a `RowValue`."""
        if name not in self.means:
            raise InputError(
                "The metric {name!r} was not gathered from these rows. Name it in the `metrics=` of "
                "`summarize`, for every batch.",
                name=name.partition(" > ")[0],
            )
        return self.means[name]

    def once(self, key: Hashable, work: Callable[[], Returned]) -> Returned:
        """What `work` gives, which is remembered under `key`, since it may take a pass over the rows."""
        known: dict[Hashable, Returned] = vars(self).setdefault("_known", {})
        if key not in known:
            known[key] = work()
        return known[key]

    def remembering(self, **changes: Any) -> "SufficientStatistics":
        """A copy with these changes, which still knows all that `once` has worked out."""
        changed = replace(self, **changes)
        vars(changed)["_known"] = dict(vars(self).get("_known", {}))
        return changed

    @property
    def score(self) -> Ranking | None:
        return self.rankings[0] if self.has_positive_class and self.rankings else None

    @property
    def is_unbounded(self) -> bool:
        """Whether a row's value has no ceiling, so that a small sample may have missed far worse ones."""
        return self.errors is not None

    @property
    def effective_rows(self) -> Numbers:
        """The effective size, which is the number of unweighted rows that would be as precise."""
        if self.errors is not None:
            return self.errors.truth.size
        weight_sum, squared_weight_sum = self.by_class
        return plain_numbers(effective_size(weight_sum.sum(axis=-1), squared_weight_sum.sum(axis=-1)))

    @property
    def counts(self) -> Counts | None:
        return None if self.confusion is None else self.confusion.counts

    @cached_property
    def by_class(self) -> Flagged:
        """The sum of weights and the sum of squared weights of each true class."""
        if self.confusion is None:
            return Flagged(*(part.reshape(*self.shape, -1) for part in self.rankings[0].whole))
        return Flagged(self.confusion.counts.actual, self.confusion.squared_weight_counts.actual)


@dataclass(frozen=True)
class ModelSummary:
    """The parts that a task may summarize a model with. Each task has a subclass that reads its own.

    Everything but `rankings` is bounded in size, and can be merged.

    `rankings` holds a binary task's one score, a multiclass task's column for each class, or a
    regression's absolute errors (class 1 where the truth is above the prediction).
    """

    task: TaskName
    rankings: Sequence[Ranking] = field(default_factory=list)
    confusion: Confusion | None = None
    probabilities: ProbabilityLosses | None = None
    errors: Errors | None = None
    scatter: Scatter | None = None
    score_type: str = "float64"
    is_negated: bool = False
    """Whether the scores are the user's with the other sign, which are never probabilities."""
    profile: ErrorProfile | None = None
    """Only the slices of a regression have it, to tell a weak slice from one of large values."""
    means: Mapping[str, Moments] = field(default_factory=dict)
    """The moments of each `RowValue` that was asked for, and any of the task's own, by name."""
    histograms: Mapping[str, Histogram] = field(default_factory=dict)
    """Any histograms of the task's own, by name. Batches merge and store them, as they do `means`."""
    shape: tuple[int, ...] = ()
    """The leading axis of a summary of many groups. Its rankings hold each group's classes in turn."""
    group_profiles: Sequence[ErrorProfile] = ()
    """In a summary of many groups, the `profile` of each."""
    confidence: Floats | None = None
    """The `confidence_sums` of the predicted class. Slices do not have them."""
    tempering: Floats | None = None
    """The `tempering_sums` of a table of probabilities. Slices do not have them."""
    kept: KeptRows | None = None
    """The rows themselves, in a task whose metrics read several values of one row together."""
    blocks: GroupBlocks | None = None
    """The way back to the rows, where they are not at hand but can be gone through again."""

    @property
    def score(self) -> Ranking | None:
        """The ranking of the positive class's score, in a task that has one."""
        return None

    @property
    def scores_are_probabilities(self) -> bool:
        """Whether they lie from 0 to 1, but for rounding."""
        if self.score is None or self.is_negated:
            return False
        lowest, highest = self.score.extent
        return lowest >= LOWEST_PROBABILITY and highest <= HIGHEST_PROBABILITY

    def cutoff(self, threshold: float) -> float:
        """A float32 score of 0.7 lies on the threshold 0.7, though as a float64 it is just below."""
        with np.errstate(over="ignore"):
            return min(threshold, float(np.dtype(self.score_type).type(threshold)))

    def reweighted(self, scales: Floats) -> "ModelSummary":
        """A binary model's summary with each true class's weights multiplied by its scale."""
        by_code = np.tile(scales, math.prod(self.shape))
        return replace(
            self,
            rankings=[reweighted_ranking(ranking, by_code) for ranking in self.rankings],
            confusion=self.confusion and reweighted_confusion(self.confusion, scales),
            blocks=self.blocks and replace(self.blocks, scales=scales),
            means={
                name: replace(own, sums=own.sums * [[scale], [scale * scale]])
                for name, scale in zip(LOGIT_LOSSES, scales.tolist(), strict=True)
                if (own := self.means.get(name))
            },
        )

    def extremes(self, statistics: SufficientStatistics) -> list[SufficientStatistics]:
        """The best and the worst that the exact statistics could be. There are none where these are exact."""
        return []

    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        """What the metrics read. A slice takes both arguments from the whole, so as to be judged alike."""
        return SufficientStatistics(
            self.task, self.confusion, means=self.means, shape=self.shape, blocks=self.blocks
        )


def confusion_at(score: Ranking, cutoff: float, shape: tuple[int, ...] = ()) -> Confusion:
    """The confusion matrix of flagging each row with `score >= cutoff`, for any `shape` of groups."""
    weight_sum, squared_weight_sum = (
        np.column_stack([part[:, 0] - part[:, 1], part[:, 1]]).reshape(*shape, 4)
        for part in score.flagged(np.array([-np.inf, cutoff]))
    )
    return Confusion.of_table(
        weight_sum, 2, None if np.array_equal(weight_sum, squared_weight_sum) else squared_weight_sum
    )


def weight_of_marked(marks: Array, weight_sum: Floats | None, starts: Array | None) -> Numbers:
    """The sum of the weights of the marked rows, in each group."""
    (rows,) = marks.nonzero()
    return sums_by_group(rows, np.ones(len(rows)) if weight_sum is None else weight_sum[rows], starts)


def _losses(
    chances: Floats,
    brier: Moments,
    weight_sum: Floats | None,
    squared_weight_sum: Floats | None,
    starts: Array | None = None,
) -> ProbabilityLosses:
    clipped = weight_of_marked(chances < losses.SMALLEST_PROBABILITY, weight_sum, starts)
    log_loss = moments_of(
        losses.log_loss, chances, weight_sum=weight_sum, squared_weight_sum=squared_weight_sum, starts=starts
    )
    return ProbabilityLosses(log_loss, brier, clipped)


def score_losses(part: Ranks) -> ProbabilityLosses:
    """The losses of scores that are the probability of class 1, or lie a rounding error outside its range."""

    def of_class(code: int) -> ProbabilityLosses:
        (scores, *weights), starts = part.run(code), None
        if part.classes > 2:  # These are many groups, each with a run of this class.
            own, starts = part.truth() % 2 == code, np.append(0, np.diff(part.starts)[code::2].cumsum())
            scores = part.scores[own].clip(0, 1)
            weights = [
                None if each is None else each[own] for each in (part.weight_sum, part.squared_weight_sum)
            ]
        elif len(scores) and (scores[0] < 0 or scores[-1] > 1):
            scores = scores.clip(0, 1)
        weight_sum, squared_weight_sum = weights
        brier = moments_of(
            partial(losses.squared_error, code),
            scores,
            weight_sum=weight_sum,
            squared_weight_sum=squared_weight_sum,
            starts=starts,
        )
        return _losses(scores if code else 1 - scores, brier, weight_sum, squared_weight_sum, starts)

    return of_class(0) + of_class(1)
