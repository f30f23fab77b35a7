"""The sentences of the verdict that any classifier can have."""

import math

from steelyard.rows.column import Label
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader
from steelyard.wording.view import View

_CHANCE = 0.5
_AUC_GRADES = {"excellent": 0.9, "good": 0.8, "fair": 0.7}
_AUCS = {"roc_auc", "roc_auc_ovr", "roc_auc_ovo"}
_ACCURACIES = {"accuracy", "precision_micro", "recall_micro", "f1_micro", "recall_weighted"}
# These need no threshold, so accuracy says nothing of how they compare with guessing.
_OF_SCORES = {"average_precision", "ks", "log_loss", "brier"}
_IMBALANCE = 2


def opening(leader: Leader, job: str) -> str:
    """The verdict's metric, against chance where it is one of scores. `job` is what the model is for."""
    view, key = leader.view, leader.view.result.primary
    if key in _AUCS:
        return leader.state(f"verdict.auc.{leader.versus(key, _CHANCE)}", job=job, grade=_grade(leader))
    guessed = view.result.baseline.metrics.get(key, math.nan)
    if key in _OF_SCORES and math.isfinite(guessed):
        # KS looks better than guessing even for a reversed score.
        if (
            leader.model.estimate("gini").value < 0
            and view.merit(leader.model, key) > view.direction(key) * guessed
        ):
            return leader.state("verdict.reversed", job=job)
        versus = view.say(f"verdict.versus.{leader.lead(key, guessed)}")
        return leader.state("verdict.of_scores", job=job, versus=versus, baseline=view.number(guessed, key))
    return leader.state("verdict.plain", job=job)


def ranks_above_chance(leader: Leader) -> bool:
    """Whether the verdict rests on an AUC that beats chance. What the model finds then comes before it."""
    key = leader.view.result.primary
    return key in _AUCS and leader.versus(key, _CHANCE) == "better"


def ranking(leader: Leader, share_found: float) -> str:
    """A model that misses most of what it should find gets no grade, since that would read as praise."""
    return leader.state(f"verdict.auc.{'graded' if share_found >= 0.5 else 'ungraded'}", grade=_grade(leader))


def _grade(leader: Leader) -> str:
    def grade(bound: float) -> str:
        name = next((name for name, floor in _AUC_GRADES.items() if bound >= floor), "weak")
        # Beside the gaps between groups, "fair" would read as a judgement on them.
        name = "moderate" if name == "fair" and leader.view.result.fairness else name
        return leader.view.say(f"verdict.grade.{name}")

    auc = leader.estimate(leader.view.result.primary)
    low, high = grade(auc.low), grade(auc.high)
    return low if low == high else leader.view.say("verdict.grade.range", low=low, high=high)


def recalls(leader: Leader) -> dict[Label, float]:
    """The recall of each class that has rows."""
    classes = ((label, leader.model.classes.get(str(label))) for label in leader.view.result.labels)
    return {label: own.recall.value for label, own in classes if own and own.support}


def accuracy_hides_a_class(view: View) -> bool:
    """Whether the verdict rests on accuracy although one class is much rarer than another."""
    present = [share for share in view.result.class_shares if share]
    return view.result.primary in _ACCURACIES and max(present) >= _IMBALANCE * min(present)


def rarest_class(leader: Leader) -> str:
    view, found = leader.view, recalls(leader)
    label = min(found, key=dict(zip(view.result.labels, view.result.class_shares, strict=True)).__getitem__)
    return view.say(
        "verdict.rare",
        subject=leader.subject,
        label=view.class_name(label),
        recall=numbers.percent(found[label]),
    )


def against_majority(leader: Leader) -> str:
    """A clause on the accuracy, which is left out where the report itself calls it misleading."""
    view, result, model = leader.view, leader.view.result, leader.model
    guess = view.class_name(result.baseline.guess)
    if leader.finding("accuracy-trap"):
        finds_others = any(
            found for label, found in recalls(leader).items() if label != result.baseline.guess
        )
        return "" if finds_others else view.say("verdict.no_better", guess=guess)
    assert model.confusion is not None
    accuracy, guessed = model.confusion.right / sum(result.support), max(result.class_shares)
    if result.restated_for is not None:
        accuracy = guessed + model.estimate("accuracy_gain").value
    if math.isnan(accuracy):
        return ""
    shown, baseline = numbers.percents_apart(accuracy, guessed)
    versus = view.say(f"verdict.versus.{leader.lead('accuracy_gain', 0)}")
    return view.say("verdict.majority", accuracy=shown, versus=versus, guess=guess, baseline=baseline)
