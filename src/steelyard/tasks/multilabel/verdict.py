"""The verdict on a multilabel model."""

import math

from steelyard.results.result import ModelResult
from steelyard.tasks.multilabel.findings import FEW_ROWS_OF_A_LABEL, label_name
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Line, Priority, Statements

_MOST_NAMED = 3


def label_key(model: ModelResult) -> str:
    """The metric by which a model's labels are ranked."""
    return "f1" if "f1" in next(iter(model.labels.values())).metrics else "roc_auc"


def worst_first(model: ModelResult) -> list[str]:
    """The labels from the lowest value up. Those that no row has come last."""
    key = label_key(model)

    def merit(label: str) -> float:
        own = model.labels[label]
        return math.inf if math.isnan(own.metrics[key].value) or not own.support else own.metrics[key].value

    return sorted(model.labels, key=merit)


def is_tuned(model: ModelResult) -> bool:
    return any(own.threshold and own.threshold.goal for own in model.labels.values())


def multilabel_verdict(leader: Leader) -> Statements:
    view, model = leader.view, leader.model
    job = view.say("verdict.job.labels", count=len(model.labels))
    shares = {name: model.estimate(f"{name}_micro").value for name in ("recall", "precision")}
    words = {name: numbers.percent(share) for name, share in shares.items()}
    is_known = not (is_tuned(model) or any(map(math.isnan, shares.values())))
    outcomes = [leader.line(Priority.OUTCOME, "verdict.labels.found", **words)] if is_known else []
    worst, figures = _worst(leader)
    return [
        *leader.with_grades(outcomes, [_against_constant(leader), worst], job),
        Line(Priority.NOTE, view.say("verdict.labels.tuned") if is_tuned(model) else ""),
        leader.state("verdict.plain"),
        figures,
    ]


def _against_constant(leader: Leader) -> str:
    view, key = leader.view, leader.view.result.primary
    constant = view.result.baseline.metrics.get(key)
    if constant is None:
        return ""
    return view.say(
        "verdict.labels.constant", versus=view.say(f"verdict.versus.{leader.lead(key, constant)}")
    )


def _worst(leader: Leader) -> tuple[str, str]:
    """The lowest labels among those with enough rows to tell, as a grade and as a detail with figures."""
    view, model, key = leader.view, leader.model, label_key(leader.model)
    result, values = view.result, {label: own.metrics[key].value for label, own in model.labels.items()}
    rare = next((found.details["labels"] for found in result.findings if found.code == "rare-labels"), [])
    few = set(map(str, rare)) if isinstance(rare, list) else set()
    judged = [
        label
        for label in worst_first(model)
        if label not in few and model.labels[label].support and math.isfinite(values[label])
    ]
    count = min(_MOST_NAMED, len(judged) // 2)
    if not count or values[judged[0]] == values[judged[-1]]:
        return "", ""
    named = [
        view.say(
            "verdict.labels.one", label=label_name(view, label), value=numbers.number(values[label], False)
        )
        for label in judged[:count]
    ]
    names = view.listed([label_name(view, label) for label in judged[:count]])
    return view.say(f"verdict.labels.weakest{'_of_ample' if few else ''}", labels=names), view.say(
        "verdict.labels.worst_of_ample" if few else "verdict.labels.worst",
        metric=view.say(f"names.metric.{key}"),
        labels=view.listed(named),
        rows=FEW_ROWS_OF_A_LABEL,
    )
