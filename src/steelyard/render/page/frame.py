"""A plot's margins, grid and labels on the page, at a phone's width.

Matplotlib chooses and words the ticks. Making and measuring its artists for them would take longer than
all else on the page, so they are written here, and a browser aligns them.
"""

import math
from html import escape
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from steelyard.drawing.fonts import ems
from steelyard.drawing.panel import Panel
from steelyard.render.page import svg

FONT = 12
_WIDTH, _HEIGHT = 340, 215
_INK, _RULE, _GRID = "#3d4654", "#c5cbd3", "#edf0f3"
# From an axis to its labels; from the top of a line of text to its baseline, and to the next line.
_PAD, _ASCENT, _LEADING = 5, 0.76 * FONT, 1.1 * FONT


class _Scale(NamedTuple):
    """The labels in view, by their share of the way along the axis, and any factor common to them."""

    labels: dict[float, str]
    offset: str
    angle: float
    has_grid: bool

    @property
    def longest(self) -> float:
        return FONT * max(map(ems, self.labels.values()), default=0)


class _Box(NamedTuple):
    """The edges of the axes and the height of the whole picture, in points from its top left."""

    left: float
    right: float
    top: float
    bottom: float
    height: float

    def x(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    def y(self, share: float) -> float:
        return self.bottom + share * (self.top - self.bottom)


def page_axes() -> Axes:
    return Figure((_WIDTH / 72, _HEIGHT / 72), dpi=72).add_axes((0, 0, 1, 1))


def framed(panel: Panel) -> str:
    """The whole picture, as an `<svg>`."""
    ax, has_axes = panel.ax, panel.ax.axison
    up = _scale(ax.yaxis)
    box = _make_room(panel, _scale(ax.xaxis), up)
    across = _scale(ax.xaxis)  # A narrower axis may have fewer ticks.
    ax.set_axis_off()
    inner = svg.drawn(ax)
    if has_axes:
        spines = _rules(f"M{box.left:.1f} {box.top:.1f}V{box.bottom:.1f}H{box.right:.1f}", _RULE)
        inner = _grid(box, across, up) + inner + spines + _below(box, across, ax) + _beside(box, up, ax)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {round(box.height, 1):g}" role="img" aria-label="{escape(panel.title)}" '
        f'fill="none" stroke-linejoin="round">{inner}</svg>'
    )


def _scale(axis: Axis) -> _Scale:
    start, end = axis.get_view_interval()
    if isinstance(axis.get_major_formatter(), ScalarFormatter) and 1e3 <= max(abs(start), abs(end)) < 1e8:
        axis.set_major_formatter("{x:z,.10g}")
    ticks, formatter, (first,) = axis.get_majorticklocs(), axis.get_major_formatter(), axis.get_major_ticks(1)
    every = zip(((ticks - start) / (end - start)).tolist(), formatter.format_ticks(list(ticks)), strict=True)
    labels = {share: label for share, label in every if -1e-9 <= share <= 1 + 1e-9}
    return _Scale(labels, formatter.get_offset(), first.label1.get_rotation(), first.gridline.get_visible())


def _make_room(panel: Panel, across: _Scale, up: _Scale) -> _Box:
    """Size the figure and place the axes, from the lengths of the labels."""
    ax = panel.ax
    left = 8 + up.longest + (20 if ax.get_ylabel() else 0)
    right = 4 if ax.images and not ax.lines else min(24, max(8, across.longest / 2))
    top, below = 16 if up.offset else 6, 42 + across.longest * math.sin(math.radians(across.angle))
    tall = max(FONT * panel.lines, 60 if panel.lines and not ax.images else _HEIGHT)
    height = top + tall + below
    if isinstance(ax.xaxis.get_major_locator(), MaxNLocator) and across.longest > 34:
        count = max(2, int((_WIDTH - left) / (across.longest + 16)))
        ax.xaxis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
    ax.figure.figure.set_size_inches(_WIDTH / 72, height / 72)
    ax.set_position((left / _WIDTH, below / height, 1 - (left + right) / _WIDTH, tall / height))
    return _Box(left, _WIDTH - right, top, top + tall, height)


def _rules(steps: str, colour: str) -> str:
    return f'<path d="{steps}" stroke="{colour}" stroke-width="0.8"/>' if steps else ""


def _label(x: float, y: float, words: str, anchor: str, angle: float = 0) -> str:
    return svg.text(x, y, words, FONT, _INK, anchor, angle) if words else ""


def _grid(box: _Box, across: _Scale, up: _Scale) -> str:
    steps = [f"M{box.x(at):.1f} {box.top:.1f}V{box.bottom:.1f}" for at in across.labels if across.has_grid]
    steps += [f"M{box.left:.1f} {box.y(at):.1f}H{box.right:.1f}" for at in up.labels if up.has_grid]
    return _rules("".join(steps), _GRID)


def _below(box: _Box, scale: _Scale, ax: Axes) -> str:
    turn, anchor = math.radians(scale.angle), "end" if scale.angle else "middle"
    shift, y = _ASCENT * math.sin(turn), box.bottom + _PAD + _ASCENT * math.cos(turn)
    parts = [_label(box.x(at) + shift, y, words, anchor, scale.angle) for at, words in scale.labels.items()]
    # A long title may use the left margin.
    title = ax.get_xlabel()
    middle = min(box.x(0.5), _WIDTH - FONT * ems(title) / 2)
    parts.append(_label(middle, box.height - 16 + _ASCENT, title, "middle"))
    parts.append(_label(box.right, y + _LEADING + 2, scale.offset, "end"))
    return "".join(parts)


def _beside(box: _Box, scale: _Scale, ax: Axes) -> str:
    parts = []
    for at, words in scale.labels.items():
        lines = words.split("\n")
        y = box.y(at) + (_ASCENT - _LEADING * (len(lines) - 1)) / 2
        parts += [_label(box.left - _PAD, y + _LEADING * row, line, "end") for row, line in enumerate(lines)]
    parts.append(_label(FONT, box.y(0.5), ax.get_ylabel(), "middle", 90))
    parts.append(_label(box.left, box.top - 3, scale.offset, "start"))
    return "".join(parts)
