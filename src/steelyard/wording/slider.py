"""The page's slider as plain strings. Its script only picks among them."""

from typing import NamedTuple


class Slider(NamedTuple):
    """`stops` rise by threshold, and each has a text for each of `fields`.

    `in_use` says that the stop it starts at is the report's own threshold.
    """

    fields: list[str]
    stops: list[tuple[str, ...]]
    start: int
    in_use: bool
    positive: str
    negative: str

    @property
    def shown(self) -> dict[str, str]:
        return dict(zip(self.fields, self.stops[self.start], strict=True))

    @property
    def packed(self) -> str:
        return ";".join(map(" ".join, self.stops))
