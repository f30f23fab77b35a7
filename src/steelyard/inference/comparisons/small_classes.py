"""The variance that small classes hide from an average over classes.

A row's influence is measured from its own class's value, so a class of n rows hides 1/n of its variance,
and a class of one row all of it. That part shows instead in how much the models differ from class to class.
"""

from collections.abc import Sequence

import numpy as np

from steelyard.formulas.counts import class_mean
from steelyard.inference import corrections
from steelyard.inference.clusters.sums import SparseSums
from steelyard.inference.comparisons.differences import difference_powers
from steelyard.inference.influence import ModelRows
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size


def class_terms(values: Floats, weights: Floats | None) -> Floats:
    """How far each class draws the average of these values towards its own."""
    shares = ~np.isnan(values) * (1.0 if weights is None else weights)
    terms: Floats = np.nan_to_num(values - class_mean(values, weights)) * shares / shares.sum()
    return terms


def hidden_variance(model: ModelRows, terms: Sequence[Floats], clusters: SparseSums | None) -> Floats:
    """The variance to add for each pair of models, from each model's `class_terms`.

    `clusters` has the weight of each class in each cluster.
    """
    weight_sum, squared_sum = model.statistics.by_class
    if clusters is not None:
        owners = clusters.keys % len(weight_sum)
        squared_sum = np.bincount(owners, clusters.sums[0] ** 2, len(weight_sum)).astype(np.float64)
    sizes = np.fmax(effective_size(weight_sum, squared_sum), 1)
    scale = np.sqrt(np.minimum(corrections.SMALL_CLASS / sizes, 1) / sizes)
    return difference_powers([each.__getitem__ for each in terms], len(sizes), scale.__getitem__, None)[:, 0]
