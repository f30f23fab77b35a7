"""The colours of the page's plots. They are drawn light, and follow the reader's theme through CSS."""

from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.typing import ColorType

from steelyard.drawing.colours import SAFE

INK, _SHADE = "#1b2330", "#0a4f8c"
# More of one colour, and not a darker one, so that a fuller cell stands out on either background.
SHADES = LinearSegmentedColormap.from_list("shades", [(_SHADE, 0.03), (_SHADE, 1.0)])
EDGE, GRID = "var(--edge,#aeb6c1)", "var(--sy-grid,#edf0f3)"

# plots.css sets the variables. Each has its light colour to fall back on, where styles are stripped.
_VARIABLES = {"#ffffff": "paper", _SHADE: "sy-shade"} | {own: f"sy-{at}" for at, own in enumerate(SAFE, 1)}
_THEMED = {own: f"var(--{name},{own})" for own, name in _VARIABLES.items()}
_THEMED[INK] = "currentColor"


def themed(colour: ColorType) -> str:
    """A colour for an SVG attribute. One without a variable, such as the guides' grey, suits both themes."""
    code = to_hex(colour)
    return _THEMED.get(code, code)
