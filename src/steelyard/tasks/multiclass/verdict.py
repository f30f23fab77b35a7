"""The verdict on a model of several classes."""

from statistics import mean

from steelyard.tasks.classification.verdict import against_majority, classifier_verdict, rare_class, recalls
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Priority, Statements
from steelyard.wording.view import View

_MOST_WORST = 3


def multiclass_verdict(leader: Leader) -> Statements:
    view, job, matrix = leader.view, _job(leader.view), leader.model.confusion
    if matrix is None or not recalls(leader):
        return classifier_verdict(leader, job, [], [], 1)
    share_found = min(matrix.right / sum(view.result.support), mean(recalls(leader).values()))
    majority = against_majority(leader)
    if hidden := rare_class(leader):
        return classifier_verdict(leader, job, [hidden[1]], [majority], share_found)
    outcomes = [leader.line(Priority.OUTCOME, "verdict.graded", grade=majority)] if majority else []
    return classifier_verdict(leader, job, outcomes, [_worst_classes(leader)], share_found)


def _job(view: View) -> str:
    if len(view.result.labels) == 2:
        first, second = map(view.class_name, view.result.labels)
        return view.say("verdict.job.pair", first=first, second=second)
    if len(view.result.labels) == 1:
        return view.say("verdict.job.only", label=view.class_name(view.result.labels[0]))
    return view.say("verdict.job.classes", count=len(view.result.labels))


def _worst_classes(leader: Leader) -> str:
    """A grade that names up to three classes of the lowest recall: at most half, all below the mean."""
    view, found = leader.view, recalls(leader)
    shares = dict(zip(view.result.labels, view.result.class_shares, strict=True))
    average = mean(found.values())
    below = sorted(
        (label for label in found if found[label] < average), key=lambda one: (found[one], shares[one])
    )
    if not (worst := below[: min(_MOST_WORST, len(found) // 2)]):
        return ""
    each = [{"label": view.class_name(label), "recall": numbers.percent(found[label])} for label in worst]
    if len(worst) == 1:
        return view.say("verdict.catch.worst", **each[0])
    named = view.listed([view.say("verdict.catch.one_of_worst", **words) for words in each])
    tied = sum(found[label] == found[worst[-1]] for label in below[len(worst) :])
    return view.say(
        f"verdict.catch.{'worst_and_tied' if tied else 'worst_several'}", classes=named, count=tied
    )
