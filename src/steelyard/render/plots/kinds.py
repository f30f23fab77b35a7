"""The kinds of plot: what each needs of a model, and whether models share its panel."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from steelyard.render.facts import ranked
from steelyard.render.plots import confusion, dots, probabilities, ranking, regression, thresholds
from steelyard.render.plots.colours import MARKERS, line_styles
from steelyard.render.plots.panel import Panel
from steelyard.render.plots.subject import Series, Subject
from steelyard.results.result import ModelResult, Result

MOST_OVERLAID = 8
Test = Callable[[Result, ModelResult], object]


class Kind(NamedTuple):
    draw: Callable[[Panel, Subject], None]
    needs: str
    applies: Test
    overlaid: Test = lambda result, model: True
    most: int = MOST_OVERLAID


def _never(result: Result, model: ModelResult) -> bool:
    return False


def _scored(result: Result, model: ModelResult) -> bool:
    return model.curves.score is not None


def _ranks(result: Result, model: ModelResult) -> bool:
    """A curve of rates needs rows of both classes."""
    curves = [model.curves.score] if model.curves.score else model.curves.classes.values()
    return any(curve.tp[-1] and curve.fp[-1] for curve in curves)


def _ranks_two(result: Result, model: ModelResult) -> bool:
    return _scored(result, model) and _ranks(result, model)


def _has_residuals(result: Result, model: ModelResult) -> bool:
    return model.curves.residuals is not None


def _has_pairs(result: Result, model: ModelResult) -> bool:
    return bool(model.curves.pairs)


_SCORE = "a `score=` for two classes"
_BOTH = "a `score=`, or `proba=` for up to 20 classes, and rows of more than one class"
_BOTH_OF_TWO = "a `score=`, and rows of both classes"
_PROBABILITIES = "a `score=` between 0 and 1"

# The first that applies is the natural one.
KINDS = {
    "roc": Kind(ranking.roc, _BOTH, _ranks, _scored),
    "confusion": Kind(
        confusion.confusion,
        "predicted classes, or scores and a `threshold=`",
        lambda _, model: model.confusion,
        _never,
    ),
    "pr": Kind(ranking.pr, _BOTH, _ranks, _scored),
    "threshold": Kind(thresholds.threshold, _SCORE, _scored, _never),
    "scores": Kind(thresholds.scores, _SCORE, _scored, _never),
    "calibration": Kind(probabilities.calibration, _PROBABILITIES, lambda _, model: model.reliability),
    "gains": Kind(ranking.gains, _BOTH_OF_TWO, _ranks_two),
    "ks": Kind(thresholds.ks, _BOTH_OF_TWO, _ranks_two, _never),
    "cost": Kind(thresholds.cost, _SCORE, _scored),
    "net_benefit": Kind(probabilities.net_benefit, _PROBABILITIES, lambda _, model: model.curves.net_benefit),
    "predicted": Kind(regression.predicted, "a regression", _has_residuals, _has_pairs),
    "residuals": Kind(regression.residuals, "a regression", _has_residuals, _has_pairs),
    "residual_histogram": Kind(regression.residual_histogram, "a regression", _has_residuals),
    "compare": Kind(dots.compare, "several models", lambda result, _: len(result.models) > 1),
    "slices": Kind(dots.slices, "`by=`", lambda result, _: result.slices, most=4),
}


def models_with(result: Result, kind: str) -> list[str]:
    return [name for name, model in result.models.items() if KINDS[kind].applies(result, model)]


def kinds_of(result: Result) -> list[str]:
    """Those that apply, the natural one first."""
    kinds = [kind for kind in KINDS if models_with(result, kind)]
    return sorted(kinds, key=lambda kind: result.task == "multiclass" and kind != "confusion")


def is_overlaid(result: Result, kind: str, name: str) -> bool:
    return bool(KINDS[kind].overlaid(result, result.models[name]))


def leading(result: Result, names: Sequence[str], most: int = MOST_OVERLAID) -> list[str]:
    """The best `most` of these models, in the user's order."""
    best = [name for name in ranked(result) if name in names][:most]
    return [name for name in names if name in best]


def draw(panel: Panel, result: Result, kind: str, names: Sequence[str]) -> None:
    """Draw these models, and give the panel its title."""
    # A model keeps its colour from plot to plot. These two kinds colour their lines by metric or class.
    by_model = kind != "threshold" and not (kind in ("roc", "pr") and result.task == "multiclass")
    coloured = list(dict.fromkeys([*leading(result, list(result.models)), *names]))
    styles = line_styles(panel.ax, len(coloured)) if by_model else [{}] * len(coloured)
    places = [coloured.index(name) for name in names]
    series = [
        Series(name, result.models[name], styles[at], MARKERS[at % len(MARKERS)])
        for name, at in zip(names, places, strict=True)
    ]
    panel.title = panel.say(f"title.{kind}")
    KINDS[kind].draw(panel, Subject(result, series))
