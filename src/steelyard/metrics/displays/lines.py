"""A display's curves, with their styles and their entries in the legend."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from steelyard.drawing.colours import next_colour
from steelyard.drawing.panel import Panel
from steelyard.errors import InputError
from steelyard.metrics.displays.display import Keywords, spelled_out
from steelyard.metrics.reading import Values

Names = str | list[str] | None


class CurveStyles(NamedTuple):
    """`names` and `styles` are each one for all the curves, or a list. `common` lies under every style."""

    names: Names
    styles: Keywords | Sequence[Keywords]
    common: Keywords

    def draw(
        self, panel: Panel, line: Callable[..., Line2D], x: Values, y: Values, short: str, areas: Any
    ) -> Any:
        """Curves that share a style and a name, as folds do, share one entry of the legend."""
        xs, ys = (x, y) if isinstance(x, list) and x and np.ndim(x[0]) else ([x], [y])
        count, shared = len(xs), spelled_out(self.common, Line2D)
        if len(ys) != count:
            raise InputError(f"One axis has {count} curves and the other {len(ys)}. Give both for each.")
        areas = _each(short, areas, count)
        names = _each("name", self.names, count)
        given = list(dict.fromkeys(str(name) for name in names if name is not None))
        shown = dict(zip(given, panel.legend_names(given), strict=True))
        names = [name if name is None else shown[str(name)] for name in names]
        if count > 1 and not isinstance(self.styles, list) and not isinstance(self.names, list):
            labels = [label(names[0], short, areas), *[None] * (count - 1)]
            shared = {"color": next_colour(panel.ax), "alpha": 0.5} | shared
        else:
            labels = [label(name, short, [area]) for name, area in zip(names, areas, strict=True)]
        lines = []
        for across, up, text, own in zip(
            xs, ys, labels, _each("curve_kwargs", self.styles, count), strict=True
        ):
            style = {"label": text} | shared | spelled_out(own, Line2D)
            if "color" not in style:
                style["color"] = next_colour(panel.ax)
            lines.append(line(panel, across, up, **style))
        return lines if count > 1 else lines[0]


def label(name: str | None, short: str, areas: list[Any]) -> str | None:
    """`name (AUC = 0.98)`, or either part alone."""
    if areas[0] is None:
        return name
    area = f"{short} = {np.mean(areas):.2f}" + (f" ± {np.std(areas):.2f}" if len(areas) > 1 else "")
    return area if name is None else f"{name} ({area})"


def _each(option: str, value: Any, count: int) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if len(values) not in (1, count):
        raise InputError(f"`{option}=` has {len(values)} entries for {count} curves. Give one for each.")
    return values * (count // len(values))
