"""The parts of the verdict that any classifier can have."""

import math

from steelyard.rows.column import Label
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Line, Priority, Statements

_CHANCE = 0.5
_AUC_GRADES = {"excellent": 0.9, "good": 0.8, "moderate": 0.7}
_AUCS = {"roc_auc", "roc_auc_ovr", "roc_auc_ovo"}
_ACCURACIES = {"accuracy", "precision_micro", "recall_micro", "f1_micro", "recall_weighted"}
# These need no threshold, so accuracy says nothing of how they compare with guessing.
_OF_SCORES = {"average_precision", "ks", "log_loss", "brier"}
_IMBALANCE = 2


def classifier_verdict(
    leader: Leader, job: str, outcomes: list[Line], grades: list[str], share_found: float
) -> Statements:
    """The task's `outcomes` and `grades`, with what the verdict's metric says against chance.

    `job` is what the model is for, and `share_found` how much it finds of what it should.
    """
    view, key = leader.view, leader.view.result.primary
    guessed = view.result.baseline.metrics.get(key, math.nan)
    alarm, grade, detail = "", "", leader.state("verdict.plain")
    if key in _AUCS:
        versus, detail = leader.versus(key, _CHANCE), leader.state("verdict.auc.figure")
        alarm = versus if versus in ("worse", "unclear") else ""
        grade = _ranking(leader, share_found) if versus == "better" else ""
    elif key in _OF_SCORES and math.isfinite(guessed):
        is_ahead = view.merit(leader.model, key) > view.direction(key) * guessed
        # KS looks better than guessing even for a reversed score.
        if is_ahead and leader.model.estimate("gini").value < 0:
            alarm = "reversed"
        else:
            versus = view.say(f"verdict.versus.{leader.lead(key, guessed)}")
            grade = view.say("verdict.same_score", versus=versus)
            detail = leader.state("verdict.of_scores", baseline=view.number(guessed, key))
    alarms = [leader.line(Priority.SERIOUS, f"verdict.auc.{alarm}", job=job)] if alarm else []
    return [*leader.with_grades([*alarms, *outcomes], [grade, *grades], job), detail]


def _ranking(leader: Leader, share_found: float) -> str:
    """The grade that the AUC's whole interval earns.

    A model that misses most of what it should find gets none, since that would read as praise.
    """
    view, auc = leader.view, leader.estimate(leader.view.result.primary)
    low, high = (
        next((name for name, floor in _AUC_GRADES.items() if bound >= floor), "weak")
        for bound in (auc.low, auc.high)
    )
    if share_found < 0.5 or low == "weak" != high:
        return view.say("verdict.auc.ungraded")
    grade = view.say(f"verdict.grade.{low}")
    return view.say("verdict.auc.graded" if low == high else "verdict.auc.at_least", grade=grade)


def recalls(leader: Leader) -> dict[Label, float]:
    """The recall of each class that has rows."""
    classes = ((label, leader.model.classes.get(str(label))) for label in leader.view.result.labels)
    return {label: own.recall.value for label, own in classes if own and own.support}


def rare_class(leader: Leader, at: str = "") -> tuple[Label, Line] | None:
    """The class that the accuracy hides, if there is one, and a line on it that begins with `at`."""
    view, result, found = leader.view, leader.view.result, recalls(leader)
    shares = {
        one: share for one, share in zip(result.labels, result.class_shares, strict=True) if one in found
    }
    if leader.finding("accuracy-trap"):
        others = [label for label in found if label != result.baseline.guess]
        label = min(others, key=found.__getitem__)
        form = "missed" if found[label] else "none" if any(map(found.get, others)) else "no_better"
    elif result.primary in _ACCURACIES and max(shares.values()) >= _IMBALANCE * min(shares.values()):
        label, form = min(shares, key=shares.__getitem__), "found"
    else:
        return None
    return label, leader.line(
        Priority.OUTCOME if form == "found" else Priority.SERIOUS,
        f"verdict.rare.{form}",
        at=at,
        label=view.class_name(label),
        recall=numbers.percent(found[label]),
        guess=view.class_name(result.baseline.guess),
    )


def against_majority(leader: Leader) -> str:
    """A grade of the accuracy, which is left out where the report itself calls it misleading."""
    view, result, model = leader.view, leader.view.result, leader.model
    guess = view.class_name(result.baseline.guess)
    if leader.finding("accuracy-trap"):
        return ""
    assert model.confusion is not None
    accuracy, guessed = model.confusion.right / sum(result.support), max(result.class_shares)
    if result.restated_for is not None:
        accuracy = guessed + model.estimate("accuracy_gain").value
    if math.isnan(accuracy):
        return ""
    shown, baseline = numbers.percents_apart(accuracy, guessed)
    versus = view.say(f"verdict.versus.{leader.lead('accuracy_gain', 0)}")
    return view.say("verdict.majority", accuracy=shown, versus=versus, guess=guess, baseline=baseline)
