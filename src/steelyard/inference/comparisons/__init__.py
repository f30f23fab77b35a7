"""Which model is better: paired tests on the same rows, for every pair of models."""

from collections.abc import Iterable, Mapping
from itertools import combinations

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.registry import METRICS
from steelyard.inference.answers import Comparison
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons.small_classes import hidden_variance
from steelyard.inference.comparisons.spread import PairSpread, over_clusters, over_rows
from steelyard.inference.comparisons.tests import Outcome, holm, mcnemar, rows_needed, studentised
from steelyard.inference.estimate import Settings
from steelyard.inference.influence import Influences
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics

# With fewer degrees of freedom, the normal curve that DeLong's test uses finds too many differences.
_DELONG_FREEDOM = 60
# A difference this small beside the values is rounding.
_ROUNDING = 1e-13
# A standard error that rests on k large gaps is raised by this much over √k; found by simulation.
_SLACK = 0.375


def compare_models(
    rows: Rows,
    statistics_by_model: Mapping[str, SufficientStatistics],
    keys: Iterable[str],
    settings: Settings,
) -> list[Comparison]:
    """For each metric that a test fits, each pair of the models in which it is defined."""
    models = [Influences(rows, name, statistics) for name, statistics in statistics_by_model.items()]
    clusters = None if rows.clusters is None else Clusters.of(rows)
    if clusters is not None and clusters.count == rows.count:
        clusters = None
    comparisons = []
    for key in dict.fromkeys(keys):
        if len(having := [model for model in models if model.exists(key)]) > 1:
            comparisons += _compare(having, key, clusters, settings)
    return comparisons


def _compare(
    models: list[Influences], key: str, clusters: Clusters | None, settings: Settings
) -> list[Comparison]:
    metric, rows = METRICS[key], models[0].rows
    values = np.array([metric.value(model.statistics) for model in models])
    first, second = (values[side] for side in np.triu_indices(len(models), 1))
    difference = np.where(np.abs(first - second) > _ROUNDING * np.abs(first), first - second, 0)
    # Two roots differ by the difference of their squares over their sum, so RMSE and MSE always agree.
    tested, factor = ("mse", np.where(first + second, first + second, 1)) if key == "rmse" else (key, 1)
    spread = over_rows(models, tested) if clusters is None else over_clusters(models, tested, clusters)
    spread = spread._replace(variance=spread.variance + hidden_variance(models, key, clusters))
    method = "clustered-t" if clusters is not None else _method(rows, key, spread, settings)
    gap, level = difference * factor, settings.level
    low, high, p = _test(method, tested, gap, spread, rows.count, level)
    outcomes = Outcome(low / factor, high / factor, p).fields(metric)
    needed = rows_needed(gap, spread.variance, holm(p) >= 1 - level, rows.count, level)
    pairs = combinations([model.name for model in models], 2)
    return [
        Comparison(a=a, b=b, metric=key, difference=lead, method=method, rows_needed=more, **outcome)
        for (a, b), lead, outcome, more in zip(pairs, difference.tolist(), outcomes, needed, strict=True)
    ]


def _method(rows: Rows, key: str, spread: PairSpread, settings: Settings) -> str:
    weight = rows.weights.weight
    if METRICS[key].formula is counts.accuracy and (weight is None or weight.min() == weight.max()):
        return "mcnemar-midp"
    if key == "roc_auc" and spread.degrees_of_freedom[0] > (
        1 if settings.interval == "delong" else _DELONG_FREEDOM
    ):
        return "delong"
    return "paired-t"


def _test(method: str, key: str, difference: Floats, spread: PairSpread, rows: int, level: float) -> Outcome:
    variance, skew, effective_terms, degrees_of_freedom, unseen = spread
    if method == "mcnemar-midp":
        lead = np.rint(difference * rows)
        discordant = variance / (1 + 1 / degrees_of_freedom) * rows**2 + lead**2 / rows
        behind = np.rint((discordant - lead) / 2)
        return mcnemar(behind + lead, behind, rows, level)
    if method == "delong":
        skew, degrees_of_freedom = np.zeros_like(skew), np.full_like(degrees_of_freedom, np.inf)
    reads = METRICS[key].reads
    # Counts move in whole steps, of which a sample may show too few. A row or two show little of any metric.
    in_steps = reads in ("counts", "error_sizes") or key == "ks"
    padded = variance + unseen * np.where(in_steps | (variance == 0), 1, degrees_of_freedom**-2.0)
    se = np.sqrt(padded)
    if method == "clustered-t" or reads in ("errors", "probabilities") or key == "average_precision":
        se *= 1 + _SLACK / np.sqrt(np.maximum(effective_terms, 1))
    return studentised(difference, se, skew * (variance / padded) ** 1.5, degrees_of_freedom, level)
