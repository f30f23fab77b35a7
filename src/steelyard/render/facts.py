"""What the verdict and the tables both read off a result."""

import math

from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult, Result


def estimate_of(model: ModelResult, key: str) -> Estimate:
    """A metric or a diagnostic; undefined where the report has neither."""
    return model.metrics.get(key) or model.diagnostics.get(key) or Estimate()


def direction(result: Result, key: str) -> int:
    """1 where higher is better, -1 where lower is, and 0 where neither is."""
    return {True: 1, False: -1, None: 0}[result.definition(key).higher_is_better]


def ranked(result: Result) -> list[str]:
    """The models from the best value of the primary metric down. An order is no test."""

    def merit(name: str) -> float:
        value = estimate_of(result.models[name], result.primary).value
        return -math.inf if math.isnan(value) else direction(result, result.primary) * value

    return sorted(result.models, key=merit, reverse=True)


def weak_slices(result: Result) -> list[tuple[str, str, str]]:
    """The model, column and name of every weak slice, worst first by the metric that slices are judged by."""
    judged_by = (found.details.get("metric") for found in result.findings if found.code == "weak-slice")
    key = str(next(judged_by, result.primary))
    weak = [
        (direction(result, key) * estimate_of(part.models[name], key).value, name, column, value)
        for column, parts in result.slices.items()
        for value, part in parts.items()
        for name in part.weak
        if name in part.models
    ]
    return [place[1:] for place in sorted(weak, key=lambda place: place[0])]


def winner(comparison: Comparison, result: Result) -> str | None:
    """The better of the pair, only where the adjusted p says that they differ."""
    lead = direction(result, comparison.metric) * comparison.difference
    if not (comparison.p_adjusted < 1 - result.level and abs(lead) > 0):
        return None
    return comparison.a if lead > 0 else comparison.b


def right_rows(model: ModelResult) -> float:
    """How many rows lie on the confusion matrix's diagonal."""
    matrix = model.confusion
    if matrix is not None and matrix.counts is not None:
        return sum(row[at] for at, row in enumerate(matrix.counts))
    return sum(count for truth, said, count in (matrix.entries() if matrix else []) if truth == said)
