"""Is the model good enough, which one is better, and where to cut: metrics with honest intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from steelyard.errors import InputError

if TYPE_CHECKING:
    from steelyard import demo as demo
    from steelyard import metrics as metrics
    from steelyard.api.bootstrap import bootstrap
    from steelyard.api.estimators import evaluate_model
    from steelyard.api.evaluation import evaluate, from_counts
    from steelyard.api.planning import Plan, plan
    from steelyard.api.report import Report
    from steelyard.api.scores import evaluate_scores
    from steelyard.api.summary import Summary, summarize
    from steelyard.families.counts import CountMetric
    from steelyard.families.functions import FunctionMetric
    from steelyard.families.means import MeanMetric
    from steelyard.inference.estimate import Estimate
    from steelyard.inference.goal import Goal

__version__ = "0.2.0"
__all__ = [
    "CountMetric",
    "Estimate",
    "FunctionMetric",
    "Goal",
    "InputError",
    "MeanMetric",
    "Plan",
    "Report",
    "Summary",
    "bootstrap",
    "evaluate",
    "evaluate_model",
    "evaluate_scores",
    "from_counts",
    "plan",
    "summarize",
]

# Loaded on first use, so that `steelyard.metrics` and `steelyard --help` pay only for what they need.
_HOMES = {
    "CountMetric": "families.counts",
    "FunctionMetric": "families.functions",
    "MeanMetric": "families.means",
    "Estimate": "inference.estimate",
    "Goal": "inference.goal",
    "Plan": "api.planning",
    "Report": "api.report",
    "Summary": "api.summary",
    "bootstrap": "api.bootstrap",
    "evaluate": "api.evaluation",
    "evaluate_model": "api.estimators",
    "evaluate_scores": "api.scores",
    "from_counts": "api.evaluation",
    "plan": "api.planning",
    "summarize": "api.summary",
}


def __getattr__(name: str) -> Any:
    if name in ("demo", "metrics"):
        return import_module(f"steelyard.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'steelyard' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"steelyard.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "demo", "metrics"]
