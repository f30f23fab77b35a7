"""`PredictionErrorDisplay`."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from steelyard.metrics.displays.display import Display, Keywords, spelled_out
from steelyard.metrics.errors import ArgumentError, check_choice
from steelyard.metrics.reading import Values, finite_numbers, one_a_row, read_pair
from steelyard.render.plots.colours import next_colour
from steelyard.render.plots.regression import frame, scatter
from steelyard.rows.column import Floats

_KINDS = ("residual_vs_predicted", "actual_vs_predicted")


class PredictionErrorDisplay(Display):
    """Residuals or truth against the prediction. `plot` sets `scatter_`, `line_`, `ax_` and `figure_`."""

    def __init__(self, *, y_true: Values, y_pred: Values) -> None:
        self.y_true = y_true
        self.y_pred = y_pred

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = "residual_vs_predicted",
        scatter_kwargs: Keywords = None,
        line_kwargs: Keywords = None,
    ) -> Self:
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
        panel.finish()
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: Values,
        y_pred: Values,
        *,
        subsample: Any = 1000,
        random_state: Any = None,
        **plot_options: Any,
    ) -> Self:
        """Draw `subsample` rows (a count, a share, or None for all). Other keywords are those of `plot`."""
        truth, guess = _numbers(y_true, y_pred)
        if (size := _sample_size(subsample, len(truth))) < len(truth):
            given = isinstance(random_state, np.random.RandomState)
            rows = (random_state if given else np.random.default_rng(random_state)).choice(
                len(truth), size, False
            )
            truth, guess = truth[rows], guess[rows]
        return cls(y_true=truth, y_pred=guess).plot(**plot_options)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Values, y: Values, **options: Any) -> Self:
        """Predict and draw. Keywords are those of `from_predictions`."""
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
