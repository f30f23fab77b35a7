"""The verdict on a model of several classes."""

from statistics import mean

from steelyard.tasks.classification.verdict import (
    accuracy_hides_a_class,
    against_majority,
    opening,
    ranking,
    ranks_above_chance,
    rarest_class,
    recalls,
)
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader
from steelyard.wording.view import View


def multiclass_verdict(leader: Leader) -> list[str]:
    view, job, matrix = leader.view, _job(leader.view), leader.model.confusion
    if matrix is None or not recalls(leader):
        return [opening(leader, job)]
    majority = against_majority(leader)
    if ranks_above_chance(leader):
        outcome = rarest_class(leader)
        if not leader.finding("accuracy-trap"):
            judged = view.say("verdict.judged", subject=leader.subject, job=job, accuracy=majority)
            outcome = view.sentence(judged, _worst_class(leader))
        accuracy = matrix.right / sum(view.result.support)
        return [outcome, ranking(leader, min(accuracy, mean(recalls(leader).values())))]
    if accuracy_hides_a_class(view):
        return [rarest_class(leader), opening(leader, job), view.sentence(majority)]
    return [opening(leader, job), view.sentence(_worst_class(leader), majority)]


def _job(view: View) -> str:
    if len(view.result.labels) == 2:
        first, second = map(view.class_name, view.result.labels)
        return view.say("verdict.job.pair", first=first, second=second)
    return view.say("verdict.job.classes", count=len(view.result.labels))


def _worst_class(leader: Leader) -> str:
    view, found = leader.view, recalls(leader)
    shares = dict(zip(view.result.labels, view.result.class_shares, strict=True))
    worst = min(found, key=lambda label: (found[label], shares[label]))
    if found[worst] == max(found.values()):
        return ""
    return view.say("verdict.catch.worst", label=view.class_name(worst), recall=numbers.percent(found[worst]))
