"""What a plot is of: a result, and the models of it to draw."""

import math
from typing import NamedTuple

from steelyard.render.plots.colours import Style
from steelyard.results.result import ModelResult, Result


class Series(NamedTuple):
    name: str
    model: ModelResult
    style: Style
    marker: str

    @property
    def colour(self) -> str:
        return str(self.style["color"])


class Subject(NamedTuple):
    result: Result
    series: list[Series]

    @property
    def first(self) -> Series:
        return self.series[0]


def negative_and_positive(result: Result) -> list[str]:
    """The names of a binary task's classes."""
    return [result.name_of(one) for one in sorted(result.labels, key=lambda one: one == result.positive)]


def has_intervals(result: Result) -> bool:
    return any(not math.isnan(model.metrics[result.primary].low) for model in result.models.values())
