"""One set of axes being drawn on. All text goes through it, so that users' text stays text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Colormap, to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike

from steelyard.drawing.colours import GREY, Style, ink, shades
from steelyard.drawing.fonts import ems, lend_fonts
from steelyard.drawing.labels import balanced, labels_for, line_count, told_apart, wrapped
from steelyard.drawing.readout import Fields, Readout
from steelyard.drawing.ticks import group_thousands, labels_in_view, thin_ticks
from steelyard.errors import InputError
from steelyard.results.result import Language
from steelyard.rows.column import Floats
from steelyard.wording.inert import plain
from steelyard.wording.numbers import alike
from steelyard.wording.phrases import column_name
from steelyard.wording.words import say

_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
# A name takes at most this many lines, of this many ems. Lines of text lie `LEADING` ems apart.
_MOST_LINES, _MOST_EMS, LEADING = 3, 22, 1.25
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
        raise InputError(
            "`ax=` must be one Matplotlib Axes, such as `axes[0]`, not a {kind}.", kind=type(ax).__name__
        )
    return ax


@dataclass
class Panel:
    """Drawing leaves the title, the notes and the legend to `finish`, or to a page that sets them in HTML.

    Attributes
    ----------
    grows
        Whether the figure is ours, and will be made as large as its labels need.
    on_page
        Whether it is for the page, whose legends wrap by themselves.
    notes
        Sentences that say what the plot leaves out.
    lines
        The height that its rows need, in ems.
    """

    ax: Axes
    lang: Language = "en"
    grows: bool = False
    on_page: bool = False
    shades: Colormap = field(default_factory=shades)
    title: str = ""
    notes: list[str] = field(default_factory=list)
    corner: Any = "best"
    lines: float = 0
    keys: list[Artist] = field(default_factory=list)
    readouts: list[Readout] = field(default_factory=list)
    _texts: list[Text] = field(default_factory=list)

    def say(self, key: str, **values: object) -> str:
        return say(f"plots.{key}", self.lang, **values)

    @property
    def width(self) -> float:
        """The width of the axes, in ems."""
        return float(self.ax.bbox.width / self.ax.figure.dpi * 72 / rcParams["font.size"])

    @property
    def height(self) -> float:
        return self.width * float(self.ax.bbox.height / self.ax.bbox.width)

    @property
    def name_width(self) -> float:
        """The most ems for one line of a name beside the axes."""
        return _MOST_EMS if self.grows else min(_MOST_EMS, max(8, 0.42 * self.width))

    def names(self, values: Iterable[object], rows: int) -> list[str]:
        """A label for each name, all different, to go beside the axes where that many `rows` share them."""
        fitting = _MOST_LINES if self.grows else int(self.height / max(rows, 1) / LEADING)
        return labels_for(list(map(plain, values)), self.name_width, min(max(fitting, 1), _MOST_LINES))

    def column(self, title: str) -> str:
        return column_name(title, self.lang)

    def pair_names(self, pairs: Sequence[tuple[str, str]], sign: str) -> list[str]:
        """A label for each pair of names, with the sign between them. Long ones stand one above the other."""
        names = list(dict.fromkeys(name for pair in pairs for name in pair))
        labels = dict(zip(names, self.names(names, 2 * len(pairs)), strict=True))
        level = [f"{labels[first]} {sign} {labels[second]}" for first, second in pairs]
        is_low = not self.grows and self.height < 2 * LEADING * len(pairs)
        if is_low or (max(map(ems, level)) <= self.name_width and max(map(line_count, level)) == 1):
            return told_apart(level)
        return told_apart([f"{labels[first]}\n{sign} {labels[second]}" for first, second in pairs])

    def legend_names(self, values: Iterable[object]) -> list[str]:
        names = list(map(plain, values))
        return told_apart(names) if self.on_page else labels_for(names, self.name_width, _MOST_LINES)

    def readout(self, name: str, x: ArrayLike, y: ArrayLike, fields: Fields) -> None:
        self.readouts.append(Readout(name, x, y, fields))

    def name_bins(self, name: str, title: str, edges: Floats, heights: Fields) -> None:
        """Let a page name the bins of a histogram, whose values are called `title`."""

        def span(ends: Floats) -> str:
            low, high = alike(sorted(ends.tolist()), has_unit=True)
            return self.say("readout.range", low=low, high=high)

        ends = np.column_stack([edges[:-1], edges[1:]])
        tops = [values for values, _ in heights.values()]
        self.readout(name, ends.mean(axis=1), tops, {title: (ends, span), **heights})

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

    def rows(self, labels: Sequence[str], least_ems: float) -> None:
        """Named rows from the top down, each at least this high."""
        self.ticks(self.ax.yaxis, labels)
        self.ax.set_ylim(len(labels) - 0.5, -0.5)
        self.ax.tick_params(axis="y", length=0)
        self.ax.yaxis.grid(False)
        self.lines = len(labels) * max(least_ems, LEADING * max(map(line_count, labels)) + 0.6)

    def stripe(self, rows: Iterable[int]) -> None:
        for row in rows:
            self.ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.1, linewidth=0, zorder=0)

    def unit_square(self) -> None:
        self.ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    def percent(self, *axes: Axis) -> None:
        for axis in axes:
            axis.set_major_formatter(FuncFormatter(_percent))

    def finish(self, lay_out: bool = False) -> None:
        """Add the title and the legend. With `lay_out`, also fit the figure around its labels."""
        ax = self.ax
        for axis, length in ((ax.xaxis, self.width), (ax.yaxis, max(self.height, self.lines))):
            group_thousands(axis)
            axis.label.set_text(wrapped(axis.label.get_text(), length + 4))
        thin_ticks(ax.xaxis, self.width)
        if self.title:
            title = "\n".join(balanced(line, self.width / 1.2 + 2) for line in (self.title, *self.notes))
            self._texts.append(ax.set_title(title, **_LITERAL))
        if self.keys:
            self._add_legend()
        lend_fonts(self._texts, self.lang)
        if lay_out:
            self._lay_out()

    @property
    def is_crowded(self) -> bool:
        """Whether its labels or its legend would not fit Matplotlib's usual margins."""
        return self._longest_tick(self.ax.yaxis) > 3 or self.lines > self.height or self._legend_is_outside

    def _longest_tick(self, axis: Axis) -> float:
        return max(map(ems, labels_in_view(axis).values()), default=0)

    @property
    def _longest_key(self) -> float:
        return max((ems(str(key.get_label())) for key in self.keys), default=0)

    @property
    def _legend_is_outside(self) -> bool:
        hides_plot = self.grows and self._longest_key > 0.55 * self.width
        return hides_plot or len(self.keys) > (0 if self.corner == "outside" else 8)

    def _lay_out(self) -> None:
        """Grow the figure, so that long labels, many rows and a legend take no room from the axes."""
        ax, em = self.ax, rcParams["font.size"] / 72
        figure, legend_ems = ax.figure.figure, 0.0
        width, height = figure.get_size_inches()
        width += em * max(self._longest_tick(ax.yaxis) - 4, 0)
        if ax.get_aspect() != "auto":  # Square axes are only as high as they are wide, less a colour bar.
            width += 1.3 * em * max(self.lines - min(self.width, self.height), 0)
        if self._legend_is_outside:
            width += em * (self._longest_key + 3)
            legend_ems = sum(LEADING * line_count(str(key.get_label())) + 0.4 for key in self.keys)
        slant = np.sin(np.radians(ax.xaxis.get_major_ticks(1)[0].label1.get_rotation()))
        around = 1.5 * (line_count(ax.get_title()) - 1) + abs(slant) * self._longest_tick(ax.xaxis)
        figure.set_size_inches(width, max(height, em * (7 + max(self.lines, legend_ems))) + em * around)
        if figure.get_layout_engine() is None:
            # A tight layout misjudges square axes, and no other can follow a colour bar.
            is_square = ax.get_aspect() != "auto" and len(figure.axes) == 1
            figure.set_layout_engine("compressed" if is_square else "tight")

    def _add_legend(self) -> None:
        theirs = [artist for artist in self.ax.get_legend_handles_labels()[0] if artist not in _keyed]
        ours = [artist for artist in self.ax.get_children() if artist in _keyed and artist not in self.keys]
        # A guide that several plots drew is named once.
        handles = list({_looks(artist): artist for artist in [*theirs, *ours, *self.keys]}.values())
        is_wide = not self.grows and self._longest_key > 0.5 * self.width
        small: dict[str, Any] = {"fontsize": "small"} if len(handles) > 12 or is_wide else {}
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        place = beside if self._legend_is_outside else {"loc": self.corner}
        legend = self.ax.legend(handles, [" "] * len(handles), **place | small)
        for handle, text in zip(handles, legend.get_texts(), strict=False):
            text.set(text=handle.get_label(), **(_LITERAL if handle in _keyed else {}))
            self._texts.append(text)
