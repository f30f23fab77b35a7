"""`RocCurveDisplay` and `PrecisionRecallDisplay`: one curve each, or one for each fold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from steelyard.drawing.panel import Panel
from steelyard.errors import InputError
from steelyard.metrics.curves import auc, precision_recall_curve, roc_curve
from steelyard.metrics.displays.display import Display, Keywords, finish, spelled_out
from steelyard.metrics.displays.fitted import folds_of, scores_of
from steelyard.metrics.displays.lines import CurveStyles, Names, label
from steelyard.metrics.parameters import DISPLAYS
from steelyard.metrics.reading import Values, read
from steelyard.metrics.scores import TrueClasses
from steelyard.tasks.classification.ranking_plots import pr_frame, pr_line, roc_frame
from steelyard.wording.inert import plain


class _CurveDisplay(Display, ABC):
    name: Names
    pos_label: Any
    line_: Any
    chance_level_: Any
    _drops_intermediate: bool

    @staticmethod
    @abstractmethod
    def _measure(y_true: Values, y_score: Values, **options: Any) -> dict[str, Any]:
        """The constructor's arguments for one curve."""

    @abstractmethod
    def _draw(self, panel: Panel, lines: CurveStyles, chance: Keywords) -> None:
        """Set `line_` and, unless `chance` is None, `chance_level_`."""

    @DISPLAYS.fill
    def plot(
        self,
        ax: Axes | None = None,
        *,
        name: Names = None,
        curve_kwargs: Keywords | Sequence[Keywords] = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
        **line_style: Any,
    ) -> Self:
        """Draw the curve, or each of the curves.

        Parameters
        ----------
        {ax, name}
        curve_kwargs : dict or list of dict, optional
            Matplotlib's keywords for every curve, or for each one.
        plot_chance_level : bool, default False
            Whether to draw the line of a model that guesses.
        chance_level_kw : dict, optional
            Matplotlib's keywords for that line.
        despine : bool, default False
            Whether to hide the top and right edges of the axes.
        **line_style
            More keywords for every curve, which `curve_kwargs` overrides.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> RocCurveDisplay(fpr=[0, 0, 1], tpr=[0, 1, 1]).plot(name="tree").line_.get_label()
        'tree'
        """
        panel = self._panel(ax)
        self.chance_level_ = None
        chance = spelled_out(chance_level_kw, Line2D) if plot_chance_level else None
        self._draw(panel, CurveStyles(self.name if name is None else name, curve_kwargs, line_style), chance)
        if self.pos_label is not None:
            titles = panel.ax.get_xlabel(), panel.ax.get_ylabel()
            panel.axis_labels(
                *(panel.say("axis.positive", name=t, label=plain(self.pos_label)) for t in titles)
            )
        panel.ax.set_aspect("equal")
        if despine:
            panel.ax.spines[["top", "right"]].set_visible(False)
        finish(panel)
        return self

    @classmethod
    @DISPLAYS.fill
    def from_predictions(
        cls,
        y_true: Values,
        y_score: Values,
        *,
        sample_weight: Values = None,
        drop_intermediate: bool | None = None,
        pos_label: Any = None,
        name: Names = None,
        **plot_options: Any,
    ) -> Self:
        """Work out the curve of some scores and draw it.

        Parameters
        ----------
        {y_true, y_score, sample_weight}
        drop_intermediate : bool, optional
            Whether to leave out points that do not change the look of the curve. By default only ROC does.
        {pos_label, name}
        **plot_options
            Those of `plot`.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> RocCurveDisplay.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).roc_auc
        0.75
        """
        positive = TrueClasses(read(y_true, "y_true")).positive(pos_label)
        drop = cls._drops_intermediate if drop_intermediate is None else drop_intermediate
        curve = cls._measure(
            y_true, y_score, pos_label=positive, sample_weight=sample_weight, drop_intermediate=drop
        )
        return cls(**curve | {"name": "Classifier" if name is None else name, "pos_label": positive}).plot(
            **plot_options
        )

    @classmethod
    @DISPLAYS.fill
    def from_estimator(
        cls,
        estimator: Any,
        X: Values,
        y: Values,
        *,
        response_method: str = "auto",
        pos_label: Any = None,
        name: Names = None,
        **options: Any,
    ) -> Self:
        """Draw the curve of a classifier that was fitted to two classes.

        Parameters
        ----------
        {estimator, X, y, response_method, pos_label, name}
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
        >>> PrecisionRecallDisplay.from_estimator(LogisticRegression().fit(X, y), X, y).average_precision
        1.0
        """
        scores, positive = scores_of(estimator, X, response_method, pos_label)
        name = type(estimator).__name__ if name is None else name
        return cls.from_predictions(y, scores, pos_label=positive, name=name, **options)

    @classmethod
    @DISPLAYS.fill
    def from_cv_results(
        cls,
        cv_results: Mapping[str, Any],
        X: Values,
        y: Values,
        *,
        sample_weight: Values = None,
        drop_intermediate: bool = True,
        response_method: str = "auto",
        pos_label: Any = None,
        name: Names = None,
        chance_level_kwargs: Keywords = None,
        **plot_options: Any,
    ) -> Self:
        """Draw a curve for each fold of a cross-validation, from that fold's test rows.

        Parameters
        ----------
        cv_results : dict
            What scikit-learn's `cross_validate` gives with `return_estimator=True` and `return_indices=True`.
        X, y : array-like
            The rows and the truth that `cross_validate` was given.
        {sample_weight}
        drop_intermediate : bool, default True
            Whether to leave out points that do not change the look of the curve.
        {response_method, pos_label, name}
        chance_level_kwargs : dict, optional
            Matplotlib's keywords for the line of a model that guesses.
        **plot_options
            Those of `plot`.

        Returns
        -------
        Self
            The display, with what it drew as its attributes.

        Examples
        --------
        >>> from sklearn.model_selection import cross_validate
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
        >>> keep = {"return_estimator": True, "return_indices": True}
        >>> folds = cross_validate(LogisticRegression(), X, y, cv=2, **keep)
        >>> RocCurveDisplay.from_cv_results(folds, X, y).roc_auc
        [1.0, 1.0]
        """
        folds = []
        for estimator, rows, truth, weight in folds_of(cv_results, X=X, y=y, sample_weight=sample_weight):
            scores, pos_label = scores_of(estimator, rows, response_method, pos_label)
            options = {"sample_weight": weight, "drop_intermediate": drop_intermediate}
            folds.append(cls._measure(truth, scores, pos_label=pos_label, **options))
        curves: dict[str, Any] = {key: [fold[key] for fold in folds] for key in folds[0]}
        display = cls(**curves | {"name": name, "pos_label": pos_label})
        return display.plot(chance_level_kw=chance_level_kwargs, **plot_options)


@DISPLAYS.fill
class RocCurveDisplay(_CurveDisplay):
    """A ROC curve, or several.

    Make one with `from_predictions`, `from_estimator` or `from_cv_results`, or from points and then call
    `plot`.

    Parameters
    ----------
    fpr, tpr : array-like, or list of them
        The rates that `roc_curve` returns, for one curve or for each.
    roc_auc : float or list of float, optional
        The area to show in the legend.
    {name}
    pos_label : label, optional
        The positive class, for the axes to name.

    Attributes
    ----------
    line_ : matplotlib.lines.Line2D or list
        The curve, or each of the curves.
    chance_level_ : matplotlib.lines.Line2D, list or None
        The line of a model that guesses, where it was asked for.
    ax_ : matplotlib.axes.Axes
        The axes, once it is drawn.
    figure_ : matplotlib.figure.Figure
        Their figure.

    Examples
    --------
    >>> RocCurveDisplay(fpr=[0, 0, 1], tpr=[0, 0.5, 1], roc_auc=0.75).plot().line_.get_label()
    'AUC = 0.75'
    """

    _drops_intermediate = True

    def __init__(
        self, *, fpr: Values, tpr: Values, roc_auc: Any = None, name: Names = None, pos_label: Any = None
    ) -> None:
        self.fpr, self.tpr, self.roc_auc = fpr, tpr, roc_auc
        self.name, self.pos_label = name, pos_label

    @staticmethod
    def _measure(y_true: Values, y_score: Values, **options: Any) -> dict[str, Any]:
        fpr, tpr, _ = roc_curve(y_true, y_score, **options)
        return {"fpr": fpr, "tpr": tpr, "roc_auc": np.nan if np.isnan(fpr + tpr).any() else auc(fpr, tpr)}

    def _draw(self, panel: Panel, lines: CurveStyles, chance: Keywords) -> None:
        self.line_ = lines.draw(panel, Panel.line, self.fpr, self.tpr, "AUC", self.roc_auc)
        if chance is not None:
            style = {"label": label(panel.say("key.chance"), "AUC", [0.5]), **chance}
            self.chance_level_ = panel.guide([0, 1], [0, 1], **style)
        roc_frame(panel)


@DISPLAYS.fill
class PrecisionRecallDisplay(_CurveDisplay):
    """A precision-recall curve, or several.

    Make one with `from_predictions`, `from_estimator` or `from_cv_results`, or from points and then call
    `plot`.

    Parameters
    ----------
    precision, recall : array-like, or list of them
        The values that `precision_recall_curve` returns, for one curve or for each.
    average_precision : float or list of float, optional
        The area to show in the legend.
    {name}
    pos_label : label, optional
        The positive class, for the axes to name.
    prevalence_pos_label : float or list of float, optional
        The share of positive rows, which `plot_chance_level` needs.

    Attributes
    ----------
    line_ : matplotlib.lines.Line2D or list
        The curve, or each of the curves.
    chance_level_ : matplotlib.lines.Line2D, list or None
        The line of a model that guesses, where it was asked for.
    ax_ : matplotlib.axes.Axes
        The axes, once it is drawn.
    figure_ : matplotlib.figure.Figure
        Their figure.

    Examples
    --------
    >>> PrecisionRecallDisplay([0.5, 1, 1], [1, 1, 0], average_precision=1).plot().line_.get_label()
    'AP = 1.00'
    """

    _drops_intermediate = False

    def __init__(
        self,
        precision: Values,
        recall: Values,
        *,
        average_precision: Any = None,
        name: Names = None,
        pos_label: Any = None,
        prevalence_pos_label: Any = None,
    ) -> None:
        self.precision, self.recall, self.average_precision = precision, recall, average_precision
        self.name, self.pos_label, self.prevalence_pos_label = name, pos_label, prevalence_pos_label

    @staticmethod
    def _measure(y_true: Values, y_score: Values, **options: Any) -> dict[str, Any]:
        precision, recall, _ = precision_recall_curve(y_true, y_score, **options)
        return {
            "precision": precision,
            "recall": recall,
            "average_precision": float(-np.diff(recall) @ precision[:-1]),
            "prevalence_pos_label": float(precision[0]),  # The lowest threshold flags every row.
        }

    def _draw(self, panel: Panel, lines: CurveStyles, chance: Keywords) -> None:
        if chance is not None and self.prevalence_pos_label is None:
            raise InputError("The chance level is the share of positives. Give `prevalence_pos_label=`.")
        self.line_ = lines.draw(panel, pr_line, self.recall, self.precision, "AP", self.average_precision)
        if chance is not None:
            shares = np.atleast_1d(self.prevalence_pos_label).tolist()
            style = {"label": label(panel.say("key.chance"), "AP", shares), **chance}
            levels = [
                panel.guide([0, 1], [share, share], **style | ({"label": None} if at else {}))
                for at, share in enumerate(shares)
            ]
            self.chance_level_ = levels if len(levels) > 1 else levels[0]
        pr_frame(panel)
        panel.corner = "lower left"
