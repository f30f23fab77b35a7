"""The page's plots: drawn for a phone's width, with titles and legends left to HTML, where they wrap."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from steelyard.render.page.svg import inline_svg
from steelyard.render.plots.fonts import ems
from steelyard.render.plots.kinds import draw
from steelyard.render.plots.panel import Panel
from steelyard.render.words import say
from steelyard.results.result import Language, Result

_WIDTH, _HEIGHT, _FONT = 340, 215, 12
_NAME_EMS = 9
_INK, _RULE = "#3d4654", "#c5cbd3"
_STYLE = {
    "font.size": _FONT,
    "text.color": "#1b2330",
    "axes.labelcolor": _INK,
    "axes.edgecolor": _RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-5, 7),
    "grid.color": "#edf0f3",
    "lines.linewidth": 1.8,
    "path.simplify_threshold": 0.3,
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 5 for axis in "xy"},
    **{f"{axis}tick.labelcolor": _INK for axis in "xy"},
}
_DASHES = {"--": "5 3", "-.": "7 2 2 2", ":": "1.5 2.5"}
_one_at_a_time = threading.RLock()


class Key(NamedTuple):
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
    keys: list[Key]


@contextmanager
def _page_style() -> Iterator[None]:
    """A page looks the same whatever the user's style. Styles are global, so threads take turns."""
    with _one_at_a_time, style.context(["default", _STYLE]):
        yield


def picture(result: Result, kind: str, names: Sequence[str], lang: Language) -> Picture:
    with _page_style():
        figure = Figure((_WIDTH / 72, _HEIGHT / 72), dpi=72, frameon=False)
        panel = Panel(figure.add_axes((0, 0, 1, 1)), lang, _NAME_EMS)
        draw(panel, result, kind, names)
        _set_margins(figure, panel)
        svg = inline_svg(figure, panel.title)
    shown = "confused" if panel.title == panel.say("title.confused") else kind
    return Picture(kind, panel.title, say(f"page.caption.{shown}", lang), svg, list(map(_key, panel.keys)))


def _group_digits(*axes: Axis) -> None:
    for axis in axes:
        size = max(map(abs, axis.get_view_interval()))
        if isinstance(axis.get_major_formatter(), ScalarFormatter) and 1e3 <= size < 1e8:
            axis.set_major_formatter("{x:z,.10g}")


def _set_margins(figure: Figure, panel: Panel) -> None:
    """From the tick labels' lengths, which takes a fraction of a layout engine's time."""
    ax = panel.ax
    _group_digits(ax.xaxis, ax.yaxis)
    left = 8 + _FONT * max((ems(text.get_text()) for text in ax.get_yticklabels()), default=0)
    left += 20 if ax.get_ylabel() else 0
    across = ax.get_xticklabels()
    longest = _FONT * max((ems(text.get_text()) for text in across), default=0)
    if isinstance(ax.xaxis.get_major_locator(), MaxNLocator) and longest > 34:
        ax.xaxis.set_major_locator(
            MaxNLocator(max(2, int((_WIDTH - left) / (longest + 16))), steps=[1, 2, 5, 10])
        )
    slanted = longest * math.sqrt(0.5) if across and across[0].get_rotation() else 0
    bottom, top = 42 + slanted, 16 if ax.yaxis.get_major_formatter().get_offset() else 6
    right = min(24.0, max(8.0, longest / 2)) if not ax.images or ax.lines else 4
    height = max(_FONT * panel.lines, 60 if panel.lines and not ax.images else _HEIGHT)
    whole = bottom + height + top
    figure.set_size_inches(_WIDTH / 72, whole / 72)
    ax.set_position((left / _WIDTH, bottom / whole, 1 - (left + right) / _WIDTH, height / whole))
    # Fixed places spare Matplotlib from measuring every tick again. A long label may use the left margin.
    overhang = max(0.0, _FONT * ems(ax.get_xlabel()) - (_WIDTH - left + right)) / 2
    middle = (left + _WIDTH - right) / 2 - overhang
    ax.xaxis.set_label_coords(middle / _WIDTH, 16 / whole, figure.transFigure)
    ax.yaxis.set_label_coords(15 / _WIDTH, (bottom + height / 2) / whole, figure.transFigure)
    ax.set_title("", y=1)


def _key(line: Artist) -> Key:
    assert isinstance(line, Line2D)
    hollow, dashes = line.get_markerfacecolor() == "none", str(line.get_linestyle())
    return Key(
        str(line.get_label()),
        to_hex(line.get_markeredgecolor() if hollow else line.get_color()),
        None if dashes == "None" else _DASHES.get(dashes, ""),
        str(line.get_marker()),
        hollow,
        line.get_alpha() or 1,
    )
