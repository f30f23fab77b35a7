"""The variance that small classes hide from an average over classes.

A row's influence is measured from its own class's value, so a class of n rows hides 1/n of its variance,
and a class of one row all of it. That part shows instead in how much the models differ from class to class.
"""

from collections.abc import Sequence

import numpy as np

from steelyard.formulas import counts, ranking
from steelyard.formulas.counts import CountFormula, class_mean
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons.gaps import gap_powers
from steelyard.inference.influence import Influences
from steelyard.inference.intervals.proportions import effective_size
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.class_pairs import ClassPairs

# Past this many rows, a class that the models differ on shows more and more a real difference, not noise.
_SMALL = 5
_OF_COUNTS: dict[str, CountFormula] = {
    "balanced_accuracy": counts.recall,
    "recall_macro": counts.recall,
    "precision_macro": counts.precision,
    "precision_weighted": counts.precision,
    "f1_macro": counts.f_score,
    "f1_weighted": counts.f_score,
}


def hidden_variance(models: Sequence[Influences], key: str, clusters: Clusters | None) -> Floats | float:
    """For each pair."""
    if models[0].rows.task != "multiclass" or not (key in _OF_COUNTS or key.startswith("roc_auc")):
        return 0.0
    sizes = _class_sizes(models[0].rows, models[0].class_weight_sums, clusters)
    scale = np.sqrt(np.minimum(_SMALL / sizes, 1) / sizes)
    pulls = [_class_pulls(model, key).__getitem__ for model in models]
    return gap_powers(pulls, len(sizes), scale.__getitem__, None)[:, 0]


def _class_pulls(model: Influences, key: str) -> Floats:
    if key in _OF_COUNTS:
        weights = model.counts.actual if key.endswith("_weighted") else None
        return _pulls(_OF_COUNTS[key](model.counts), weights)
    pairs = model.statistics.ranks
    assert isinstance(pairs, ClassPairs)
    if key == "roc_auc_ovr":
        return _pulls(ranking.class_aucs(pairs.against_rest), None)
    sums = pairs.one_against_one
    return _pulls(ranking.class_aucs(sums), None) + _pulls(ranking.class_aucs_as_negative(sums), None)


def _pulls(values: Floats, weights: Floats | None) -> Floats:
    """How far each class draws the average its own way."""
    shares = ~np.isnan(values) * (1.0 if weights is None else weights)
    pulls: Floats = np.nan_to_num(values - class_mean(values, weights)) * shares / shares.sum()
    return pulls


def _class_sizes(rows: Rows, weight_sums: Floats, clusters: Clusters | None) -> Floats:
    """The rows or clusters, in effect, of each true class; at least 1."""
    if clusters is None:
        squared_weight_sum = (
            rows.weights.weight_sum
            if rows.weights.squared_weight_sum is None
            else rows.weights.squared_weight_sum
        )
        squared_weight_sums = np.bincount(rows.truth, squared_weight_sum, len(weight_sums))
    else:
        cells, owners = clusters.by_class(rows.truth, len(weight_sums))
        squared_weight_sums = np.bincount(owners, cells.sums()[0] ** 2, len(weight_sums))
    sizes: Floats = np.fmax(effective_size(weight_sums, squared_weight_sums.astype(np.float64)), 1)
    return sizes
