"""Metrics that are a function of the confusion matrix's counts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import Cause, Designs, Details, GateQuestion, grows
from steelyard.families.prevalence import at_prevalence
from steelyard.families.user_functions import as_returned, calling, check_definition, on_copies
from steelyard.formulas import counts
from steelyard.formulas.counts import CountFormula, Proportion
from steelyard.inference.answers import Doubt
from steelyard.inference.comparisons.small_classes import class_terms
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.comparisons.tests import Outcome, mcnemar_on_rows
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import Influence, ModelRows, RowTotals
from steelyard.inference.influence.gradients import Gradients, differentiable
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.dirichlet import Drawn, estimate_by_draws
from steelyard.inference.intervals.proportions import POSITIVE_JACCARD, Shares, f1_bounds, share_bounds
from steelyard.inference.intervals.unseen_classes import unseen_share_of_classes
from steelyard.messages import Message
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import SufficientStatistics


def a_class_has_no_rows(statistics: SufficientStatistics) -> Details | None:
    present = statistics.by_class.weight_sum > 0
    if not statistics.has_positive_class:
        return {"reason": "one-class"} if present.sum() < 2 else None
    return None if present.all() else {"reason": "no-negatives" if present[1] else "no-positives"}


def one_class_is_predicted(statistics: SufficientStatistics) -> Details | None:
    predicted = confusion_of(statistics).counts.predicted > 0
    if predicted.sum() > 1:
        return None
    if not statistics.has_positive_class:
        return {"reason": "one-prediction"}
    return {"reason": "all-flagged" if predicted[1] else "none-flagged"}


def confusion_of(statistics: SufficientStatistics) -> Confusion:
    assert statistics.confusion is not None
    return statistics.confusion


def always_the_majority(statistics: SufficientStatistics) -> SufficientStatistics:
    """The statistics of a model that predicts the largest class for every row."""

    def guessing() -> SufficientStatistics:
        sums = statistics.by_class.weight_sum
        (present,) = sums.nonzero()
        cells = Confusion(len(sums), present, np.full_like(present, sums.argmax()), sums[present])
        return SufficientStatistics(
            statistics.task,
            cells,
            classes=statistics.classes,
            has_positive_class=statistics.has_positive_class,
        )

    return statistics.once(always_the_majority, guessing)


def _share_defined(formula: CountFormula, question: GateQuestion) -> float:
    """The share of the known classes, of which there are at least two, that an average's interval covers."""
    confusion = confusion_of(question.statistics)
    sizes = effective_size(confusion.counts.actual, confusion.squared_weight_counts.actual)
    defined, present = ~np.isnan(formula(confusion.counts)), sizes > 0
    # The interval allows already for some classes without rows, so only those beyond them count again.
    unseen = float(unseen_share_of_classes(sizes, question.settings.all_classes_listed))
    allowed_for = round(present.sum() * unseen / (1 - unseen), 6)
    counted = np.count_nonzero(defined | present)
    return float(defined.sum() / counted * min((counted + allowed_for) / max(len(sizes), 2), 1))


def of_positive_class(formula: CountFormula) -> CountFormula:
    """A formula of one class's counts, applied to the positive one of two."""
    if isinstance(formula, Proportion):
        return formula.after(lambda both: both.of_class(1))
    return lambda both: formula(both.of_class(1))


@dataclass(eq=False)
class FunctionOfCounts(LinearizedMetric):
    """Any smooth function of the counts of all the classes. Its interval comes from Dirichlet draws."""

    formula: CountFormula
    _: KW_ONLY
    undefined_when: tuple[Cause, ...] = (a_class_has_no_rows, one_class_is_predicted)

    moves_in_steps: ClassVar[bool] = True
    reads_cells = True
    takes_groups = True

    @property
    def reads(self) -> str:
        return "pred"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.confusion is not None

    def formula_on(self, statistics: SufficientStatistics) -> CountFormula:
        """The formula, for counts that are like those of these rows."""
        return self.formula

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(self.formula_on(statistics)(confusion_of(statistics).counts))

    def baseline(self, statistics: SufficientStatistics) -> float:
        return float(self.value(always_the_majority(statistics)))

    def fewest_rows(self, level: float) -> int:
        return 0

    def at_prevalence(
        self, sample: SufficientStatistics, prevalence: float, settings: Settings, designs: Designs
    ) -> Estimate:
        """The metric in a population whose share of positives is given, and so has no sampling error."""
        formula = self.formula_on(sample)
        formulas = {self.key: lambda cells: formula(Counts.binary(*cells))}
        (found,) = at_prevalence(formulas, confusion_of(sample), prevalence, settings, designs).values()
        return found if math.isnan(found.low) else within(found, self.low, self.high)

    def drawn(self, statistics: SufficientStatistics, value: float) -> Drawn:
        return Drawn(self.formula_on(statistics), value, bounded=self.high < math.inf)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return self.intervals({self: value}, statistics, settings, {self.key: design})[self.key]

    @staticmethod
    def intervals(
        values: Mapping[Any, float], statistics: SufficientStatistics, settings: Settings, designs: Designs
    ) -> dict[str, Estimate]:
        """The intervals of several metrics. Those with the same design share one set of draws."""
        alike: dict[bytes, tuple[Design, dict[str, Drawn]]] = {}
        for metric, value in values.items():
            design = designs.get(metric.key, INDEPENDENT)
            _, drawn = alike.setdefault(np.array(design).tobytes(), (design, {}))
            drawn[metric.key] = metric.drawn(statistics, value)
        found: dict[str, Estimate] = {}
        for design, drawn in alike.values():
            found |= estimate_by_draws(confusion_of(statistics), drawn, settings, design)
        return found

    def influence(self, model: ModelRows) -> Gradients:
        return Gradients.of(self.formula_on(model.statistics), model.counts)

    def leverage(self, model: ModelRows) -> Influence:
        return model.balanced_leverage

    def step(self, model: ModelRows) -> float:
        return float(np.sqrt(np.mean(self.influence(model).flips(model.counts) ** 2)))

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        if np.count_nonzero(model.counts.actual) < 2:  # The cells of a class without rows cannot be drawn.
            return self.reported(model, settings)
        values, designs = {self: self.value(model.statistics)}, {self.key: self.design_of(model)}
        drawn = FunctionOfCounts.intervals(values, model.statistics, settings, designs)
        return within(drawn[self.key], self.low, self.high)


@dataclass(eq=False)
class Share(FunctionOfCounts):
    """Hits out of trials, such as recall. It has Wilson's interval."""

    formula: Proportion

    method: ClassVar[str] = "wilson"
    bounds: ClassVar[Callable[..., Any]] = staticmethod(share_bounds)

    @property
    def proportion(self) -> Proportion:
        return self.formula

    @staticmethod
    def intervals(
        values: Mapping[Any, float], statistics: SufficientStatistics, settings: Settings, designs: Designs
    ) -> dict[str, Estimate]:
        confusion = confusion_of(statistics)
        # Some of these metrics pool the classes, so the extra rows must not grow with them.
        shares, found = Shares.of(confusion, extra_rows=min(2 / confusion.classes, 1)), {}
        for metric, value in values.items():
            design, (share, size) = designs.get(metric.key, INDEPENDENT), shares.read(metric.proportion)
            low, high, se = metric.bounds(share, size, critical(settings.level, design))
            found[metric.key] = estimate_of(value, low, high, se * design.design_effect**0.5, metric.method)
        return found

    def leverage(self, model: ModelRows) -> Influence:
        return Gradients.of(lambda both: self.proportion.parts(both)[1], model.counts)


@dataclass(eq=False)
class Accuracy(Share):
    """The share of all rows that are right. Two models are compared by McNemar's test."""

    formula: Proportion = counts.accuracy

    def leverage(self, model: ModelRows) -> Influence:
        return model.equal_leverage

    def test(
        self, differences: Floats, spread: PairSpread, totals: RowTotals, settings: Settings
    ) -> tuple[str, Outcome]:
        exact = mcnemar_on_rows(differences, spread, totals, settings.level)
        return exact or super().test(differences, spread, totals, settings)


@dataclass(eq=False)
class F1(Share):
    """The positive class's F1, which rises with the share TP/(TP + FP + FN) and so takes over its bounds."""

    formula: Any = field(default_factory=lambda: of_positive_class(counts.f_score))

    method: ClassVar[str] = "wilson-f1"
    bounds: ClassVar[Callable[..., Any]] = staticmethod(f1_bounds)

    @property
    def proportion(self) -> Proportion:
        return POSITIVE_JACCARD


@dataclass(eq=False)
class ClassAverage(FunctionOfCounts):
    """The mean of a formula over the classes for which it is defined.

    Attributes
    ----------
    by_rows
        Whether each class counts by its rows. Otherwise all count alike.
    omits
        The reason why the average leaves classes out, and a function that marks those classes.
    """

    _: KW_ONLY
    by_rows: bool = False
    omits: tuple[str, Callable[[Counts], Array]] | None = None

    def formula_on(self, statistics: SufficientStatistics) -> CountFormula:
        return (counts.weighted if self.by_rows else counts.macro)(self.formula)

    def drawn(self, statistics: SufficientStatistics, value: float) -> Drawn:
        return super().drawn(statistics, value)._replace(average="weighted" if self.by_rows else "macro")

    def baseline(self, statistics: SufficientStatistics) -> float:
        """It is NaN where the average would cover only the guessed class, which would flatter the guess."""
        guessing = always_the_majority(statistics)
        both = confusion_of(guessing).counts
        return math.nan if np.isnan(self.formula(both))[both.actual > 0].any() else self.value(guessing)

    def share_of_classes(self, question: GateQuestion) -> float:
        return 1.0 if self.by_rows else _share_defined(self.formula, question)

    def classes_left_out(self, statistics: SufficientStatistics) -> tuple[str, Array] | None:
        return self.omits and (self.omits[0], self.omits[1](confusion_of(statistics).counts))

    def leverage(self, model: ModelRows) -> Influence:
        return model.equal_leverage if self.by_rows else model.balanced_leverage

    def class_terms(self, model: ModelRows) -> Floats | None:
        if model.statistics.has_positive_class:
            return None
        return class_terms(self.formula(model.counts), model.counts.actual if self.by_rows else None)


class CountMetric(FunctionOfCounts):
    """A metric of your own that is a formula of the confusion matrix.

    Name it in `metrics=`. It gets an interval, paired tests, weights, clusters, slices and a gate, and it
    also works in batches and on Dask and Spark. Where no class is the positive one, the formula is applied to
    each class against the rest, and the report gives the mean over the classes. A multilabel report gives the
    mean over the labels.

    Parameters
    ----------
    key : str
        The name under which the report holds the metric.
    formula : callable
        `formula(tp, fp, fn, tn)` gets the true positives, false positives, false negatives and true
        negatives, as NumPy arrays of floats, and may use any arithmetic. With weights they are sums of
        weights. Where an empty cell makes it divide by zero, the metric is undefined.
    higher_is_better : bool, default True
        False for an error rate or a cost.

    See Also
    --------
    MeanMetric : A mean over the rows.
    FunctionMetric : Any function of all the rows.

    Examples
    --------
    >>> import steelyard as sy
    >>> gmean = sy.CountMetric("gmean", lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5)
    >>> round(sy.from_counts(tp=45, fp=20, fn=5, tn=930, metrics=[gmean])["gmean"].value, 3)
    0.939
    """

    takes_groups = False  # Its formula is scaled to the total of one set of rows.

    def __init__(
        self, key: str, formula: Callable[[Any, Any, Any, Any], Any], *, higher_is_better: bool = True
    ) -> None:
        check_definition(key, formula, higher_is_better)
        super().__init__(
            key, self._of_each_class, higher_is_better=bool(higher_is_better), low=-math.inf, high=math.inf,
            has_unit=True,
        )  # fmt: skip
        self.function = formula

    def formula_on(self, statistics: SufficientStatistics) -> CountFormula:
        total = statistics.by_class.weight_sum.sum()

        def at_same_total(cells: Counts) -> Floats:
            # The number of rows is not random, so a formula such as `fp + 10 * fn` must not see it vary.
            scale = total / (cells.tp + cells.fp + cells.fn + cells.tn)
            return self.formula(Counts(*(cell * scale for cell in cells)))

        formula = differentiable(at_same_total)
        if statistics.has_positive_class:
            return of_positive_class(formula)
        return lambda every: counts.class_mean(formula(every), (every.actual + every.fp > 0).astype(float))

    def value(self, statistics: SufficientStatistics) -> Numbers:
        cells = confusion_of(statistics).counts
        unexplained = np.isnan(self.formula(cells)) & np.all(cells, axis=0)
        if unexplained[1] if statistics.has_positive_class else unexplained.any():
            shown = ", ".join(f"{cell[unexplained][-1]:g}" for cell in cells)
            raise InputError(
                "The function of the metric {key!r} gave NaN or infinity where tp, fp, fn and tn are "
                "{shown}. It must give a finite number.",
                key=self.key,
                shown=shown,
            )
        return super().value(statistics)

    def is_total(self, statistics: SufficientStatistics) -> bool:
        cells = confusion_of(statistics).counts
        copies = (Counts(*(cell * times for cell in cells)) for times in (1, 2, 4))
        return grows([float(np.nansum(np.abs(self.formula(each)))) for each in copies])

    def drawn(self, statistics: SufficientStatistics, value: float) -> Drawn:
        drawn = super().drawn(statistics, value)
        return drawn if statistics.has_positive_class else drawn._replace(average="macro", bounded=True)

    def share_of_classes(self, question: GateQuestion) -> float:
        return 1.0 if question.statistics.has_positive_class else _share_defined(self.formula, question)

    def supported(self, bound: float, question: GateQuestion) -> tuple[float, Doubt | None]:
        """With one class in the truth, a formula that rows of the other would move cannot be judged."""
        statistics = question.statistics
        if statistics.has_positive_class and not (sums := statistics.by_class.weight_sum).all():
            cells = confusion_of(statistics).counts.of_class(1)
            negatives, positives = (sums == 0) * sums.sum()
            filled = Counts.binary(
                cells.tp + positives, cells.fp + negatives, cells.fn + positives, cells.tn + negatives
            )
            if not np.isclose(of_positive_class(self.formula)(filled), self.value(statistics), atol=0):
                return math.nan, "one-class"
        return super().supported(bound, question)

    def class_terms(self, model: ModelRows) -> Floats | None:
        return None if model.statistics.has_positive_class else class_terms(self.formula(model.counts), None)

    def _of_each_class(self, cells: Counts) -> Floats:
        # At least two values, since older NumPy lets an array of one pass for a number, with a warning.
        size = np.size(cells.tp)
        columns = [np.resize(cell, max(size, 2)) for cell in cells]
        with calling(self.key):
            try:
                returned = on_copies(self.function)(*columns)
            except (TypeError, ValueError):  # `math.sqrt`, `max` and `if` take one number at a time.
                returned = [self.function(*numbers) for numbers in zip(*columns, strict=True)]
        values = as_returned(
            self.key, returned, columns[0].shape, Message("one number for each set of four counts")
        )
        return np.where(np.isfinite(values), values, np.nan)[:size].reshape(np.shape(cells.tp))
