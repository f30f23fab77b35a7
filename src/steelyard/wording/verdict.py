"""The verdict, and the parts from which tasks and sections build it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student
from steelyard.results.result import Finding, ModelResult
from steelyard.wording import numbers
from steelyard.wording.phrases import name_of_test
from steelyard.wording.view import View

_ROUNDING = 1e-12
_MOST_RIVALS_NAMED = 2


class Priority(IntEnum):
    """What a line of the verdict is about, from the most important down."""

    CHAMPION = auto()
    GATE = auto()
    MONEY = auto()
    PASSED = auto()
    """That every rule of the gate holds."""
    SERIOUS = auto()
    """A finding that changes how the rest is read, such as the accuracy trap or a decay."""
    COMPARISON = auto()
    WEAKNESS = auto()
    """Where the model does worse, or why its figures may mislead. It is shown after how good the model is."""
    OUTCOME = auto()
    """What the best model does, such as the share that it finds."""
    NOTE = auto()
    """What was looked for and not found, or what the figures leave out. It is shown last."""
    QUALITY = auto()
    """A grade that follows the outcome, and may say "it". It is left out where there is no room."""


@dataclass(frozen=True)
class Line:
    """One short sentence for a reader who knows no statistics, so it has no p-value and no metric's name.

    Any line may become the headline, so each names its own subject. One whose text is empty is left out.
    """

    priority: Priority
    text: str


# What a task or a section gives the verdict. A plain string is a sentence for the details.
Statements = Sequence[Line | str]


@dataclass(frozen=True)
class Verdict:
    """The most important line, up to three more, and a paragraph of details for statisticians."""

    headline: str
    lines: list[str]
    details: str

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.lines])


@dataclass(frozen=True)
class Leader:
    """The model that the verdict describes."""

    view: View
    name: str

    @property
    def subject(self) -> str:
        return self.view.model_name(self.name)

    @property
    def model(self) -> ModelResult:
        return self.view.result.models[self.name]

    def finding(self, code: str) -> Finding | None:
        own = (found for found in self.view.result.findings if found.model == self.name)
        return next((found for found in own if found.code == code), None)

    def estimate(self, key: str, on_new_rows: bool = False) -> Estimate:
        """A figure with an interval that holds for all the models at once, since the best was chosen.

        Each side is stretched by the ratio of Student's quantiles at Bonferroni's level and the report's.
        """
        result, estimate = (
            self.view.result,
            self.model.on_new_rows(key) if on_new_rows else self.model.estimate(key),
        )
        if not self.view.several or math.isnan(estimate.low):
            return estimate
        strict, degrees_of_freedom = 1 - (1 - result.level) / len(result.models), result.independent_units - 1
        stretch = student(strict, degrees_of_freedom) / student(result.level, degrees_of_freedom)
        low, high = (
            estimate.value + stretch * (end - estimate.value) for end in (estimate.low, estimate.high)
        )
        figure = self.view.definition(key)
        return replace(estimate, low=max(low, figure.low), high=min(high, figure.high))

    def versus(self, key: str, mark: float) -> str:
        """Where a figure's whole interval lies against a mark: better, worse, unclear or untested."""
        estimate = self.estimate(key)
        if math.isnan(estimate.low):
            return "untested"
        worst, best = sorted(self.view.direction(key) * (end - mark) for end in (estimate.low, estimate.high))
        return "better" if worst > 0 else "worse" if best < 0 else "unclear"

    def lead(self, key: str, mark: float) -> str:
        """Like `versus`, but "none" where not even the value is past the mark."""
        versus = self.versus(key, mark)
        behind = self.view.direction(key) * (self.model.estimate(key).value - mark) <= _ROUNDING * abs(
            mark or 1
        )
        return "none" if behind and versus != "worse" else versus

    def line(self, priority: Priority, entry: str, **words: object) -> Line:
        """A line about this model, which fills the entry's `subject`."""
        return Line(priority, self.view.say(entry, subject=self.subject, **words))

    def with_grades(self, outcomes: list[Line], grades: list[str], job: str) -> list[Line]:
        """The outcomes, and then the grades, which are sentences without their subject.

        With no outcome, the first grade names the model. `job` is what the model is for.
        """
        lines = [line for line in outcomes if line.text]
        if math.isnan(self.model.estimate(self.view.result.primary).value):
            return [*lines, self.line(Priority.SERIOUS, "verdict.cannot_grade", job=job)]
        for grade in filter(None, grades):
            it = self.view.say("verdict.it") if lines else self.subject
            text = self.view.say("verdict.graded", subject=it, grade=grade)
            lines.append(Line(Priority.QUALITY if lines else Priority.OUTCOME, text))
        return lines or [self.line(Priority.OUTCOME, "verdict.no_grade", job=job)]

    def state(self, entry: str, **words: str) -> str:
        """A sentence for the details that gives the verdict's metric with its interval, if it is defined."""
        view, result = self.view, self.view.result
        estimate = self.estimate(result.primary)
        words |= {"subject": self.subject, "metric": view.metric_name(result.primary)}
        if math.isnan(estimate.value):
            return view.say("verdict.undefined", **words)
        has_unit = view.definition(result.primary).has_unit
        value, low, high = numbers.alike([estimate.value, estimate.low, estimate.high], has_unit)
        form = "bare" if math.isnan(estimate.low) else "chosen" if view.several else "bounded"
        bounds = {"value": value, "low": low, "high": high, "level": numbers.level(result.level)}
        figure = view.say(f"verdict.figure.{form}", count=len(result.models), **bounds)
        return view.say(entry, figure=figure, **words)


def tests_of(view: View, model: str, key: str) -> dict[str, Comparison]:
    """A model's paired tests on one metric, by rival."""
    return {
        test.b if test.a == model else test.a: test
        for test in view.result.comparisons
        if test.metric == key and model in (test.a, test.b) and not math.isnan(test.p_adjusted)
    }


def rivals_named(view: View, names: Sequence[str]) -> str:
    """A few models by name, and many by their number."""
    if len(names) <= _MOST_RIVALS_NAMED:
        return view.model_list(names)
    are_all = len(names) == len(view.result.models) - 1
    return view.say("verdict.contest.all_others" if are_all else "verdict.contest.others", count=len(names))


def largest_p(view: View, tests: Collection[Comparison]) -> str:
    """The tests' names and their largest adjusted p, as in "DeLong test, adjusted p = 0.010"."""
    p = numbers.p_value(max(test.p_adjusted for test in tests))
    p = p.replace("<", "< ") if p.startswith("<") else f"{'=' if len(tests) == 1 else '≤'} {p}"
    return view.say("verdict.contest.p", test=names_of_tests(view, tests), p=p)


def names_of_tests(view: View, tests: Collection[Comparison]) -> str:
    return view.listed(list(dict.fromkeys(name_of_test(test.method, view.lang) for test in tests)))
