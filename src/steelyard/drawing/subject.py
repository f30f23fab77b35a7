"""What a kind of plot is, and what one plot is of: a result, and the models of it to draw."""

from collections.abc import Callable
from typing import NamedTuple

from steelyard.drawing.colours import Style
from steelyard.drawing.panel import Panel
from steelyard.results.result import ModelResult, Result
from steelyard.wording.view import View

MOST_OVERLAID = 8
Condition = Callable[[Result, ModelResult], object]


class Series(NamedTuple):
    """A model as it is drawn. No other model of the result has its `label`."""

    name: str
    label: str
    model: ModelResult
    style: Style
    marker: str

    @property
    def colour(self) -> str:
        return str(self.style["color"])


class Subject(NamedTuple):
    """`beside` has the models whose plots may stand next to this one, and so share its scales."""

    view: View
    series: list[Series]
    beside: list[ModelResult]

    @property
    def result(self) -> Result:
        return self.view.result

    @property
    def first(self) -> Series:
        return self.series[0]


def always(result: Result, model: ModelResult) -> bool:
    return True


def never(result: Result, model: ModelResult) -> bool:
    return False


class PlotKind(NamedTuple):
    """One kind of plot.

    Attributes
    ----------
    needs
        What a report must have for it, in words that end an error message.
    applies
        Whether a model has that.
    overlaid
        Whether models share its axes, up to the `most` best of them.
    by_model
        Whether its colours stand for models, and not for metrics or classes.
    on_page
        Whether the page shows it for a model. With `apart`, it never overlays models there.
    """

    draw: Callable[[Panel, Subject], None]
    needs: str
    applies: Condition
    overlaid: Condition = always
    most: int = MOST_OVERLAID
    by_model: bool = True
    on_page: Condition = always
    apart: bool = False
