"""The page's plots: their style, and their titles and legends, which are left to HTML, where they wrap."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from steelyard.drawing.panel import Panel
from steelyard.render.page.frame import FONT, framed, page_axes
from steelyard.render.page.readouts import packed_readouts
from steelyard.render.page.theme import INK, SHADES, themed
from steelyard.render.plots.kinds import draw, kinds_for, say_models_left_out
from steelyard.wording.phrases import paragraph
from steelyard.wording.view import View

_STYLE = {
    "font.size": FONT,
    "text.color": INK,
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
    points: str
    starts_row: bool = False


@contextmanager
def page_style() -> Iterator[None]:
    """Use the page's style in place of the user's. Styles are global, so threads take turns."""
    with _one_at_a_time, style.context(["default", _STYLE]):
        yield


def picture(view: View, kind: str, names: Sequence[str], beside: Sequence[str] | None = None) -> Picture:
    """Draw one plot, on scales that also hold the models `beside`. Call it within `page_style`."""
    panel, drawn = Panel(page_axes(), view.lang, on_page=True, shades=SHADES), kinds_for(view)[kind]
    draw(panel, view, kind, names, beside)
    if drawn.overlaid(view.result, view.result.models[names[0]]) and not drawn.apart:
        say_models_left_out(panel, view, kind, names)
    caption = paragraph([view.say(f"page.caption.{kind}"), *panel.notes], view.lang)
    svg = framed(panel)
    return Picture(kind, panel.title, caption, svg, list(map(_key, panel.keys)), packed_readouts(panel))


def _key(line: Artist) -> LegendEntry:
    assert isinstance(line, Line2D)
    hollow, dashes = line.get_markerfacecolor() == "none", str(line.get_linestyle())
    colour = to_rgba(line.get_markeredgecolor() if hollow else line.get_color(), line.get_alpha())
    return LegendEntry(
        str(line.get_label()),
        themed(colour),
        None if dashes == "None" else _DASHES.get(dashes, ""),
        str(line.get_marker()),
        hollow,
        round(colour[3], 2),
    )
