"""What a page says of a curve's point when the pointer is over it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

# By title: a value for each point, and the function that words one. A page words only those it keeps.
Fields = Mapping[str, tuple[Any, Callable[[Any], str]]]


class Readout(NamedTuple):
    """The points of one curve, or of several over the same `x`, in which case `y` has a row for each."""

    name: str
    x: ArrayLike
    y: ArrayLike
    fields: Fields
