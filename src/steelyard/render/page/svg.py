"""What is drawn on Matplotlib axes, as compact SVG to inline.

Matplotlib's own SVG carries ids and a style sheet, which clash when inlined, and measures text with the
writer's fonts. This one has neither, and leaves text as text for the reader's browser to set.
"""

from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from steelyard.render.page.theme import themed
from steelyard.rows.column import Array, Floats

# As plain integers, which compare many times faster than NumPy's.
_MOVE, _LINE, _QUADRATIC, _CUBIC, _CLOSE = map(
    int, (Path.MOVETO, Path.LINETO, Path.CURVE3, Path.CURVE4, Path.CLOSEPOLY)
)
_COMMANDS = {_MOVE: "M", _LINE: "l", _QUADRATIC: "Q", _CUBIC: "C"}
_MANY_MARKERS = 40
_LAYERS = 12
# A line's detail under this many points is lost in its own width.
_FINEST = 1.5


def _numbers(values: Any) -> str:
    return " ".join(f"{value:g}" for value in np.round(values, 1).tolist())


def _steps(path: Path) -> str:
    """A path as SVG commands. A line is written as the way from the point before, in fewer digits."""
    points, codes = np.asarray(path.vertices), np.asarray(path.codes)
    kept = _visible(points, codes)
    points, codes = points[kept].round(1), codes[kept]
    written = np.where((codes == _LINE)[:, None], np.diff(points, axis=0, prepend=0).round(1), points)
    parts, last = [], None
    for code, (x, y) in zip(codes.tolist(), written.tolist(), strict=True):
        if code in _COMMANDS:
            parts.append(f"{' ' if code == last != _MOVE else _COMMANDS[code]}{x:zg} {y:zg}")
        elif code == _CLOSE:
            parts.append("Z")
        last = code
    return "".join(parts).replace(" -", "-").replace(" 0.", " .").replace("-0.", "-.")


def _visible(points: Floats, codes: Array) -> Array:
    """Mark the vertices to keep. Of a run of lines that are too short to see, few are needed."""
    lengths = np.abs(np.diff(points, axis=0)).sum(axis=1)
    passes = np.diff(np.floor(lengths.cumsum() / _FINEST), prepend=0) > 0
    within_run = (codes == _LINE) & np.append(codes[1:] == _LINE, False)
    return np.asarray(~within_run | np.insert(passes, 0, True) | np.append(lengths > _FINEST, True))


def text(x: float, y: float, words: str, size: float, anchor: str, angle: float = 0) -> str:
    """An SVG element for one line of text, whose baseline runs through the point."""
    x, y = round(x, 1), round(y, 1)
    turned = f' transform="rotate({-angle:g} {x:g} {y:g})"' if angle else ""
    style = f'font-size="{size:.3g}" fill="currentColor" text-anchor="{anchor}"'
    return f'<text x="{x:g}" y="{y:g}" {style}{turned}>{escape(words)}</text>'


def _paint(name: str, colour: Any, alpha: float) -> str:
    return f' {name}="{themed(colour[:3])}"' + (f' {name}-opacity="{alpha:.2g}"' if alpha < 1 else "")


def _opacity(gc: GraphicsContextBase, colour: Any) -> float:
    return float(gc.get_alpha() if gc.get_forced_alpha() or len(colour) < 4 else colour[3])


class _Renderer(RendererBase):
    """A Matplotlib renderer that collects SVG elements. Its unit is a point, 72 to the inch."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self._size = width, height
        self._flip = Affine2D().scale(1, -1).translate(0, height)
        self._parts: list[str] = []
        self._clip = ""

    def markup(self) -> str:
        self._add("", None)
        return "".join(self._parts)

    def _add(self, element: str, gc: GraphicsContextBase | None) -> None:
        # A nested <svg> clips what it holds, and needs no id.
        clip = ""
        if gc and (box := gc.get_clip_rectangle()):
            view = _numbers([box.x0, self._size[1] - box.y1, box.width, box.height])
            clip = '<svg x="{}" y="{}" width="{}" height="{}" viewBox="{}">'.format(*view.split(), view)
        if clip != self._clip:
            self._parts.append(("</svg>" if self._clip else "") + clip)
            self._clip = clip
        self._parts.append(element)

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        style = "" if rgbFace is None else _paint("fill", rgbFace, _opacity(gc, rgbFace))
        if gc.get_linewidth() and (alpha := _opacity(gc, gc.get_rgb())):
            style += _paint("stroke", gc.get_rgb(), alpha) + f' stroke-width="{gc.get_linewidth():.2g}"'
            if dashes := gc.get_dashes()[1]:
                style += f' stroke-dasharray="{_numbers(dashes)}"'
        clip = (0, 0, *self._size) if rgbFace is None else None
        path = path.cleaned(transform + self._flip, True, clip, simplify=path.should_simplify, curves=True)
        if style and (steps := _steps(path)):
            self._add(f'<path d="{steps}"{style}/>', gc)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if len(path.vertices) < _MANY_MARKERS or rgbFace is None:  # type: ignore[arg-type]
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        # A cloud is round strokes of no length, in layers so that it darkens where points pile up.
        points = np.round((trans + self._flip).transform(path.vertices), 1).tolist()
        size = np.ptp(marker_trans.transform(marker_path.vertices)[:, 0])
        paint = _paint("stroke", rgbFace, _opacity(gc, rgbFace))
        layers = ("".join(f"M{x:g} {y:g}h0" for x, y in points[at::_LAYERS]) for at in range(_LAYERS))
        paths = "".join(f'<path d="{layer}"/>' for layer in layers)
        self._add(f'<g{paint} stroke-width="{size:.2g}" stroke-linecap="round">{paths}</g>', gc)

    def option_scale_image(self) -> bool:
        return True

    def option_image_nocomposite(self) -> bool:
        return True

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None) -> None:
        """Images here are grids of few colours, so each colour is a path of squares."""
        rows, columns = im.shape[:2]
        place = Affine2D().scale(1 / columns, 1 / rows) + transform + Affine2D().translate(x, y) + self._flip
        squares: dict[bytes, list[str]] = {}
        for row, column in zip(*np.nonzero(im[..., 3]), strict=True):
            squares.setdefault(im[row, column].tobytes(), []).append(f"M{column} {row}h1v1h-1z")
        paths = ""
        for rgba, steps in squares.items():
            colour = [part / 255 for part in rgba]
            paths += f'<path{_paint("fill", colour, colour[3])} d="{"".join(steps)}"/>'
        matrix = " ".join(f"{value:.5g}" for value in place.get_matrix()[:2].T.flat)
        self._add(f'<g transform="matrix({matrix})" shape-rendering="crispEdges">{paths}</g>', gc)

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._size


def drawn(ax: Axes) -> str:
    renderer = _Renderer(*ax.figure.bbox.size)
    ax.draw(renderer)
    return renderer.markup()
