"""What a plot is of: a result, and the models of it to draw."""

import math
from typing import NamedTuple

from steelyard.formulas.registry import METRICS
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


def badness(result: Result, model: ModelResult) -> float:
    """Sorts models, or one model's slices, from the best on the verdict's metric to the undefined."""
    value = model.metrics[result.primary].value if result.primary in model.metrics else math.nan
    return math.inf if math.isnan(value) else -value if METRICS[result.primary].higher_is_better else value


def has_intervals(result: Result) -> bool:
    return any(not math.isnan(model.metrics[result.primary].low) for model in result.models.values())
