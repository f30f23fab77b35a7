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

from steelyard.drawing.fonts import ems
from steelyard.drawing.labels import line_count, wrapped
from steelyard.drawing.panel import Panel
from steelyard.drawing.ticks import group_thousands, labels_in_view, thin_ticks
from steelyard.render.page import svg
from steelyard.render.page.theme import EDGE, GRID

FONT = 12
_WIDTH, _HEIGHT = 340, 215
# From an axis to its labels; from the top of a line of text to its baseline, and to the next line.
_PAD, _ASCENT, _LEADING = 5, 0.76 * FONT, 1.2 * FONT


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
    ax = panel.ax
    for axis in (ax.xaxis, ax.yaxis):
        group_thousands(axis)
    up = _scale(ax.yaxis)
    box, across = _make_room(panel, up)
    ax.set_axis_off()
    spines = _rules(f"M{box.left:.1f} {box.top:.1f}V{box.bottom:.1f}H{box.right:.1f}", EDGE)
    inner = _grid(box, across, up) + svg.drawn(ax) + spines + _below(box, across, ax) + _beside(box, up, ax)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {round(box.height, 1):g}" role="img" aria-label="{escape(panel.title)}" '
        f'fill="none" stroke-linejoin="round">{inner}</svg>'
    )


def _scale(axis: Axis) -> _Scale:
    labels, (first,) = labels_in_view(axis), axis.get_major_ticks(1)
    offset = axis.get_major_formatter().get_offset()
    return _Scale(labels, offset, first.label1.get_rotation(), first.gridline.get_visible())


def _make_room(panel: Panel, up: _Scale) -> tuple[_Box, _Scale]:
    """Size the figure and place the axes, from the lengths of the labels. Then the ticks across are known."""
    ax = panel.ax
    ax.xaxis.label.set_text(wrapped(ax.get_xlabel(), _WIDTH / FONT - 1))
    ax.yaxis.label.set_text(wrapped(ax.get_ylabel(), _HEIGHT / FONT))
    left = 8 + up.longest + (7 + _LEADING * line_count(ax.get_ylabel()) if ax.get_ylabel() else 0)
    thin_ticks(ax.xaxis, (_WIDTH - left - 16) / FONT)
    across, right = _scale(ax.xaxis), 6.0
    turn = math.radians(across.angle)
    # The labels at either end must stay within the picture. A slanted one hangs to the left of its tick.
    for at, words in across.labels.items():
        before, after = (
            FONT * ems(words) * share + 3 for share in ((math.cos(turn), 0) if turn else (0.5, 0.5))
        )
        if at < 0.5:
            left = max(left, (before - at * (_WIDTH - right)) / (1 - at))
        else:
            right = max(right, (after - (1 - at) * (_WIDTH - left)) / at)
    top, below = (
        16 if up.offset else 8,
        32 + across.longest * math.sin(turn) + _LEADING * line_count(ax.get_xlabel()),
    )
    height = top + _HEIGHT + below + (_LEADING if across.offset else 0)
    ax.figure.figure.set_size_inches(_WIDTH / 72, height / 72)
    ax.set_position(
        (left / _WIDTH, 1 - (top + _HEIGHT) / height, 1 - (left + right) / _WIDTH, _HEIGHT / height)
    )
    return _Box(left, _WIDTH - right, top, top + _HEIGHT, height), across


def _rules(steps: str, colour: str) -> str:
    return f'<path d="{steps}" stroke="{colour}" stroke-width="0.8"/>' if steps else ""


def _label(x: float, y: float, words: str, anchor: str, angle: float = 0) -> str:
    """The first line's baseline runs through the point."""
    across, down = _LEADING * math.sin(math.radians(angle)), _LEADING * math.cos(math.radians(angle))
    return "".join(
        svg.text(x + row * across, y + row * down, line, FONT, anchor, angle)
        for row, line in enumerate(words.split("\n"))
        if line
    )


def _grid(box: _Box, across: _Scale, up: _Scale) -> str:
    steps = [f"M{box.x(at):.1f} {box.top:.1f}V{box.bottom:.1f}" for at in across.labels if across.has_grid]
    steps += [f"M{box.left:.1f} {box.y(at):.1f}H{box.right:.1f}" for at in up.labels if up.has_grid]
    return _rules("".join(steps), GRID)


def _below(box: _Box, scale: _Scale, ax: Axes) -> str:
    turn, anchor = math.radians(scale.angle), "end" if scale.angle else "middle"
    shift, y = _ASCENT * math.sin(turn), box.bottom + _PAD + 5 + _ASCENT * math.cos(turn)
    parts = [_label(box.x(at) + shift, y, words, anchor, scale.angle) for at, words in scale.labels.items()]
    # A long title may use the left margin.
    title = ax.get_xlabel()
    middle = min(box.x(0.5), _WIDTH - FONT * ems(title) / 2)
    parts.append(_label(middle, box.height - 2 - _LEADING * line_count(title) + _ASCENT, title, "middle"))
    parts.append(_label(box.right, y + _LEADING + 2, scale.offset, "end"))
    return "".join(parts)


def _beside(box: _Box, scale: _Scale, ax: Axes) -> str:
    parts = [
        _label(box.left - _PAD, box.y(at) + _ASCENT / 2, words, "end") for at, words in scale.labels.items()
    ]
    parts.append(_label(FONT + 2, box.y(0.5), ax.get_ylabel(), "middle", 90))
    parts.append(_label(box.left, box.top - 3, scale.offset, "start"))
    return "".join(parts)
