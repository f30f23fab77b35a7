"""`RocCurveDisplay` and `PrecisionRecallDisplay`: one curve each, or one for each fold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from steelyard.errors import InputError
from steelyard.metrics.curves import auc, precision_recall_curve, roc_curve
from steelyard.metrics.displays.display import Display, Keywords, spelled_out
from steelyard.metrics.displays.fitted import folds_of, scores_of
from steelyard.metrics.displays.lines import Lines, Names, label
from steelyard.metrics.reading import Values, read
from steelyard.metrics.scores import Truth
from steelyard.render.inert import plain
from steelyard.render.plots.panel import Panel
from steelyard.render.plots.ranking import pr_frame, pr_line, roc_frame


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
    def _draw(self, panel: Panel, lines: Lines, chance: Keywords) -> None:
        """Set `line_` and, unless `chance` is None, `chance_level_`."""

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
        panel = self._panel(ax)
        self.chance_level_ = None
        chance = spelled_out(chance_level_kw, Line2D) if plot_chance_level else None
        self._draw(panel, Lines(self.name if name is None else name, curve_kwargs, line_style), chance)
        if self.pos_label is not None:
            titles = panel.ax.get_xlabel(), panel.ax.get_ylabel()
            panel.axis_labels(
                *(panel.say("axis.positive", name=t, label=plain(self.pos_label)) for t in titles)
            )
        panel.ax.set_aspect("equal")
        if despine:
            panel.ax.spines[["top", "right"]].set_visible(False)
        panel.finish()
        return self

    @classmethod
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
        """Measure and draw. Other keywords are those of `plot`."""
        positive = Truth(read(y_true, "y_true")).positive(pos_label)
        drop = cls._drops_intermediate if drop_intermediate is None else drop_intermediate
        curve = cls._measure(
            y_true, y_score, pos_label=positive, sample_weight=sample_weight, drop_intermediate=drop
        )
        return cls(**curve | {"name": "Classifier" if name is None else name, "pos_label": positive}).plot(
            **plot_options
        )

    @classmethod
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
        """Score, measure and draw. Other keywords are those of `from_predictions`."""
        scores, positive = scores_of(estimator, X, response_method, pos_label)
        name = type(estimator).__name__ if name is None else name
        return cls.from_predictions(y, scores, pos_label=positive, name=name, **options)

    @classmethod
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
        """A curve for each fold of `cross_validate`, on that fold's test rows."""
        folds = []
        for estimator, rows, truth, weight in folds_of(cv_results, X=X, y=y, sample_weight=sample_weight):
            scores, pos_label = scores_of(estimator, rows, response_method, pos_label)
            options = {"sample_weight": weight, "drop_intermediate": drop_intermediate}
            folds.append(cls._measure(truth, scores, pos_label=pos_label, **options))
        curves: dict[str, Any] = {key: [fold[key] for fold in folds] for key in folds[0]}
        display = cls(**curves | {"name": name, "pos_label": pos_label})
        return display.plot(chance_level_kw=chance_level_kwargs, **plot_options)


class RocCurveDisplay(_CurveDisplay):
    """A ROC curve, or several. `plot` sets `line_`, `chance_level_`, `ax_` and `figure_`."""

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

    def _draw(self, panel: Panel, lines: Lines, chance: Keywords) -> None:
        self.line_ = lines.draw(panel, Panel.line, self.fpr, self.tpr, "AUC", self.roc_auc)
        if chance is not None:
            style = {"label": label(panel.say("key.chance"), "AUC", [0.5]), **chance}
            self.chance_level_ = panel.guide([0, 1], [0, 1], **style)
        roc_frame(panel)


class PrecisionRecallDisplay(_CurveDisplay):
    """A precision-recall curve, or several. `plot` sets `line_`, `chance_level_`, `ax_` and `figure_`."""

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

    def _draw(self, panel: Panel, lines: Lines, chance: Keywords) -> None:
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
