"""`PredictionErrorDisplay`."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from steelyard.drawing.colours import next_colour
from steelyard.metrics.displays.display import Display, Keywords, finish, spelled_out
from steelyard.metrics.errors import ArgumentError, check_choice
from steelyard.metrics.parameters import DISPLAYS, ONE_OUTPUT
from steelyard.metrics.reading import Values, finite_numbers, one_a_row, read_pair
from steelyard.rows.column import Floats
from steelyard.tasks.regression.plots import frame, scatter

_KINDS = ("residual_vs_predicted", "actual_vs_predicted")


@ONE_OUTPUT.fill
class PredictionErrorDisplay(Display):
    """A scatter plot of a regression's residuals, or its truth, against the predictions.

    Make one with `from_predictions` or `from_estimator`, or directly and then call `plot`.

    Parameters
    ----------
    {y_true, y_pred}

    Attributes
    ----------
    scatter_ : matplotlib.collections.PathCollection
        The points.
    line_ : matplotlib.lines.Line2D
        The line of perfect predictions.
    ax_ : matplotlib.axes.Axes
        The axes, once it is drawn.
    figure_ : matplotlib.figure.Figure
        Their figure.

    Examples
    --------
    >>> PredictionErrorDisplay(y_true=[1, 5], y_pred=[2, 3]).plot().scatter_.get_offsets().tolist()
    [[2.0, -1.0], [3.0, 2.0]]
    """

    def __init__(self, *, y_true: Values, y_pred: Values) -> None:
        self.y_true = y_true
        self.y_pred = y_pred

    @DISPLAYS.fill
    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = "residual_vs_predicted",
        scatter_kwargs: Keywords = None,
        line_kwargs: Keywords = None,
    ) -> Self:
        """Draw the points.

        Parameters
        ----------
        {ax}
        kind : {"residual_vs_predicted", "actual_vs_predicted"}, default "residual_vs_predicted"
            What the vertical axis shows: the truth less the prediction, or the truth.
        scatter_kwargs, line_kwargs : dict, optional
            Matplotlib's keywords for the points, and for the line of perfect predictions.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> display = PredictionErrorDisplay(y_true=[1, 5], y_pred=[2, 3])
        >>> display.plot(kind="actual_vs_predicted").scatter_.get_offsets().tolist()
        [[2.0, 1.0], [3.0, 5.0]]
        """
        check_choice("kind", kind, _KINDS)
        truth, guess = _numbers(self.y_true, self.y_pred)
        panel, residuals = self._panel(ax), kind == _KINDS[0]
        style = spelled_out(scatter_kwargs, PathCollection)
        if not {"c", "color", "facecolor"} & style.keys():
            style["color"] = next_colour(panel.ax)
        self.scatter_ = scatter(panel, truth, guess, residuals, **style)
        self.line_ = frame(panel, residuals, **spelled_out(line_kwargs, Line2D))
        if not residuals:
            panel.ax.set_aspect("equal", adjustable="datalim")
        finish(panel)
        return self

    @classmethod
    @ONE_OUTPUT.fill
    def from_predictions(
        cls,
        y_true: Values,
        y_pred: Values,
        *,
        subsample: Any = 1000,
        random_state: Any = None,
        **plot_options: Any,
    ) -> Self:
        """Draw a random sample of the rows.

        Parameters
        ----------
        {y_true, y_pred}
        subsample : int, float or None, default 1000
            How many rows to draw at most: a count, a share below 1, or None for all.
        random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
            The seed of that sample.
        **plot_options
            Those of `plot`.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> len(PredictionErrorDisplay.from_predictions([1, 2, 3, 4], [1, 2, 3, 5], subsample=2).y_true)
        2
        """
        truth, guess = _numbers(y_true, y_pred)
        if (size := _sample_size(subsample, len(truth))) < len(truth):
            given = isinstance(random_state, np.random.RandomState)
            rows = (random_state if given else np.random.default_rng(random_state)).choice(
                len(truth), size, False
            )
            truth, guess = truth[rows], guess[rows]
        return cls(y_true=truth, y_pred=guess).plot(**plot_options)

    @classmethod
    @DISPLAYS.fill
    def from_estimator(cls, estimator: Any, X: Values, y: Values, **options: Any) -> Self:
        """Draw the errors of a regressor's predictions.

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
        >>> from sklearn.dummy import DummyRegressor
        >>> X, y = [[1], [2]], [10, 20]
        >>> PredictionErrorDisplay.from_estimator(DummyRegressor().fit(X, y), X, y).y_pred.tolist()
        [15.0, 15.0]
        """
        return cls.from_predictions(y, estimator.predict(X), **options)


def _numbers(y_true: Values, y_pred: Values) -> list[Floats]:
    pair = read_pair(y_true, y_pred, None)
    return [finite_numbers(one_a_row(column)).astype(float) for column in (pair.truth, pair.output)]


def _sample_size(subsample: Any, rows: int) -> int:
    if subsample is None:
        return rows
    if isinstance(subsample, Integral) and int(subsample) > 0:
        return int(subsample)
    if isinstance(subsample, Real) and 0 < float(subsample) < 1:
        return max(1, int(rows * float(subsample)))
    raise ArgumentError(f"`subsample={subsample!r}` must be a count of rows, a share below 1, or None.")
