"""What to judge where a goal chose the threshold on the same rows, which flatters the metrics at it."""

from steelyard.families.catalogue import Diagnostic
from steelyard.families.metric import Definition, Metric
from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult

# These aims pick the threshold that looks best on the rows.
_FLATTERING = ("maximize", "cost")


def is_tuned(model: ModelResult) -> bool:
    thresholds = [model.threshold, *(label.threshold for label in model.labels.values())]
    return any(each and each.goal and each.goal.aim in _FLATTERING for each in thresholds)


def is_optimistic(model: ModelResult, figure: Definition) -> bool:
    if isinstance(figure, Metric):
        return is_tuned(model) and figure.reads == "pred"
    return is_tuned(model) and not (isinstance(figure, Diagnostic) and not figure.needs_threshold)


def without_optimism(model: ModelResult, figure: Definition) -> Estimate | None:
    """The estimate or, at a tuned threshold, what is expected of new rows. None where that is not known."""
    if not is_optimistic(model, figure):
        return model.estimate(figure.key)
    return model.threshold.expected.get(figure.key) if model.threshold else None


def optimism(model: ModelResult, figure: Definition) -> float:
    """The value on these rows less what is expected of new ones."""
    expected = without_optimism(model, figure) if is_optimistic(model, figure) else None
    return model.estimate(figure.key).value - expected.value if expected else 0.0
