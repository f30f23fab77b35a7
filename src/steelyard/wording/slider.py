"""One model's threshold slider as plain strings. The page's script only picks among them."""

from typing import NamedTuple


class Slider(NamedTuple):
    """Everything that the slider can show of one model.

    Attributes
    ----------
    stops
        By rising threshold, a text for each of `fields`. At one end is an infinite one, which flags no row.
    start
        The stop that shows at first. `in_use` says that it is the report's own threshold.
    complete
        Whether every score is a stop, so that a threshold between two stops flags the same rows as one.
    at_or_below
        Whether a threshold flags the scores at or below it, and not those at or above.
    """

    fields: list[str]
    stops: list[tuple[str, ...]]
    start: int
    in_use: bool
    complete: bool
    at_or_below: bool
    positive: str
    negative: str

    @property
    def shown(self) -> dict[str, str]:
        return dict(zip(self.fields, self.stops[self.start], strict=True))

    @property
    def packed(self) -> str:
        """The stops as one text, in which a field that is the same as in the stop before is left empty."""
        before = [("",) * len(self.fields), *self.stops]
        return ";".join(
            " ".join(["" if text == last else text for text, last in zip(stop, earlier, strict=True)])
            for stop, earlier in zip(self.stops, before, strict=False)
        )
