"""One set of axes being drawn on. All text goes through it, so that users' text stays text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike

from steelyard.drawing.colours import GREY, Style, ink
from steelyard.drawing.fonts import lend_fonts, shortened
from steelyard.errors import InputError
from steelyard.results.result import Language
from steelyard.rows.column import Floats
from steelyard.wording.inert import plain
from steelyard.wording.words import say

_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
# What earlier plots put on the same axes stays in its legend, though its name begin with an underscore.
_keyed: WeakSet[Artist] = WeakSet()


def _percent(share: float, place: object) -> str:
    return f"{100 * share:z.6g}" + ("\\%" if rcParams["text.usetex"] else "%")


def _looks(artist: Artist) -> object:
    return (artist.get_label(), to_hex(artist.get_color())) if isinstance(artist, Line2D) else artist


def given_or_new(ax: object) -> Axes:
    """New axes are in a figure of pyplot's, so that a notebook or `plt.show()` shows them."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure().add_subplot()
    if not isinstance(ax, Axes):
        raise InputError(f"`ax=` must be one Matplotlib Axes, such as `axes[0]`, not a {type(ax).__name__}.")
    return ax


@dataclass
class Panel:
    """Drawing leaves the title and the legend to `finish`, or to a page that sets them in its own type.

    `room` is the most ems for a name, and `lines` how many lines of text stand along the vertical axis.
    """

    ax: Axes
    lang: Language = "en"
    room: float = math.inf
    title: str = ""
    corner: Any = "best"
    lines: float = 0
    keys: list[Artist] = field(default_factory=list)
    _texts: list[Text] = field(default_factory=list)

    def say(self, key: str, **values: object) -> str:
        return say(f"plots.{key}", self.lang, **values)

    def name(self, value: object, share: float = 1) -> str:
        return shortened(plain(value), share * self.room)

    def key(self, artist: Artist, label: str | None) -> None:
        if label is not None:
            artist.set_label(label)
            self.keys.append(artist)
            _keyed.add(artist)

    def line(self, x: ArrayLike, y: ArrayLike, label: str | None = None, **style: Any) -> Line2D:
        (line,) = self.ax.plot(x, y, **style)
        self.key(line, label)
        return line

    def guide(self, x: ArrayLike, y: ArrayLike, label: str | None = None, **style: Any) -> Line2D:
        """A quiet line to judge the others by."""
        quiet = {"color": GREY, "linestyle": "--", "linewidth": 1, "marker": "none", "zorder": 1.8}
        return self.line(x, y, label, **quiet | style)

    def upright(self, x: float, label: str | None = None, **style: Any) -> None:
        quiet: Style = {"color": ink(), "linestyle": ":", "linewidth": 1.1}
        self.key(self.ax.axvline(x, **quiet | style), label)

    def dots(self, x: ArrayLike, y: ArrayLike, label: str | None = None, **style: Any) -> Line2D:
        rim = {"markeredgecolor": self.ax.get_facecolor(), "markeredgewidth": 0.8}
        dot = {"marker": "o", "markersize": 7.5, "linestyle": "none", "zorder": 3}
        return self.line(x, y, label, **dot | rim | style)

    def shade(self, outline: Floats, colour: str, alpha: float) -> None:
        """It leaves the limits to the lines, since `fill` would solve for the extremes of every edge."""
        self.ax.add_artist(Polygon(outline, color=colour, alpha=alpha, linewidth=0))

    def histogram(self, edges: Floats, heights: Floats, label: str | None, fill: bool, **style: Any) -> None:
        """One that others show through."""
        x, y = np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]
        self.line(x, y, label, **style)
        if fill:
            self.shade(np.column_stack([x, y]), style["color"], 0.18)

    def text(self, x: float, y: float, text: str, **style: Any) -> Text:
        self._texts.append(self.ax.text(x, y, text, **_LITERAL | style))
        return self._texts[-1]

    def axis_labels(self, x: str, y: str = "") -> None:
        self._texts += [self.ax.set_xlabel(x, **_LITERAL), self.ax.set_ylabel(y, **_LITERAL)]

    def ticks(self, axis: Axis, labels: Sequence[str], step: int = 1, **style: Any) -> None:
        """Put a tick at every `step` from 0, one for each label."""
        axis.set_ticks(range(0, step * len(labels), step))
        self._texts += axis.set_ticklabels(labels, **_LITERAL | style)

    def rows(self, labels: Sequence[str], lines_each: float) -> None:
        """Named rows, from the top down."""
        self.ticks(self.ax.yaxis, labels)
        self.ax.set_ylim(len(labels) - 0.5, -0.5)
        self.ax.tick_params(axis="y", length=0)
        self.ax.yaxis.grid(False)
        self.lines = lines_each * len(labels)

    def unit_square(self) -> None:
        self.ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    def percent(self, *axes: Axis) -> None:
        for axis in axes:
            axis.set_major_formatter(FuncFormatter(_percent))

    @property
    def legend_is_outside(self) -> bool:
        return len(self.keys) > (0 if self.corner == "outside" else 8)

    @property
    def width(self) -> float:
        """In ems."""
        return float(self.ax.bbox.width / self.ax.figure.dpi * 72 / rcParams["font.size"])

    def finish(self) -> None:
        if self.title:
            self._texts.append(self.ax.set_title(self.title, **_LITERAL))
        if self.keys:
            self._add_legend()
        lend_fonts(self._texts, self.lang)

    def _add_legend(self) -> None:
        theirs = [artist for artist in self.ax.get_legend_handles_labels()[0] if artist not in _keyed]
        ours = [artist for artist in self.ax.get_children() if artist in _keyed and artist not in self.keys]
        # A guide that several plots drew is named once.
        handles = list({_looks(artist): artist for artist in [*theirs, *ours, *self.keys]}.values())
        small: dict[str, Any] = {"fontsize": "small"} if len(handles) > 12 else {}
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        place = beside if self.legend_is_outside else {"loc": self.corner}
        legend = self.ax.legend(handles, [" "] * len(handles), **place | small)
        for handle, text in zip(handles, legend.get_texts(), strict=False):
            text.set(text=handle.get_label(), **(_LITERAL if handle in _keyed else {}))
            self._texts.append(text)
