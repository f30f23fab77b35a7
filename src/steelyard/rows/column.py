"""One column of users' data, whatever container or file it came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from steelyard.messages import Message

Array = NDArray[Any]
Floats = NDArray[np.float64]
# Values for any span of the rows, so that a long table can be read a block at a time.
ByRow = Callable[[slice], Floats]
Label = bool | int | float | str
TaskName = Literal["binary", "multiclass", "multilabel", "regression", "scores"]
# The tasks that judge one number a row, with nothing to compare it with.
TASKS_WITHOUT_TRUTH = ("scores",)


def position(row: int) -> str:
    return Message("position {row}", row=row)


@dataclass(slots=True)
class Column:
    """A column of values: numbers or booleans as they are, or else codes into `categories`.

    `name` is how messages refer to it. A row is missing where `absent` is set (its value is then
    any valid one) or where it is NaN. Categories are distinct, in any order, and may be unused.
    `locate` turns a row's index into words, such as "line 7 of scores.csv". `nominal` marks a column
    that its owner declared categorical, and `ordered` one whose categories are in their owner's order.
    `headers` names the columns where `values` is a matrix.
    """

    name: str
    values: Array
    categories: list[Label] | None = None
    absent: NDArray[np.bool_] | None = None
    locate: Callable[[int], str] = position
    nominal: bool = False
    headers: list[Label] | None = None
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def take(self, kept: NDArray[np.intp]) -> "Column":
        """The column with only these rows. Messages still give each row's place in the whole column."""
        locate = self.locate
        return replace(
            self,
            values=self.values[kept],
            absent=None if self.absent is None else self.absent[kept],
            locate=lambda row: locate(int(kept[row])),
        )
