"""The findings on a model of two classes."""

import math

import numpy as np

from steelyard.formulas.ranking import roc_auc
from steelyard.results.assessed import Assessed, Details, Found, surely_above, surely_below
from steelyard.results.result import Finding, ModelResult
from steelyard.rows.rows import Rows
from steelyard.summaries.model import ModelSummary, confusion_at
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.walk import walk
from steelyard.tasks.binary.verdict import goal_name
from steelyard.tasks.classification.calibration import advice, is_miscalibrated, recalibration_gain
from steelyard.tasks.classification.findings import clipped_probabilities, missed_classes, too_good_classifier
from steelyard.wording.findings import Wording, fill
from steelyard.wording.view import View

_SHIFTED_PSI = 0.25
_CALIBRATION = (
    "calibration_error",
    "calibration_slope",
    "calibration_intercept",
    "calibration_in_the_large",
    "observed_expected",
)


def binary_findings(name: str, assessed: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
    model, statistics = assessed.result, assessed.estimator.statistics
    confidence = _confidence_as_score(name, model, summaries.models[name], rows)
    # A score of the wrong kind looks reversed and miscalibrated, for which the advice would be wrong.
    score_is_sound = confidence is None
    if confidence is not None:
        yield "confidence-as-score", confidence
    yield from too_good_classifier(assessed, "roc_auc", summaries.rows)
    if (score := statistics.score) is not None:
        if score_is_sound and surely_below(model.metrics["roc_auc"], 0.5):
            yield "reversed-score", {"auc": model.metrics["roc_auc"].value}
        if (
            score.extent in ((-1, 0) if summaries.models[name].is_negated else (0, 1), (-1, 1))
            and score.distinct(2) is not None
        ):
            yield "labels-as-scores", {}
    if model.threshold is not None and model.threshold.shortfall is not None:
        yield "goal-unsupported", {}
    if (psi := model.diagnostics.get("psi")) and psi.value > _SHIFTED_PSI and surely_above(psi, 0.1):
        yield "population-shift", {"psi": psi.value}
    yield from clipped_probabilities(statistics)
    yield from missed_classes(model, statistics)
    if rows is not None and rows.models[name].approximate:
        yield "rounded-scores", {}
    if (
        score_is_sound
        and model.reliability
        and is_miscalibrated(model.reliability, model.estimate("calibration_error"))
    ):
        values = {key.removeprefix("calibration_"): model.estimate(key).value for key in _CALIBRATION}
        values |= recalibration_gain(model)
        yield "miscalibrated", {key: value for key, value in values.items() if math.isfinite(value)}


def _confidence_as_score(
    name: str, model: ModelResult, summary: ModelSummary, rows: Rows | None
) -> Details | None:
    """Whether the score is the confidence in the predicted label, where the positive class's is wanted."""
    score, labels = summary.score, summary.confusion
    if score is None or summary.is_negated or labels is None or not labels.counts.predicted.all():
        return None
    lowest, highest = score.extent
    certain = 1 if highest <= 1 else 100
    if not certain / 2 <= lowest <= highest <= certain:
        return None
    # Labels that a threshold on the score would give show that the score is the positive class's.
    cutoff = score.cutoffs(labels.counts.predicted[1:] * (1 - ROUNDING)).item()
    if np.allclose(confusion_at(score, cutoff).dense(), labels.dense()):
        return None
    details: Details = {}
    if rows is None:
        better = model.metrics["balanced_accuracy"].value  # This is the AUC of the labels alone.
    else:
        given = rows.models[name]
        assert given.score is not None
        turned = np.where(given.pred == 1, given.score, certain - given.score)
        details["auc"] = better = float(roc_auc(walk(Ranks.of(rows.truth, turned, 2, rows.weights))))
    return details if better > max(model.metrics["roc_auc"].value, 0.5) else None


def _word_unsupported_goal(view: View, finding: Finding) -> str:
    threshold = view.result.models[finding.model or next(iter(view.result.models))].threshold
    if not (threshold and threshold.goal and threshold.shortfall):
        raise KeyError("shortfall")
    lack = threshold.shortfall
    form: str = "unreachable" if lack.needed is None else lack.kind
    if lack.needed is not None and (view.result.effective_rows or view.result.clusters):
        form += "-effective"
    return fill(view, finding, form, goal=goal_name(view, threshold.goal), have=lack.have, needed=lack.needed)


BINARY_WORDINGS: dict[str, Wording] = {
    "reversed-score": lambda view, found: fill(
        view, found, "lower" if view.result.lower_is_positive else "higher"
    ),
    "goal-unsupported": _word_unsupported_goal,
    "miscalibrated": lambda view, found: fill(
        view, found, "fitted" if "slope" in found.details else "plain", advice=advice(view, found, "logistic")
    ),
    "confidence-as-score": lambda view, found: fill(view, found, "measured" if found.details else "plain"),
}
