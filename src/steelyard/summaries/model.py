"""One model's rows as summaries, and the sufficient statistics that its metrics read from them."""

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.jit import in_blocks
from steelyard.rows.classes import Classes
from steelyard.rows.column import ByRow, Floats, Task
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights
from steelyard.summaries import losses
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.column_ranks import rank_columns
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.error_sizes import ErrorSizes
from steelyard.summaries.errors import Errors
from steelyard.summaries.moments import BLOCK, Moments, moments_of
from steelyard.summaries.ranks import Flagged, Outcome, Ranking, Ranks
from steelyard.summaries.reweighting import reweighted_confusion, reweighted_ranking
from steelyard.summaries.scatter import Scatter
from steelyard.summaries.walk import RankSums, walk


class RowValue(NamedTuple):
    """A number for each row, whose moments a metric wants gathered under `name`.

    `of` takes the rows and a model's name. It gives None where the model lacks the output that it reads.
    """

    name: str
    of: Callable[[Rows, str], ByRow | None]


@dataclass(frozen=True)
class ProbabilityLosses:
    """Exact and bounded. `clipped` is the mass of rows whose true class was given no chance at all."""

    log_loss: Moments
    brier: Moments
    clipped: float

    def __add__(self, other: "ProbabilityLosses") -> "ProbabilityLosses":
        return ProbabilityLosses(
            self.log_loss + other.log_loss, self.brier + other.brier, self.clipped + other.clipped
        )


@dataclass(frozen=True)
class SufficientStatistics:
    """What the formulas read; a metric whose part is None does not apply.

    `rankings` and `cutoff` are what `ranks` and `confusion` came from, for tests that go back to the rows.
    """

    task: Task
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

    def of(self, classes: Classes | None, rows: Rows | None, name: str) -> "SufficientStatistics":
        """The same statistics, which also tell their classes and keep their rows."""
        return replace(self, classes=classes, kept=None if rows is None else (rows, name))

    def mean_of(self, name: str) -> Moments:
        """The moments of a `RowValue`."""
        if name not in self.means:
            raise InputError(
                f"The metric {name!r} was not gathered from these rows. Name it in the `metrics=` of "
                "`summarize`, for every batch."
            )
        return self.means[name]

    def once(self, key: Hashable, work: Callable[[], Outcome]) -> Outcome:
        """What `work` gives, which is remembered under `key`, since it may take a pass over the rows."""
        known: dict[Hashable, Outcome] = vars(self).setdefault("_known", {})
        if key not in known:
            known[key] = work()
        return known[key]

    @property
    def has_positive_class(self) -> bool:
        return self.task == "binary"

    @property
    def score(self) -> Ranking | None:
        return self.rankings[0] if self.has_positive_class and self.rankings else None

    @property
    def effective_rows(self) -> float:
        """What the rows are worth in unweighted ones."""
        if self.errors is not None:
            return self.errors.truth.size
        weight_sum, squared_weight_sum = self.by_class
        return float(weight_sum.sum() ** 2 / squared_weight_sum.sum())

    @property
    def counts(self) -> Counts | None:
        return None if self.confusion is None else self.confusion.counts

    @cached_property
    def by_class(self) -> Flagged:
        """The mass and the squared weights of each true class."""
        if self.confusion is None:
            return self.rankings[0].whole
        return Flagged(self.confusion.counts.actual, self.confusion.squared_weight_counts.actual)


@dataclass(frozen=True)
class ModelSummary:
    """Everything but `rankings` is bounded in size, and can be merged.

    `rankings` holds a binary task's one score, a multiclass task's column for each class, or a
    regression's absolute errors (class 1 where the truth is above the prediction).
    """

    task: Task
    rankings: Sequence[Ranking] = field(default_factory=list)
    confusion: Confusion | None = None
    probabilities: ProbabilityLosses | None = None
    errors: Errors | None = None
    scatter: Scatter | None = None
    score_type: str = "float64"
    profile: ErrorProfile | None = None
    """Only the slices of a regression have it, to tell a weak slice from one of large values."""
    means: Mapping[str, Moments] = field(default_factory=dict)
    """The moments of each `RowValue` that was asked for, by name."""

    @property
    def score(self) -> Ranking | None:
        return self.rankings[0] if self.task == "binary" and self.rankings else None

    @property
    def scores_are_probabilities(self) -> bool:
        """Whether they lie from 0 to 1, but for rounding."""
        if self.score is None:
            return False
        lowest, highest = self.score.extent
        return lowest >= LOWEST_PROBABILITY and highest <= HIGHEST_PROBABILITY

    def cutoff(self, threshold: float) -> float:
        """A float32 score of 0.7 lies on the threshold 0.7, though as a float64 it is just below."""
        with np.errstate(over="ignore"):
            return min(threshold, float(np.dtype(self.score_type).type(threshold)))

    def reweighted(self, scales: Floats) -> "ModelSummary":
        """A binary model's summary with each true class's weights multiplied by its scale."""
        return replace(
            self,
            rankings=[reweighted_ranking(ranking, scales) for ranking in self.rankings],
            confusion=self.confusion and reweighted_confusion(self.confusion, scales),
            means={},
        )

    def extremes(self, statistics: SufficientStatistics) -> list[SufficientStatistics]:
        """The best and the worst that the exact statistics could be. There are none where these are exact."""
        return []

    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        """A slice takes both arguments from the whole, so that it is judged by the same rules."""
        if self.task == "regression":
            return SufficientStatistics(
                self.task, errors=self.errors, error_sizes=self.rankings[0], means=self.means
            )
        if self.score is None:
            ranks = ClassPairs.of(self.rankings) if self.rankings else None
            return SufficientStatistics(
                self.task, self.confusion, ranks, self.probabilities, rankings=self.rankings, means=self.means
            )
        confusion = self.confusion if cutoff is None else confusion_at(self.score, cutoff)
        probabilities = reduce(operator.add, self.score.map(score_losses)) if as_probabilities else None
        return SufficientStatistics(
            self.task, confusion, walk(self.score), probabilities, rankings=self.rankings, cutoff=cutoff,
            means=self.means,
        )  # fmt: skip


def summarize_model(
    rows: Rows, name: str, row_values: Sequence[RowValue] = (), for_plots: bool = True
) -> ModelSummary:
    def moments(values: ByRow) -> Moments:
        def block(span: slice) -> Moments:
            weights = rows.weights.take(span)
            return Moments.of(values(span), weights.weight_sum, weights.squared_weight_sum)

        return Moments.merged(in_blocks(block, len(rows.truth), BLOCK))

    summary = _summarize_outputs(rows, name, for_plots)
    means = {wanted.name: moments(values) for wanted in row_values if (values := wanted.of(rows, name))}
    return replace(summary, means=means) if means else summary


def _summarize_outputs(rows: Rows, name: str, for_plots: bool) -> ModelSummary:
    model, truth, weights = rows.models[name], rows.truth, rows.weights
    if rows.classes is None:
        assert model.pred is not None
        return _of_regression(truth, model.pred, weights, for_plots)
    classes = len(rows.classes.labels)
    predicted = model.predicted
    confusion = None if predicted is None else Confusion.of(truth, predicted, classes, weights)
    if model.score is not None:
        score_type = model.score.dtype.name if model.score.dtype.char in "ef" else "float64"
        ranks = Ranks.of(truth, model.score, 2, weights)
        return ModelSummary(rows.task, [ranks], confusion, score_type=score_type)
    if model.proba is None:
        return ModelSummary(rows.task, [], confusion)
    chances = losses.chance_of_truth(truth, model.proba)
    brier = moments_of(
        losses.squared_distance,
        truth,
        model.proba,
        weight_sum=weights.weight_sum,
        squared_weight_sum=weights.squared_weight_sum,
    )
    probabilities = _losses(chances, brier, weights.weight_sum, weights.squared_weight_sum)
    return ModelSummary(rows.task, rank_columns(truth, model.proba, weights), confusion, probabilities)


def _of_regression(truth: Floats, predicted: Floats, weights: Weights, for_plots: bool) -> ModelSummary:
    errors, residuals = Errors.of(truth, predicted, weights), np.empty(len(truth))
    in_blocks(lambda rows: np.subtract(truth[rows], predicted[rows], out=residuals[rows]), len(truth))
    scatter = Scatter.of(truth, predicted, residuals, weights, errors) if for_plots else None
    profile = None if for_plots else ErrorProfile.of(predicted, residuals, weights)
    sizes = ErrorSizes(residuals, weights.weight_sum, weights.squared_weight_sum)
    return ModelSummary("regression", [sizes], errors=errors, scatter=scatter, profile=profile)


def confusion_at(score: Ranking, cutoff: float) -> Confusion:
    """The confusion matrix of flagging each row with `score >= cutoff`."""
    weight_sum, squared_weight_sum = (
        np.column_stack([part[:, 0] - part[:, 1], part[:, 1]]).ravel()
        for part in score.flagged(np.array([-np.inf, cutoff]))
    )
    return Confusion.of_table(
        weight_sum, 2, None if np.array_equal(weight_sum, squared_weight_sum) else squared_weight_sum
    )


def _losses(
    chances: Floats, brier: Moments, weight_sum: Floats | None, squared_weight_sum: Floats | None
) -> ProbabilityLosses:
    hopeless = chances < losses.SMALLEST_PROBABILITY
    clipped = np.count_nonzero(hopeless) if weight_sum is None else weight_sum[hopeless].sum()
    log_loss = moments_of(
        losses.log_loss, chances, weight_sum=weight_sum, squared_weight_sum=squared_weight_sum
    )
    return ProbabilityLosses(log_loss, brier, float(clipped))


def score_losses(part: Ranks) -> ProbabilityLosses:
    def of_class(code: int) -> ProbabilityLosses:
        scores, weight_sum, squared_weight_sum = part.run(code)
        if len(scores) and (scores[0] < 0 or scores[-1] > 1):
            scores = scores.clip(0, 1)
        brier = moments_of(
            partial(losses.squared_error, code),
            scores,
            weight_sum=weight_sum,
            squared_weight_sum=squared_weight_sum,
        )
        return _losses(scores if code else 1 - scores, brier, weight_sum, squared_weight_sum)

    return of_class(0) + of_class(1)
