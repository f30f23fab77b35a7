"""A metric that is any function of all the rows. Its intervals and tests come from resampling them."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.metric import Details, GateQuestion, Metric, grows
from steelyard.families.user_functions import (
    Output,
    as_labels,
    as_output,
    as_returned,
    calling,
    check_definition,
    has_output,
)
from steelyard.inference.answers import Comparison, Doubt
from steelyard.inference.bootstrap.functions import (
    RowSample,
    Statistic,
    bootstrap_function,
    expanded_lines,
    paired_bootstrap,
    value_or_nan,
)
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.comparisons import comparisons_of, pair_differences
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.influence import ModelRows
from steelyard.messages import Message
from steelyard.rows.column import Array
from steelyard.summaries.model import SufficientStatistics


class FunctionMetric(Metric):
    """A metric of your own that is any function of the truth and the predictions of all the rows.

    Name it in `metrics=`. Its interval and paired tests come from resampling rows or clusters, so the
    function is called `replicates` times for each model and each slice. It needs the rows in memory.

    Parameters
    ----------
    key : str
        The name under which the report holds the metric.
    function : callable
        `function(truth, output)` gets NumPy arrays and returns one number. Labels are as you gave them. With
        `weight=` or `prevalence=`, it must also take the rows' weights as `sample_weight`.
    higher_is_better : bool, default True
        False for a loss or a cost.
    reads : {"pred", "score", "proba"}, default "pred"
        The output that the function gets: the predicted numbers or labels (at the report's threshold), the
        score of the positive class, or a table with a column for each class in the report's order.

    See Also
    --------
    MeanMetric : A mean over the rows, which is much faster and also works in batches.
    CountMetric : A formula of the confusion matrix.

    Examples
    --------
    >>> import numpy as np
    >>> import steelyard as sy
    >>> lag = sy.FunctionMetric("lag", lambda truth, pred: np.median(truth - pred), higher_is_better=False)
    >>> sy.evaluate([1.5, 2.0, 4.0], pred=[2.0, 1.0, 2.0], metrics=[lag])["lag"].value
    1.0
    """

    needs_rows: ClassVar[bool] = True

    def __init__(
        self,
        key: str,
        function: Callable[..., Any],
        *,
        higher_is_better: bool = True,
        reads: Output = "pred",
    ) -> None:
        check_definition(key, function, higher_is_better, reads)
        super().__init__(
            key, higher_is_better=bool(higher_is_better), low=-math.inf, high=math.inf, has_unit=True
        )
        self.function, self._reads = function, reads

    @property
    def reads(self) -> str:
        return self._reads

    def applies(self, statistics: SufficientStatistics) -> bool:
        return has_output(statistics, self.reads)

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def why_undefined(self, statistics: SufficientStatistics) -> Details:
        """A slice or a resample may go without a value, but on all the rows that is an error."""
        model = ModelRows.of(statistics)
        lines = expanded_lines(model.rows.weights, len(model.rows.truth))
        value = self._statistic(model)(lines, lines)
        raise InputError(
            "The function of the metric {key!r} must give a finite number, not {value}.",
            key=self.key,
            value=value,
        )

    def is_total(self, statistics: SufficientStatistics) -> bool:
        model = ModelRows.of(statistics)
        lines, statistic = expanded_lines(model.rows.weights, len(model.rows.truth)), self._statistic(model)
        # Four copies of many rows might not fit a function that works on their pairs.
        lines = np.random.default_rng(0).permutation(lines)[: max(len(lines) // 4, 1000)]
        copies = (np.tile(lines, times) for times in (1, 2, 4))
        return grows([value_or_nan(statistic, each, each) for each in copies])

    def value(self, statistics: SufficientStatistics) -> float:
        return statistics.once(self, lambda: self._value(ModelRows.of(statistics)))

    def _value(self, model: ModelRows) -> float:
        lines = expanded_lines(model.rows.weights, len(model.rows.truth))
        return value_or_nan(self._statistic(model), lines, lines)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        model = ModelRows.of(statistics)
        own = self.bootstrap(model, settings)
        if model.rows.time_blocks is None:
            return own
        blocked = self.bootstrap(model.in_time_blocks, settings)
        return replace(
            own, low=min(own.low, blocked.low), high=max(own.high, blocked.high), se=max(own.se, blocked.se)
        )

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        return bootstrap_function(self._statistic(model), RowSample.of_models([model], self.reads), settings)

    def supported(self, bound: float, question: GateQuestion) -> tuple[float, Doubt | None]:
        """Like precision, a function may look perfect for any model where the truth has one class."""
        statistics = question.statistics
        one_class_a_row = statistics.classes is not None and not statistics.row_outputs
        if one_class_a_row and np.count_nonzero(statistics.by_class.weight_sum) == 1:
            return math.nan, "one-class"
        return super().supported(bound, question)

    def design(self, effects: ClusterEffects) -> Design:
        """Whole clusters are resampled, so there is nothing left to correct."""
        return INDEPENDENT

    def compare(self, models: Sequence[ModelRows], settings: Settings) -> list[Comparison]:
        differences = pair_differences(np.array([self.value(model.statistics) for model in models]))
        statistics, sample = list(map(self._statistic, models)), RowSample.of_models(models, self.reads)
        variances, outcome = paired_bootstrap(statistics, differences, sample, settings)
        method = "paired-bootstrap"
        return comparisons_of(models, self.key, method, differences, variances, outcome, settings.level)

    def _statistic(self, model: ModelRows) -> Statistic:
        rows = model.rows
        truth = as_labels(rows.truth, rows.classes)
        output = as_output(self.reads, model.output(self.reads), rows.classes)
        weight = rows.weights.weight
        if weight is not None and not takes_weights(self.function):
            raise InputError(
                "These rows have weights, so the function of the metric {key!r} must take a `sample_weight` "
                "argument.",
                key=self.key,
            )

        def statistic(lines: Array, predicted: Array) -> float:
            weighing = {} if weight is None else {"sample_weight": weight[lines]}
            with calling(self.key):
                returned = self.function(truth[lines], output[predicted], **weighing)
            return float(as_returned(self.key, returned, (), Message("one number")))

        return statistic


def takes_weights(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None, None, sample_weight=None)
    except TypeError:
        return False
    return True
