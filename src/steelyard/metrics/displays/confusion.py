"""`ConfusionMatrixDisplay`."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from steelyard.errors import InputError
from steelyard.metrics.displays.display import Display, Keywords, finish, spelled_out
from steelyard.metrics.matrices import confusion_matrix
from steelyard.metrics.parameters import DISPLAYS, LABELS
from steelyard.metrics.reading import Values, check_names_order, in_order, listed, read
from steelyard.metrics.scores import TrueClasses
from steelyard.rows.column import Array
from steelyard.tasks.classification.confusion_plot import heatmap, write_cells


class ConfusionMatrixDisplay(Display):
    """A confusion matrix as a heat map, with the true classes down its side.

    Make one with `from_predictions` or `from_estimator`, or from a matrix and then call `plot`.

    Parameters
    ----------
    confusion_matrix : array-like of shape (classes, classes)
        What `confusion_matrix` returns.
    display_labels : array-like of shape (classes,), optional
        The names of the classes, in the matrix's order. By default they are numbered from 0.

    Attributes
    ----------
    im_ : matplotlib.image.AxesImage
        The heat map.
    text_ : ndarray of matplotlib.text.Text, or None
        The number in each cell.
    ax_ : matplotlib.axes.Axes
        The axes, once it is drawn.
    figure_ : matplotlib.figure.Figure
        Their figure.

    Examples
    --------
    >>> ConfusionMatrixDisplay([[5, 1], [2, 7]], display_labels=["cat", "dog"]).plot().text_.shape
    (2, 2)
    """

    def __init__(self, confusion_matrix: Values, *, display_labels: Values = None) -> None:
        self.confusion_matrix = confusion_matrix
        self.display_labels = display_labels

    @DISPLAYS.fill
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
        """Draw the matrix.

        Parameters
        ----------
        include_values : bool, default True
            Whether to write each cell's number in it.
        cmap : str or matplotlib.colors.Colormap, optional
            The colours. By default they are those of a report's plots.
        xticks_rotation : {"horizontal", "vertical"} or float, default "horizontal"
            The angle of the predicted classes' names. Horizontal ones that would overlap are wrapped or
            slanted, or else give way to numbers.
        values_format : str, optional
            A format for the numbers, such as ".1%".
        {ax}
        colorbar : bool, default True
            Whether to draw the scale of colours.
        im_kw, text_kw : dict, optional
            Matplotlib's keywords for the image, and for the numbers.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> ConfusionMatrixDisplay([[0.75, 0.25], [0, 1]]).plot(values_format=".0%").text_[0, 0].get_text()
        '75%'
        """
        cells = np.asarray(self.confusion_matrix)
        labels = range(len(cells)) if self.display_labels is None else self.display_labels
        if cells.shape != (len(labels), len(labels)):
            raise InputError(
                f"The matrix has the shape {cells.shape}, and there are {len(labels)} `display_labels=`. "
                "Give a square matrix, and a label for each of its rows."
            )
        panel = self._panel(ax)
        style = {"cmap": panel.shades if cmap is None else cmap, **(im_kw or {})}
        rotation = None if xticks_rotation == "horizontal" else xticks_rotation
        self.im_ = heatmap(panel, cells, list(labels), style, rotation)

        def text_of(row: int, column: int) -> str:
            return _cell(cells[row, column], values_format)

        self.text_: Array | None = None
        if include_values:
            self.text_ = write_cells(panel, self.im_, text_of, spelled_out(text_kw, Text))
        if colorbar:
            self.figure_.colorbar(self.im_, ax=self.ax_)
        finish(panel)
        return self

    @classmethod
    @LABELS.fill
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
        """Count the rows and draw their matrix.

        Parameters
        ----------
        {y_true, y_pred}
        labels, sample_weight, normalize : optional
            As for `confusion_matrix`.
        display_labels : array-like, optional
            The names to show, matched by position to `labels`, or else to the sorted classes.
        **plot_options
            Those of `plot`.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> ConfusionMatrixDisplay.from_predictions([0, 1, 1], [0, 1, 0]).confusion_matrix.tolist()
        [[1, 0], [1, 1]]
        """
        cells = confusion_matrix(
            y_true, y_pred, labels=labels, sample_weight=sample_weight, normalize=normalize
        )
        classes = _labels_of(y_true, y_pred) if labels is None else labels
        if display_labels is None:
            display_labels = classes
        check_names_order("display_labels", display_labels, listed(classes))
        return cls(cells, display_labels=display_labels).plot(**plot_options)

    @classmethod
    @DISPLAYS.fill
    def from_estimator(cls, estimator: Any, X: Values, y: Values, **options: Any) -> Self:
        """Draw the matrix of a classifier's predictions.

        Parameters
        ----------
        {estimator, X, y}
        **options
            Those of `from_predictions`.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
        >>> display = ConfusionMatrixDisplay.from_estimator(LogisticRegression().fit(X, y), X, y)
        >>> display.confusion_matrix.tolist()
        [[2, 0], [0, 2]]
        """
        return cls.from_predictions(y, estimator.predict(X), **options)


def _labels_of(y_true: Values, y_pred: Values) -> Array:
    truth, predicted = TrueClasses(read(y_true, "y_true")), TrueClasses(read(y_pred, "y_pred"))
    return np.array(in_order({*truth.labels, *predicted.labels}))


def _cell(value: Any, values_format: str | None) -> str:
    if values_format is not None:
        return format(value, values_format)
    return format(value, ".0f" if abs(value) >= 10 or float(value).is_integer() else ".2g")
