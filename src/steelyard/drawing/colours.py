"""The user's colours where they chose some, else ones that colour-blind readers can tell apart."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TABLEAU_COLORS, Colormap, to_hex, to_rgb, to_rgba

# Six of Okabe and Ito's, three of Paul Tol's, and a grey.
SAFE = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    "#332288", "#882255", "#999933", "#555555",
)  # fmt: skip
_INSTEAD_OF_DEFAULT = {to_hex(colour): safe for colour, safe in zip(TABLEAU_COLORS, SAFE, strict=True)}
DASHES = ("-", "--", "-.", ":")
MARKERS = "osD^v"
GREY = "#8a8f98"

Style = dict[str, Any]


def next_colour(ax: Axes) -> str:
    """Take the next colour of the axes' own cycle, so that what is drawn there later gets another."""
    (probe,) = ax.plot([], [])
    probe.remove()
    colour = to_hex(probe.get_color())
    untouched = mpl.rcParams["axes.prop_cycle"] == mpl.rcParamsDefault["axes.prop_cycle"]
    return _INSTEAD_OF_DEFAULT.get(colour, colour) if untouched else colour


def line_styles(ax: Axes, count: int) -> list[Style]:
    """A colour for each line, with other dashes each time that the colours come round again."""
    colours = [next_colour(ax) for _ in range(count)]
    return [
        {"color": colour, "linestyle": DASHES[colours[:at].count(colour) % len(DASHES)]}
        for at, colour in enumerate(colours)
    ]


def shades() -> Colormap:
    chosen = mpl.rcParams["image.cmap"]
    return mpl.colormaps.get_cmap("Blues" if chosen == mpl.rcParamsDefault["image.cmap"] else chosen)


def ink() -> str:
    return to_hex(mpl.rcParams["text.color"])


def ink_on(colour: Any, background: Any) -> str:
    """Black or white, whichever shows on a colour through which the background may show."""
    *parts, alpha = to_rgba(colour)
    red, green, blue = (alpha * np.array(parts) + (1 - alpha) * np.array(to_rgb(background))) ** 2.2
    return "black" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 else "white"
