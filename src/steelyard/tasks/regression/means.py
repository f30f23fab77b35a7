"""A regression's metrics that are a mean error, or a mean error beside a mean of the truth."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from steelyard.families.linearized import LinearizedMetric
from steelyard.families.means import FunctionOfMeans, MeanOverRows
from steelyard.families.metric import GateQuestion
from steelyard.formulas import regression
from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import EVERY_ROW, ByRow, ModelRows
from steelyard.inference.intervals.means import estimate_mean_error
from steelyard.inference.intervals.ratios import estimate_ratio
from steelyard.inference.intervals.regression import estimate_r2
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries import losses
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import RowValue, SufficientStatistics
from steelyard.summaries.moments import Moments

Loss = Callable[[Floats, Floats], Floats]


def errors_of(statistics: SufficientStatistics) -> Errors:
    assert statistics.errors is not None
    return statistics.errors


def of_each_row(loss: Loss, rows: Rows, name: str) -> ByRow | None:
    """A function of each row's truth and prediction, or None where the rows are no regression's."""
    predicted = rows.models[name].pred
    if rows.classes is not None or predicted is None:
        return None
    return lambda span: loss(rows.truth[span], predicted[span])


class OfErrors:
    """What the metrics of a regression's errors have in common."""

    takes_groups = True
    reads = "pred"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.error_sizes is not None


@dataclass(eq=False)
class MeanError(OfErrors, MeanOverRows):
    """The mean of a `loss` whose moments every summary holds.

    `of_the_mean` gives what always guessing the truth's mean would score, where the summary tells that.
    `rows_without_loss` counts the rows that have no such loss. One of them leaves the mean undefined.
    """

    loss: Loss
    held: Callable[[Errors], Moments]
    estimate: Callable[[Errors, float, Design], Estimate]
    of_the_mean: Callable[[Errors], float] | None = None
    rows_without_loss: Callable[[Errors], Numbers] = lambda _: 0

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return self.held(errors_of(statistics))

    def value(self, statistics: SufficientStatistics) -> Numbers:
        is_undefined = self.rows_without_loss(errors_of(statistics))
        return plain_numbers(np.where(is_undefined, np.nan, super().value(statistics)))

    def by_row(self, model: ModelRows) -> ByRow:
        return lambda span: self.loss(model.rows.truth[span], model.predicted[span])

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan if self.of_the_mean is None else self.of_the_mean(errors_of(statistics))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return self.estimate(errors_of(statistics), settings.level, design)


@dataclass(eq=False)
class MeanSquaredError(MeanError):
    """The mean square, whose gate allows for large errors that a small sample lacks."""

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        if question.at_least:
            return estimate.low
        rows = question.statistics.effective_rows / question.design.design_effect
        return max(estimate.high, estimate.value * (1 + corrections.GATE_UNSEEN_SQUARES / rows))


@dataclass(eq=False)
class ExtraError(OfErrors, MeanOverRows):
    """The mean of a `loss` that is gathered only when it is asked for.

    `out_of_range` gives 1 for each row that has no such loss. One of them leaves the mean undefined.
    """

    loss: Loss
    out_of_range: Loss | None = None

    @property
    def row_values(self) -> Sequence[RowValue]:
        values = [RowValue(self.key, partial(of_each_row, self._loss_or_zero))]
        if self.out_of_range is not None:
            values.append(RowValue(f"{self.key} > range", partial(of_each_row, self.out_of_range)))
        return values

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return statistics.mean_of(self.key)

    def value(self, statistics: SufficientStatistics) -> Numbers:
        losses, *out_of_range = (statistics.mean_of(value.name) for value in self.row_values)
        return plain_numbers(np.where(sum(marks.high for marks in out_of_range), np.nan, losses.mean))

    def by_row(self, model: ModelRows) -> ByRow:
        return lambda span: self.loss(model.rows.truth[span], model.predicted[span])

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_mean_error(self.moments(statistics), 1.0, settings.level, design)

    def _loss_or_zero(self, truth: Floats, predicted: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(self.loss(truth, predicted), posinf=0)


@dataclass(eq=False)
class RSquared(OfErrors, FunctionOfMeans):
    """1 − MSE / the truth's variance. All models share that variance, so the paired test is the MSE's."""

    mse: MeanError

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return regression.r2(errors_of(statistics))

    def baseline(self, statistics: SufficientStatistics) -> float:
        return 0.0

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_r2(errors_of(statistics), settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        errors, truth, loss = errors_of(model.statistics), model.rows.truth, self.mse.by_row(model)
        unexplained, scale = 1 - self.value(model.statistics), regression.truth_variance(errors) * model.total
        return lambda span: (
            (unexplained * losses.squared_error(errors.truth.mean, truth[span]) - loss(span)) / scale
        )

    def tested_as(self) -> LinearizedMetric:
        return self.mse

    def difference_scale(self, values: Floats, statistics: SufficientStatistics) -> float:
        return -float(regression.truth_variance(errors_of(statistics)))

    def terms(self, model: ModelRows) -> list[Floats]:
        centred = model.rows.truth - errors_of(model.statistics).truth.mean
        return [*self.mse.terms(model), centred, centred**2]

    def from_means(self, *means: Floats) -> Floats:
        mse, centre, second_moment = means
        return 1 - ratio(mse, np.maximum(second_moment - centre**2, 0))


def _size(truth: Floats, _predicted: Floats) -> Floats:
    return np.abs(truth)


def _size_and_error(truth: Floats, predicted: Floats) -> Floats:
    return np.abs(truth) + losses.absolute_error(truth, predicted)


@dataclass(eq=False)
class Wape(OfErrors, FunctionOfMeans):
    """MAE / the mean size of the truth. All models share that size, so the paired test is the MAE's."""

    mae: MeanError

    @property
    def row_values(self) -> Sequence[RowValue]:
        # The variance of the sum tells how the two means move together.
        return [
            RowValue(self.key, partial(of_each_row, _size)),
            RowValue(f"{self.key} > sum", partial(of_each_row, _size_and_error)),
        ]

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ratio(self.mae.value(statistics), statistics.mean_of(self.key).mean))

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        sizes, sums = (statistics.mean_of(each.name) for each in self.row_values)
        return estimate_ratio(self.mae.moments(statistics), sizes, sums, settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        loss, value = self.mae.by_row(model), self.value(model.statistics)
        scale = model.statistics.mean_of(self.key).mean * model.total
        return lambda span: (loss(span) - value * np.abs(model.rows.truth[span])) / scale

    def tested_as(self) -> LinearizedMetric:
        return self.mae

    def difference_scale(self, values: Floats, statistics: SufficientStatistics) -> float:
        return float(statistics.mean_of(self.key).mean)

    def terms(self, model: ModelRows) -> list[Floats]:
        return [self.mae.by_row(model)(EVERY_ROW), np.abs(model.rows.truth)]

    def from_means(self, *means: Floats) -> Floats:
        return ratio(*means)
