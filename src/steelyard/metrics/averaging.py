"""From each class's counts to the number that `average=` and `zero_division=` ask for."""

import math
from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.formulas.counts import CountFormula, class_mean
from steelyard.metrics.errors import check_choice, warn, warn_undefined
from steelyard.metrics.outcomes import ClassOutcomes, MultilabelOutcomes, float_or_array
from steelyard.metrics.reading import Values, listed, unknown_positive
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts

ZeroDivision = str | float


class Averaging(NamedTuple):
    """The counts to average a metric over, and the weights of that mean. No `average` means no mean."""

    counts: Counts
    average: str | None
    weights: Floats | None = None

    @classmethod
    def of(
        cls, outcomes: ClassOutcomes | MultilabelOutcomes, labels: Values, pos_label: Any, average: str | None
    ) -> "Averaging":
        check_choice("average", average, ("binary", "micro", "macro", "weighted", "samples", None))
        if average == "binary":
            return cls(_positive_counts(outcomes, pos_label), None)
        if pos_label not in (None, 1):
            warn(f'`pos_label=` counts only with `average="binary"`. Use `labels=[{pos_label!r}]`.')
        chosen = None if labels is None else listed(labels)
        if average != "samples":
            return cls.over(outcomes.counts(chosen), average)
        if not isinstance(outcomes, MultilabelOutcomes):
            raise InputError('`average="samples"` needs multilabel input. Use `accuracy_score`.')
        return cls(outcomes.counts(chosen, by_row=True), average, outcomes.weight_sum)

    @classmethod
    def over(cls, counts: Counts, average: str | None) -> "Averaging":
        if average == "micro":
            return cls(counts.pooled(), None)
        return cls(counts, average, counts.actual if average == "weighted" else None)

    def score(self, name: str, formula: CountFormula, zero_division: ZeroDivision, warns: bool = True) -> Any:
        if zero_division == zero_division:  # NaN is a choice too.
            check_choice("zero_division", zero_division, ("warn", 0, 1, math.nan))
        values = formula(self.counts)
        undefined = np.isnan(values)
        if undefined.any():
            if zero_division == "warn" and warns:
                warn_undefined(
                    f"{name} divides by zero, and is set to 0 there. Choose with `zero_division=`."
                )
            values = np.where(undefined, 0.0 if zero_division == "warn" else zero_division, values)
        if self.average is None:
            return float_or_array(values)
        mean = class_mean(values, self.weights)
        if self.weights is not None and np.isnan(mean).any():  # No class has any support.
            mean = np.where(np.isnan(mean), class_mean(values), mean)
        return float_or_array(mean)


def _positive_counts(outcomes: ClassOutcomes | MultilabelOutcomes, pos_label: Any) -> Counts:
    labels = outcomes.labels
    if isinstance(outcomes, MultilabelOutcomes) or len(labels) > 2:
        raise InputError(
            f'`average="binary"` needs one of two classes in each row, but the labels are {listing(labels)}. '
            'Choose `average="macro"`, "micro", "weighted" or None.'
        )
    if pos_label in labels:
        return outcomes.counts().of_class(labels.index(pos_label))
    if len(labels) == 2:
        raise unknown_positive(pos_label, labels)
    return outcomes.counts([pos_label]).of_class(0)
