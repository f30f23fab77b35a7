"""What the displays share: their axes, users' styles, and what a fitted estimator says."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs

from steelyard.errors import InputError
from steelyard.metrics.complaints import check_choice
from steelyard.metrics.reading import Values, unknown_positive
from steelyard.render.plots.colours import Style
from steelyard.render.plots.panel import Panel, new_axes
from steelyard.rows.column import Array

Keywords = Mapping[str, Any] | None
_METHODS = ("predict_proba", "decision_function")


class Display:
    def _panel(self, ax: Axes | None) -> Panel:
        self.ax_ = new_axes() if ax is None else ax
        self.figure_ = self.ax_.figure
        return Panel(self.ax_)


def spelled_out(keywords: Keywords, kind: type[Artist]) -> Style:
    """With `linewidth` for `lw` and so on, so that the user's take the place of ours."""
    return normalize_kwargs(dict(keywords or {}), kind)


def scores_of(estimator: Any, rows: Values, response_method: str, pos_label: Any) -> tuple[Array, Any]:
    """A classifier's score for the positive class, and that class: its second, unless named."""
    check_choice("response_method", response_method, ("auto", *_METHODS))
    name = type(estimator).__name__
    classes = np.asarray(getattr(estimator, "classes_", [])).tolist()
    if len(classes) != 2:
        raise InputError(
            f"This curve needs a classifier fitted to two classes, and {name} has {len(classes)}."
        )
    positive = classes[1] if pos_label is None else pos_label
    if positive not in classes:
        raise unknown_positive(positive, classes)
    wanted = _METHODS if response_method == "auto" else (response_method,)
    method = next((method for method in wanted if hasattr(estimator, method)), None)
    if method is None:
        raise InputError(f"{name} has no {' or '.join(wanted)}, so it gives no scores to draw.")
    output, column = np.asarray(getattr(estimator, method)(rows)), classes.index(positive)
    if output.ndim == 2:
        return output[:, column], positive
    return output if column else -output, positive


def take(values: Values, rows: Array) -> Values:
    """These rows of a frame, an array or a list."""
    if values is None:
        return None
    if isinstance(values, list | tuple):
        return [values[row] for row in rows]
    return values.iloc[rows] if hasattr(values, "iloc") else values[rows]
