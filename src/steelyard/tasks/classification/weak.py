"""The slices in which a classifier errs more than on other rows with similar predictions."""

import math

import numpy as np

from steelyard.inference.excess_loss import ExcessLoss, Misranking, mistakes
from steelyard.inference.intervals.critical import student
from steelyard.results.assessed import Details
from steelyard.tasks.slices import SlicedModel

# Clusters are taken to affect a slice's excess loss as they do these mean losses.
_MEAN_LOSSES = ("accuracy", "brier", "roc_auc")


def weak_classifier_slices(slicing: SlicedModel, first_code: int) -> dict[str, Details]:
    """`first_code` is the class that the first of the rankings scores."""
    suspects = [name for name in _below_the_others(slicing) if name in slicing.behind]
    whole, weak = slicing.whole.statistics, dict[str, Details]()
    losses = [
        Misranking(one, code) for code, one in enumerate(whole.rankings if suspects else [], first_code)
    ]
    for name in suspects:
        design, own = slicing.slices[name].design(*_MEAN_LOSSES), slicing.slices[name].estimator().statistics
        if losses:
            sums = [loss.sums(ranking) for loss, ranking in zip(losses, own.rankings, strict=True)]
            excess = ExcessLoss.of(np.hstack(sums), np.hstack([loss.whole for loss in losses]))
            # With a column for each class, a mistake shows in two of them.
            design = design._replace(design_effect=design.design_effect * min(len(losses), 2))
        else:
            assert whole.confusion is not None
            assert own.confusion is not None
            excess = ExcessLoss.of(mistakes(own.confusion), mistakes(whole.confusion))
        if excess.is_real(slicing.level, design):
            weak[name] = {}
    return weak


def _below_the_others(slicing: SlicedModel) -> list[str]:
    """The slices whose metric is surely worse than the mean of the others', weighted by their rows.

    Excess loss alone would also name a slice that has only another mix of classes. The whole is no
    yardstick, since pooling slices of unlike base rates lifts its AUC above all of theirs.
    """
    slices, whole, _, sign, level = slicing
    judged = {name: part for name, part in slices.items() if math.isfinite(part.estimate.high)}
    sizes = np.array([part.rows for part in judged.values()], float)
    low, values, high = np.array(
        [(part.estimate.low, part.estimate.value, part.estimate.high) for part in judged.values()]
    ).T
    rest, margins = sizes.sum() - sizes, sizes * (high - low) / 2
    others = (sizes @ values - sizes * values) / rest
    margin_of_others = np.sqrt(np.maximum(margins @ margins - margins**2, 0)) / rest
    margin = np.hypot(margin_of_others, high - values if sign > 0 else values - low)
    stretch = student(level) / student(whole.settings.level)
    return [
        name for name, worse in zip(judged, sign * (others - values) > stretch * margin, strict=True) if worse
    ]
