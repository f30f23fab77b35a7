"""A report as one level of numbers, for experiment trackers."""

import math
import re

from steelyard.render.names import distinct_names
from steelyard.results.result import ModelResult, Result

# MLflow takes keys of 250 characters, and may store each half as a file name of 255 bytes.
_LONGEST_HALF = 80


def flat_dict(result: Result) -> dict[str, float]:
    models = distinct_names(list(result.models), _cleaned, _LONGEST_HALF)
    flat = {}
    for name, model in zip(models, result.models.values(), strict=True):
        keys, values = zip(*_figures(model), strict=True)
        for key, value in zip(distinct_names(keys, _cleaned, _LONGEST_HALF), values, strict=True):
            if math.isfinite(value):
                flat[f"{name}/{key}"] = float(value)
    return flat


def _figures(model: ModelResult) -> list[tuple[str, float]]:
    """The values come before the bounds, so that a user's metric named "f1_low" keeps its name."""
    estimates = model.metrics | model.diagnostics
    figures = [(key, estimate.value) for key, estimate in estimates.items()]
    for key, estimate in estimates.items():
        figures += [(f"{key}_low", estimate.low), (f"{key}_high", estimate.high)]
    return figures + ([("threshold", model.threshold.value)] if model.threshold else [])


def _cleaned(name: str) -> str:
    """Only what MLflow takes on every system, and nothing that reads as a path."""
    return re.sub(r"[^\w.\- ]|^[. ]|[. ]$", "_", name) or "_"
