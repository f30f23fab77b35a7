"""Metrics that are a mean over the rows, or a function of such means."""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import GateQuestion
from steelyard.families.user_functions import (
    Output,
    as_labels,
    as_output,
    as_returned,
    calling,
    check_definition,
    has_output,
    on_copies,
)
from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design, Estimate, Settings, either, estimate_of
from steelyard.inference.influence import EVERY_ROW, ByRow, Influence, ModelRows
from steelyard.inference.intervals.means import estimate_mean, estimate_mean_error
from steelyard.limits import MAX_MAGNITUDE
from steelyard.messages import Message
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.binning import Binned
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import RowValue, SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks


@dataclass(eq=False)
class FunctionOfMeans(LinearizedMetric):
    """A smooth function of means over the rows, in which every row has the same leverage."""

    heavy_tailed: ClassVar[bool] = True

    @abstractmethod
    def terms(self, model: ModelRows) -> list[Floats]:
        """Each row's values, whose means the metric is made from."""

    @abstractmethod
    def from_means(self, *means: Floats) -> Floats:
        """The metric from the means of the `terms`, for many bootstrap replicates at once."""

    def leverage(self, model: ModelRows) -> Influence:
        return model.equal_leverage

    def step(self, model: ModelRows) -> float:
        return float(abs(self.value(model.statistics)) / model.total)

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        terms = self.terms(model)
        return self.percentile_interval(model, settings, lambda drawn: self.from_means(*drawn.means(terms)))


@dataclass(eq=False)
class MeanOverRows(FunctionOfMeans):
    """A metric that gives each row a value, such as its loss, and is the weighted mean of those."""

    @abstractmethod
    def moments(self, statistics: SufficientStatistics) -> Moments:
        """The moments of the rows' values, from the summaries alone."""

    @abstractmethod
    def by_row(self, model: ModelRows) -> ByRow:
        """A function that gives the value of each row in a span."""

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return self.moments(statistics).mean

    def influence(self, model: ModelRows) -> ByRow:
        values, mean, share = self.by_row(model), self.value(model.statistics), 1 / model.total
        return lambda span: (values(span) - mean) * share

    def terms(self, model: ModelRows) -> list[Floats]:
        return [self.by_row(model)(EVERY_ROW)]

    def from_means(self, *means: Floats) -> Floats:
        return means[0]


@dataclass(eq=False)
class RootOfMean(FunctionOfMeans):
    """The square root of a mean. Its interval and its paired test are those of the mean."""

    mean: MeanOverRows

    def __post_init__(self) -> None:
        self.takes_groups = self.mean.takes_groups

    @property
    def reads(self) -> str:
        return self.mean.reads

    @property
    def row_values(self) -> Sequence[RowValue]:
        return self.mean.row_values

    def applies(self, statistics: SufficientStatistics) -> bool:
        return self.mean.applies(statistics)

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(np.sqrt(self.mean.value(statistics)))

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.sqrt(self.mean.baseline(statistics))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        mean = self.mean.interval(statistics, self.mean.value(statistics), settings, design)
        se = np.where(value, ratio(mean.se, 2 * value), 0.0)
        return estimate_of(value, np.sqrt(mean.low), np.sqrt(mean.high), se, mean.method)

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        squared = Estimate(estimate.value**2, estimate.low**2, estimate.high**2)
        return math.sqrt(self.mean.bound(squared, question))

    def influence(self, model: ModelRows) -> ByRow:
        of_mean, value = self.mean.influence(model), self.value(model.statistics)
        return lambda span: of_mean(span) * (0.5 / value if value else 1.0)

    def tested_as(self) -> LinearizedMetric:
        return self.mean

    def difference_scale(self, values: Floats, statistics: SufficientStatistics) -> Floats:
        # Two squares differ by the difference of their roots times the sum of their roots.
        first, second = (values[side] for side in np.triu_indices(len(values), 1))
        return np.where(first + second, first + second, 1)

    def terms(self, model: ModelRows) -> list[Floats]:
        return self.mean.terms(model)

    def from_means(self, *means: Floats) -> Floats:
        return np.sqrt(means[0])


class MeanMetric(MeanOverRows):
    """A metric of your own that is the mean, over the rows, of a function of the truth and the prediction.

    Name it in `metrics=`. It gets an interval, paired tests, weights, clusters, slices and a gate, and it
    also works in batches and on Dask and Spark.

    Parameters
    ----------
    key : str
        The name under which the report holds the metric.
    function : callable
        `function(truth, output)` gets NumPy arrays of some of the rows, in any order, and returns one finite
        number for each row. Labels are as you gave them.
    higher_is_better : bool
        False for a loss or a cost, and True for a gain.
    reads : {"pred", "score", "proba"}, default "pred"
        The output that the function gets: the predicted numbers or labels (at the report's threshold), the
        score of the positive class, or a table with a column for each class in the report's order.

    See Also
    --------
    CountMetric : A formula of the confusion matrix.
    FunctionMetric : Any function of all the rows.

    Examples
    --------
    >>> import numpy as np
    >>> import steelyard as sy
    >>> late = sy.MeanMetric("late", lambda truth, pred: np.maximum(truth - pred, 0), higher_is_better=False)
    >>> sy.evaluate([1.5, 2.0, 4.0], pred=[2.0, 1.0, 2.0], metrics=[late])["late"].value
    1.0
    """

    def __init__(
        self,
        key: str,
        function: Callable[[Any, Any], Any],
        *,
        higher_is_better: bool,
        reads: Output = "pred",
    ) -> None:
        check_definition(key, function, higher_is_better, reads)
        super().__init__(
            key, higher_is_better=bool(higher_is_better), low=-math.inf, high=math.inf, has_unit=True
        )
        self.function, self._reads = function, reads
        self.takes_groups = reads == "pred"  # A score's values are read from one group's ranking.

    @property
    def reads(self) -> str:
        return self._reads

    @property
    def row_values(self) -> Sequence[RowValue]:
        return [RowValue(self._name, self._while_summarizing)]

    @property
    def _name(self) -> str:
        """The name of its moments in a summary. No key holds a ">", so no built-in mean has this name."""
        return f"{self.key} > own"

    @property
    def row_values_to_keep(self) -> Sequence[RowValue]:
        return [RowValue(self._name, self._of_given_output)]

    def applies(self, statistics: SufficientStatistics) -> bool:
        return has_output(statistics, self.reads)

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return statistics.once(self, lambda: self._moments(statistics))

    def _moments(self, statistics: SufficientStatistics) -> Moments:
        """Where a summary tells the rows' values, they are read from it, at any threshold or prevalence."""
        classes, cells, score = statistics.classes, statistics.confusion, statistics.score
        if self._name in statistics.means:
            return statistics.means[self._name]
        if statistics.row_outputs:
            model = ModelRows.of(statistics)
            weights = model.rows.weights
            return Moments.of(self.by_row(model)(EVERY_ROW), weights.weight_sum, weights.squared_weight_sum)
        if self.reads == "pred" and cells is not None:
            values = self._values(cells.truth, cells.predicted, classes)
            return Moments.of(values, cells.weight_sum, cells.squared_weight_sum, cells.starts)
        if score is None:
            return statistics.mean_of(self._name)
        if isinstance(score, Binned):
            raise InputError(
                "The metric {key!r} reads exact scores, which `bins=` does not keep. Name it in the "
                "`metrics=` of every batch and leave `prevalence=` out, or leave `bins=` out.",
                key=self.key,
            )

        def of_part(part: Ranks) -> Moments:
            values = self._values(part.truth(), part.scores, classes) if len(part.scores) else part.scores
            return Moments.of(values, part.weight_sum, part.squared_weight_sum)

        return reduce(operator.add, score.map(of_part))

    def by_row(self, model: ModelRows) -> ByRow:
        truth, output = model.rows.truth, model.output(self.reads)
        return lambda span: self._values(truth[span], output[span], model.rows.classes)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        moments = self.moments(statistics)
        is_loss = np.logical_and(not self.higher_is_better, moments.low >= 0)
        as_loss = estimate_mean_error(moments, 1.0, settings.level, design)
        return either(is_loss, as_loss, estimate_mean(moments, settings.level, design))

    def _while_summarizing(self, rows: Rows, name: str) -> ByRow | None:
        """The values of the rows, where `moments` cannot work them out from the other summaries."""
        needed = rows.classes is None or (self.reads == "proba" and rows.models[name].table is not None)
        return self._of_given_output(rows, name) if needed else None

    def _of_given_output(self, rows: Rows, name: str) -> ByRow | None:
        """The values of the rows, unless they depend on a threshold or on classes that are not yet known."""
        model = rows.models[name]
        table = model.score if model.proba is None and rows.classes and rows.classes.declared else model.proba
        output = {"pred": model.predicted, "score": model.score, "proba": table}[self.reads]
        if output is None:
            return None
        return lambda span: self._values(rows.truth[span], output[span], rows.classes)

    def _values(self, truth: Array, output: Array, classes: Classes | None) -> Floats:
        truth, output = as_labels(truth, classes), as_output(self.reads, output, classes)
        with calling(self.key):
            returned = on_copies(self.function)(truth, output)
        values = as_returned(
            self.key,
            returned,
            (len(truth),),
            Message("one number for each of {count:,} rows", count=len(truth)),
        )
        if not (np.abs(values) <= MAX_MAGNITUDE**2).all():
            row = int(np.argmin(np.abs(values) <= MAX_MAGNITUDE**2))
            raise InputError(
                "The function of the metric {key!r} gave {value:g} for a truth of {truth!r} and a {reads} "
                "of {output!r}. It must give a finite number for every row.",
                key=self.key,
                value=values[row],
                truth=truth[row].tolist(),
                reads=self.reads,
                output=output[row].tolist(),
            )
        return np.ascontiguousarray(values)
