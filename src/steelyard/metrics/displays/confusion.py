"""`ConfusionMatrixDisplay`."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from steelyard.errors import InputError
from steelyard.metrics.displays.display import Display, Keywords, spelled_out
from steelyard.metrics.matrices import confusion_matrix
from steelyard.metrics.reading import Values, check_names_order, in_order, listed, read
from steelyard.metrics.scores import Truth
from steelyard.render.inert import plain
from steelyard.render.plots.colours import shades
from steelyard.render.plots.confusion import heatmap, write_cells
from steelyard.rows.column import Array


class ConfusionMatrixDisplay(Display):
    """A confusion matrix with the truth down its side. `plot` sets `im_`, `text_`, `ax_` and `figure_`."""

    def __init__(self, confusion_matrix: Values, *, display_labels: Values = None) -> None:
        self.confusion_matrix = confusion_matrix
        self.display_labels = display_labels

    def plot(
        self,
        *,
        include_values: bool = True,
        cmap: Any = None,
        xticks_rotation: Any = "horizontal",
        values_format: str | None = None,
        ax: Axes | None = None,
        colorbar: bool = True,
        im_kw: Keywords = None,
        text_kw: Keywords = None,
    ) -> Self:
        cells = np.asarray(self.confusion_matrix)
        labels = range(len(cells)) if self.display_labels is None else self.display_labels
        if cells.shape != (len(labels), len(labels)):
            raise InputError(
                f"The matrix has the shape {cells.shape}, and there are {len(labels)} `display_labels=`. "
                "Give a square matrix, and a label for each of its rows."
            )
        panel = self._panel(ax)
        style = {"cmap": shades() if cmap is None else cmap, **(im_kw or {})}
        self.im_ = heatmap(panel, cells, list(map(plain, labels)), style, rotation=xticks_rotation)

        def text_of(row: int, column: int) -> str:
            return _cell(cells[row, column], values_format)

        self.text_: Array | None = None
        if include_values:
            self.text_ = write_cells(panel, self.im_, text_of, spelled_out(text_kw, Text))
        if colorbar:
            self.figure_.colorbar(self.im_, ax=self.ax_)
        panel.finish()
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: Values,
        y_pred: Values,
        *,
        labels: Values = None,
        sample_weight: Values = None,
        normalize: str | None = None,
        display_labels: Values = None,
        **plot_options: Any,
    ) -> Self:
        """Count and draw. Other keywords are those of `plot`."""
        cells = confusion_matrix(
            y_true, y_pred, labels=labels, sample_weight=sample_weight, normalize=normalize
        )
        classes = _labels_of(y_true, y_pred) if labels is None else labels
        if display_labels is None:
            display_labels = classes
        check_names_order("display_labels", display_labels, listed(classes))
        return cls(cells, display_labels=display_labels).plot(**plot_options)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Values, y: Values, **options: Any) -> Self:
        """Predict, count and draw. Keywords are those of `from_predictions`."""
        return cls.from_predictions(y, estimator.predict(X), **options)


def _labels_of(y_true: Values, y_pred: Values) -> Array:
    truth, predicted = Truth(read(y_true, "y_true")), Truth(read(y_pred, "y_pred"))
    return np.array(in_order({*truth.labels, *predicted.labels}))


def _cell(value: Any, values_format: str | None) -> str:
    if values_format is not None:
        return format(value, values_format)
    return format(value, ".0f" if abs(value) >= 10 or float(value).is_integer() else ".2g")
