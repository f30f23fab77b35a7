"""Numbers along an axis: written out in full, and only as many as have room."""

from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from steelyard.drawing.fonts import ems


def group_thousands(axis: Axis) -> None:
    """Write 2,000,000 where Matplotlib would write 2.0 and put 1e6 in a corner."""
    if (
        type(axis.get_major_formatter()) is ScalarFormatter
        and 1e4 <= max(map(abs, axis.get_view_interval())) < 1e10
    ):
        axis.set_major_formatter("{x:z,.13g}")


def labels_in_view(axis: Axis) -> dict[float, str]:
    """The labels of the ticks, by their share of the way along the axis."""
    (start, end), ticks = axis.get_view_interval(), axis.get_majorticklocs()
    shares, labels = (ticks - start) / (end - start), axis.get_major_formatter().format_ticks(list(ticks))
    return {at: label for at, label in zip(shares.tolist(), labels, strict=True) if -1e-9 <= at <= 1 + 1e-9}


def thin_ticks(axis: Axis, width: float) -> None:
    """Take fewer ticks until their labels stand apart, on an axis of this many ems."""
    if not isinstance(axis.get_major_locator(), MaxNLocator):
        return
    for most in (6, 5, 4, 3, 2, 1):
        labels = labels_in_view(axis)
        places = sorted(labels)
        if len(places) < 2 or (places[1] - places[0]) * width >= max(map(ems, labels.values())) + 0.8:
            return
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
