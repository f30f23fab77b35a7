"""The chance of a wrong pass that a gate takes."""

from steelyard.inference import corrections
from steelyard.results.estimator import MetricEstimator


def gate_risk(estimator: MetricEstimator) -> float:
    """The one-sided risk on this estimator's rows."""
    statistics, risk = estimator.statistics, 1 - estimator.settings.level
    return risk * share_of_risk(statistics.effective_rows) if statistics.is_unbounded else risk


def share_of_risk(rows: float) -> float:
    """The share to take where errors have no ceiling, since a few rows may miss the large ones."""
    return min(rows / corrections.GATE_AMPLE_ROWS, 1) * min(rows / corrections.GATE_FEW_ROWS, 1) ** 3
