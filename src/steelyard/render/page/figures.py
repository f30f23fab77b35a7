"""The page's plots: their style, and their titles and legends, which are left to HTML, where they wrap."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from steelyard.drawing.panel import Panel
from steelyard.render.page.frame import FONT, framed, page_axes
from steelyard.render.plots.kinds import draw
from steelyard.wording.view import View

_NAME_EMS = 9
_STYLE = {
    "font.size": FONT,
    "text.color": "#1b2330",
    "axes.grid": True,
    "axes.formatter.limits": (-5, 7),
    "lines.linewidth": 1.8,
    "path.simplify_threshold": 0.3,
}
_DASHES = {"--": "5 3", "-.": "7 2 2 2", ":": "1.5 2.5"}
_one_at_a_time = threading.RLock()


class LegendEntry(NamedTuple):
    """An entry of a legend. `dashes` is None where there is no line."""

    label: str
    colour: str
    dashes: str | None
    marker: str
    hollow: bool
    opacity: float


class Picture(NamedTuple):
    kind: str
    title: str
    caption: str
    svg: str
    keys: list[LegendEntry]


@contextmanager
def page_style() -> Iterator[None]:
    """Use the page's style in place of the user's. Styles are global, so threads take turns."""
    with _one_at_a_time, style.context(["default", _STYLE]):
        yield


def picture(view: View, kind: str, names: Sequence[str]) -> Picture:
    """Draw one plot for the page. Call it within `page_style`."""
    panel = Panel(page_axes(), view.lang, _NAME_EMS)
    draw(panel, view, kind, names)
    shown = "confused" if panel.title == panel.say("title.confused") else kind
    caption = view.say(f"page.caption.{shown}")
    return Picture(kind, panel.title, caption, framed(panel), list(map(_key, panel.keys)))


def _key(line: Artist) -> LegendEntry:
    assert isinstance(line, Line2D)
    hollow, dashes = line.get_markerfacecolor() == "none", str(line.get_linestyle())
    return LegendEntry(
        str(line.get_label()),
        to_hex(line.get_markeredgecolor() if hollow else line.get_color()),
        None if dashes == "None" else _DASHES.get(dashes, ""),
        str(line.get_marker()),
        hollow,
        line.get_alpha() or 1,
    )
