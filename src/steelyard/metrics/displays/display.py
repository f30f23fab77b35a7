"""What the displays share: their axes, and users' styles."""

from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs

from steelyard.drawing.colours import Style
from steelyard.drawing.panel import Panel, given_or_new
from steelyard.drawing.ticks import group_thousands

Keywords = Mapping[str, Any] | None
# A matrix of hundreds of classes would need a figure too large to draw.
_MOST_EMS = 150


class Display:
    def _panel(self, ax: Axes | None) -> Panel:
        self.ax_ = given_or_new(ax)
        self.figure_ = self.ax_.figure
        return Panel(self.ax_, grows=ax is None)


def finish(panel: Panel) -> None:
    """Lay out a figure of our own only if its labels need that, since programs often arrange theirs."""
    group_thousands(panel.ax.yaxis)
    panel.finish(lay_out=panel.grows and panel.is_crowded and panel.lines <= _MOST_EMS)


def spelled_out(keywords: Keywords, kind: type[Artist]) -> Style:
    """With `linewidth` for `lw` and so on, so that the user's take the place of ours."""
    style = normalize_kwargs(dict(keywords or {}), kind)
    # In a style, unlike in a name, a leading underscore is Matplotlib's way to ask for no legend entry.
    return style | {"label": None} if str(style.get("label")).startswith("_") else style
