"""One model's threshold slider as plain data."""

from typing import NamedTuple


class Slider(NamedTuple):
    """What the page needs to show one model's figures at any of its stored thresholds.

    Attributes
    ----------
    shown
        The text of each figure at the stop `start`. `in_use` says that this is the report's own threshold.
    stops
        By rising threshold: the threshold, the positives and the negatives flagged, and any total cost.
        At one end is an infinite threshold, which flags no row. The page's script works out the other
        figures, since their texts would make the page several times as large.
    scales
        The weights of a negative and a positive in the population, and then the same for precision.
    complete
        Whether every score is a stop, so that a threshold between two stops flags the same rows as one.
    at_or_below
        Whether a threshold flags the scores at or below it, and not those at or above.
    """

    shown: dict[str, str]
    stops: list[tuple[str, ...]]
    scales: list[float]
    start: int
    in_use: bool
    complete: bool
    at_or_below: bool
    positive: str
    negative: str

    @property
    def packed(self) -> str:
        return ";".join(map(" ".join, self.stops))
