"""The interface that every metric implements. No other code knows a metric by its key."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.inference import corrections
from steelyard.inference.answers import Comparison, Doubt
from steelyard.inference.clusters import ClusterEffects, DesignJob
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request
from steelyard.inference.intervals.critical import within
from steelyard.rows.column import Array
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.model import RowValue, SufficientStatistics

# The details of an `undefined-metric` finding. Its "reason" names the sentence that explains it.
Details = dict[str, Any]
# One possible cause of an undefined value. It gives None where it does not hold.
Cause = Callable[[SufficientStatistics], Details | None]
Designs = Mapping[str, Design]


class GateQuestion(NamedTuple):
    """What a gate asks of a metric: a bound from below (`at_least`) or above, from the rows as they came."""

    at_least: bool
    statistics: SufficientStatistics
    settings: Settings
    design: Design
    prevalence: float | None


@dataclass(eq=False)
class Definition:
    """What a reader needs to know of a figure in order to show it: its range, direction and words.

    Attributes
    ----------
    key
        The name under which a report holds the figure.
    higher_is_better
        None where neither direction is better, as with the share of rows that are flagged.
    low, high
        The range of possible values.
    has_unit
        Whether the figure is in the data's own unit, and so is printed to significant digits.
    topic
        The entry for its words, where that is not the key: "weighted_f" serves both `f2` and `f0.5`.
    parameter
        The number at the end of such a key.
    """

    key: str
    _: KW_ONLY
    higher_is_better: bool | None = True
    low: float = 0.0
    high: float = 1.0
    has_unit: bool = False
    topic: str | None = None
    parameter: float | None = None


@dataclass(eq=False)
class Metric(Definition, ABC):
    """A measure of one model's quality, with everything that a report does with it.

    A subclass that lacks one of the abstract methods cannot be instantiated, so no metric ever borrows
    another's interval or test by accident.

    Attributes
    ----------
    undefined_when
        The causes that can leave the metric without a value, the deepest first.
    depends_on_class_mix
        Whether the value moves when one class is made rarer, as precision does and recall does not.
    needs_two_classes
        Whether the metric looks perfect for any model where the truth has only one class.
    """

    _: KW_ONLY
    undefined_when: Sequence[Cause] = ()
    depends_on_class_mix: bool = True
    needs_two_classes: bool = False

    # Whether the metric needs all the rows at once, which batches and engines do not keep.
    needs_rows: ClassVar[bool] = False
    # Whether `value` and `interval` also take the statistics of many groups, and then give arrays over them.
    # Any other metric is worked out for one group after another.
    takes_groups = False
    # Whether it ranks one row's score against another's, so that all must come from one fitted model.
    ranks_rows: ClassVar[bool] = False
    # Whether it is a share of pairs of rows in the right order, as an AUC is. Such a metric is unbiased on
    # few rows, so its values in the folds of a cross-validation can be averaged.
    is_share_of_pairs: ClassVar[bool] = False
    # False for a user's metric from a saved summary, which has its mean but cannot give any row's value.
    has_function = True
    # Whether a row's influence depends on its cell of the confusion matrix alone.
    reads_cells: ClassVar[bool] = False
    # Whether a row's influence depends on its place among the scores of all the rows.
    needs_ranking: ClassVar[bool] = False

    @property
    @abstractmethod
    def reads(self) -> str:
        """The kind of output that it judges: "pred", "score" or "proba"."""

    @abstractmethod
    def applies(self, statistics: SufficientStatistics) -> bool:
        """Whether the model gave the kind of output that the metric needs."""

    @abstractmethod
    def value(self, statistics: SufficientStatistics) -> Numbers:
        """The metric on these rows, or NaN where it is undefined."""

    @abstractmethod
    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        """The confidence interval around a finite value. `design` allows for clusters."""

    @abstractmethod
    def design(self, effects: ClusterEffects) -> Design:
        """What the clusters do to the variance of a finite value."""

    @abstractmethod
    def compare(self, models: Sequence[ModelRows], settings: Settings) -> list[Comparison]:
        """The paired test of each pair of these models, all of which have a finite value."""

    @abstractmethod
    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        """The estimate with an interval from resampling. The metric must have a finite value."""

    @abstractmethod
    def baseline(self, statistics: SufficientStatistics) -> float:
        """What giving every row the same answer would score, or NaN where that is not known."""

    @property
    def row_values(self) -> Sequence[RowValue]:
        """The values whose means must be gathered from the rows, beyond those that every summary holds."""
        return ()

    @property
    def row_values_to_keep(self) -> Sequence[RowValue]:
        """The `row_values` to gather where scores may be binned, or the summary saved without the metric."""
        return self.row_values

    def value_requests(self, statistics: SufficientStatistics) -> list[Request]:
        """The sums over the rows that `value` will need, so that many groups can share one pass."""
        return []

    def paired_requests(self, models: Sequence[ModelRows]) -> list[Request]:
        """The sums over the rows that `compare` will need, so that several metrics can share one pass."""
        return []

    def design_job(self, model: ModelRows) -> DesignJob:
        value = float(self.value(model.statistics))
        return DesignJob(self.key, self.design, value, self.reads, self.reads_cells, self.needs_ranking)

    def is_defined(self, statistics: SufficientStatistics) -> bool:
        return self.applies(statistics) and math.isfinite(self.value(statistics))

    def is_total(self, statistics: SufficientStatistics) -> bool:
        """Whether the value grows with the number of rows, so that it cannot compare groups of them."""
        return False

    def why_undefined(self, statistics: SufficientStatistics) -> Details:
        found = (cause(statistics) for cause in self.undefined_when)
        return next(filter(None, found), {"reason": "division-by-zero"})

    def classes_left_out(self, statistics: SufficientStatistics) -> tuple[str, Array] | None:
        """For an average over classes: the reason why it omits some, and a mark for each omitted class."""
        return None

    def share_of_classes(self, question: GateQuestion) -> float:
        """For an average over classes, the share of the known ones that its interval allows for."""
        return 1.0

    def fewest_rows(self, level: float) -> int:
        """How many rows it takes before a gate can trust the metric's interval."""
        return corrections.GATE_FEWEST_ROWS

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        """The one-sided bound that a gate judges. `estimate` has that bound's level on each side."""
        return estimate.low if question.at_least else estimate.high

    def supported(self, bound: float, question: GateQuestion) -> tuple[float, Doubt | None]:
        """The bound, weakened or withdrawn where the rows cannot support it, and the reason for that."""
        statistics = question.statistics
        if self.needs_two_classes and np.count_nonzero(statistics.by_class.weight_sum) < 2:
            return math.nan, "one-class"
        if (covered := self.share_of_classes(question)) < 1:
            # The classes that the average lacks could score anything.
            bound = covered * bound + (1 - covered) * (self.low if question.at_least else self.high)
            return bound if math.isfinite(bound) else math.nan, "absent-classes"
        return bound, None

    @staticmethod
    def intervals(
        values: Mapping[Any, float], statistics: SufficientStatistics, settings: Settings, designs: Designs
    ) -> dict[str, Estimate]:
        """The intervals of several metrics of one family. A family that can share work overrides this."""
        return {
            metric.key: metric.interval(statistics, value, settings, designs.get(metric.key, INDEPENDENT))
            for metric, value in values.items()
        }


def grows(values: Sequence[float]) -> bool:
    """Whether a metric's values on one, two and four copies of the rows rise by a steady factor."""
    once, twice, fourfold = values
    return abs(twice) > 1.2 * abs(once) and math.isclose(once * fourfold, twice * twice, rel_tol=0.01)


def key_taken(key: str) -> InputError:
    """A user's metric may have any key but one that the same report gives to a built-in figure."""
    return InputError("{key!r} is the key of a built-in figure here. Give your metric another name.", key=key)


def estimate_metrics(
    metrics: Iterable[Metric],
    statistics: SufficientStatistics,
    settings: Settings,
    designs: Designs = MappingProxyType({}),
) -> dict[str, Estimate]:
    """Each metric's value with its interval, by key and in the order given. Every metric must apply."""
    values = {metric: metric.value(statistics) for metric in metrics}
    families: dict[Callable[..., dict[str, Estimate]], dict[Metric, float]] = defaultdict(dict)
    for metric, value in values.items():
        if np.isfinite(value).any() and settings.interval != "none":
            families[metric.intervals][metric] = value
    found: dict[str, Estimate] = {}
    for intervals, family in families.items():
        found |= intervals(family, statistics, settings, designs)
    return {
        metric.key: within(replace(found[metric.key], value=value), metric.low, metric.high)
        if metric.key in found
        else Estimate(value)
        for metric, value in values.items()
    }


def design_jobs(metrics: Iterable[Metric], model: ModelRows) -> list[DesignJob]:
    """The job of each of these metrics that has a value."""
    return [metric.design_job(model) for metric in metrics if metric.is_defined(model.statistics)]


def designs_of(metrics: Iterable[Metric], effects: ClusterEffects) -> dict[str, Design]:
    """What the clusters do to each of these metrics that has a value."""
    jobs = design_jobs(metrics, effects.model)
    return {str(job.topic): design for job, design in zip(jobs, effects.designs(jobs), strict=True)}
