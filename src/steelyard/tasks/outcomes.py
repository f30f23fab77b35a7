"""What a task says of each row, for the file of outcomes."""

from collections.abc import Sequence
from typing import NamedTuple

from steelyard.rows.column import Array, Label


class Named(NamedTuple):
    """A column of labels or texts, as a code for each row and the label of each code."""

    codes: Array
    names: Sequence[Label]


class Outcomes(NamedTuple):
    """One model's columns, and how bad each row is. The first measure decides, and the next breaks ties."""

    columns: dict[str, Array | Named]
    badness: list[Array]
