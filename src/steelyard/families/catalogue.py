"""The list of a task's metrics, and how a key is looked up in it."""

import re
from abc import ABC
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from steelyard.families.metric import Definition, Metric
from steelyard.summaries.model import RowValue

Maker = Callable[[str, float], Metric | None]

_NUMBER = r"(\d{1,9}(?:\.\d{1,15})?)"

# The endings that make a metric's key into that of its gap, or its ratio, between two groups.
GAP, RATIO = "_gap", "_ratio"


def split_gap(key: str) -> tuple[str, str]:
    """The metric's key and the ending in a key such as "fpr_gap". Any other key has an empty ending."""
    ending = next((ending for ending in (GAP, RATIO) if key.endswith(ending)), "")
    return key.removesuffix(ending), ending


@dataclass(eq=False, kw_only=True)
class Diagnostic(Definition):
    """A figure that stands beside the metrics, and gets no paired test.

    Attributes
    ----------
    needs
        What the report must be given in order to have it, in words that end an error message.
    needs_threshold
        Whether it changes with the threshold.
    rescales
        The key of a metric from 0 to 1, where this figure is only that metric stretched over its own range.
    """

    needs: str
    needs_threshold: bool = False
    rescales: str | None = None


@dataclass(eq=False, kw_only=True)
class DiagnosticMetric(Metric, ABC):
    """A figure that is shown among the diagnostics, but is worked out as a metric is, in every group too.

    Attributes
    ----------
    decides
        Whether it gets a paired test and says which model is best, in place of the verdict's metric.
    """

    decides: bool = False


@dataclass(frozen=True, kw_only=True)
class Catalogue:
    """The built-in metrics of one task.

    Attributes
    ----------
    everyday
        The metrics that a report shows unless others are named, in their order.
    on_request
        The metrics that come only when they are named.
    with_parameter
        For each form of key with a number in place of `{}`, a function that makes the metric from the key
        and the number (or gives None for a number that is out of range), and the number that the manual uses.
    row_values
        What the task needs gathered from the rows though no metric is named.
    diagnostics
        The figures that stand beside the metrics.
    primary
        The verdict rests on the first of these keys that every model has, unless the user names another. Each
        comes with the key by which slices are then judged.
    if_meant
        What to advise a user who names a metric of another task, by that task.
    compared
        The keys that get paired tests without being named.
    headline
        The keys that say most beside the verdict's, for tables that have room for only three.
    of_groups
        The diagnostics that every slice and period gets too, each as a metric of the same key.
    gaps
        The metrics in which `fairness=` compares groups without being asked. With none, it is the verdict's.
    ratios
        The keys of those that are also compared by their ratio.
    adapted
        Gives a user's metric in the form that this task can work out.
    """

    everyday: Sequence[Metric]
    on_request: Sequence[Metric]
    with_parameter: Mapping[str, tuple[Maker, str]] = field(default_factory=dict)
    row_values: Sequence[RowValue] = ()
    diagnostics: Sequence[Diagnostic]
    primary: Mapping[str, str]
    if_meant: Mapping[str, str] = field(default_factory=dict)
    compared: Sequence[str]
    headline: Sequence[str]
    of_groups: Sequence[Metric] = ()
    gaps: Sequence[Metric] = ()
    ratios: Sequence[str] = ()
    adapted: Callable[[Metric], Metric] = field(default=lambda metric: metric)

    @cached_property
    def listed(self) -> dict[str, Metric]:
        """Every metric that the manual lists, by key."""
        examples = [
            make(form.format(number), float(number)) for form, (make, number) in self.with_parameter.items()
        ]
        return {metric.key: metric for metric in (*self.everyday, *self.on_request, *filter(None, examples))}

    def for_groups(self, metrics: Iterable[Metric]) -> list[Metric]:
        """The diagnostics that every slice and period gets, given the metrics of all the rows."""
        return [*self.of_groups, *(metric for metric in metrics if isinstance(metric, DiagnosticMetric))]

    def definition(self, key: str) -> Definition | None:
        """The metric or the diagnostic with this key."""
        return self.find(key) or next((figure for figure in self.diagnostics if figure.key == key), None)

    def find(self, key: str) -> Metric | None:
        if key in self.listed:
            return self.listed[key]
        for form, (make, _) in self.with_parameter.items():
            if match := re.fullmatch(form.format(_NUMBER), key):
                return make(key, float(match[1]))
        return None
