"""The verdict on a multilabel model."""

import math

from steelyard.results.result import ModelResult
from steelyard.tasks.multilabel.findings import FEW_ROWS_OF_A_LABEL, label_name
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader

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


def multilabel_verdict(leader: Leader) -> list[str]:
    view, model = leader.view, leader.model
    job = view.say("verdict.job.labels", count=len(model.labels))
    sentences = [
        leader.state("verdict.plain", job=job),
        view.sentence(_against_constant(leader), _worst(leader)),
    ]
    return [*sentences, view.say("verdict.labels.tuned") if is_tuned(model) else ""]


def _against_constant(leader: Leader) -> str:
    view, key = leader.view, leader.view.result.primary
    constant = view.result.baseline.metrics.get(key)
    if constant is None or math.isnan(leader.model.metrics[key].value):
        return ""
    versus = view.say(f"verdict.versus.{leader.lead(key, constant)}")
    return view.say("verdict.labels.constant", versus=versus, baseline=view.number(constant, key))


def _worst(leader: Leader) -> str:
    """The lowest labels, among those with enough rows to tell."""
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
        return ""
    named = [
        view.say(
            "verdict.labels.one", label=label_name(view, label), value=numbers.number(values[label], False)
        )
        for label in judged[:count]
    ]
    return view.say(
        "verdict.labels.worst_of_ample" if few else "verdict.labels.worst",
        metric=view.say(f"names.metric.{key}"),
        labels=view.listed(named),
        rows=FEW_ROWS_OF_A_LABEL,
    )
