"""Ways in which a raw table makes models look better than they are."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from steelyard.formulas.counts import balanced_accuracy
from steelyard.formulas.regression import r2
from steelyard.results.result import Finding
from steelyard.rows.column import Array
from steelyard.rows.weights import UNWEIGHTED
from steelyard.sources.estimators.folds import Fold
from steelyard.sources.estimators.target import Target
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.errors import Errors

_GIVES_IT_AWAY = 0.98
_FEWEST_ROWS, _MOST_ROWS = 30, 20_000


def leaky_columns(features: pl.DataFrame, target: Target, seed: int) -> Iterator[Finding]:
    """The columns from which alone a tree predicts the truth of rows that it has not seen, almost always."""
    rows = np.random.default_rng(seed).permutation(target.known)[:_MOST_ROWS]
    if len(rows) < _FEWEST_ROWS:
        return
    regression = target.classes is None
    key, values = "r2" if regression else "balanced_accuracy", target.values[rows]
    truth: Array = values.astype(float) if regression else np.unique(values, return_inverse=True)[1]
    for column in features[rows]:
        # Ranks suit a tree as well as values do, and serve for text and for missing values too.
        predicted = _held_out(column.rank("dense").to_numpy()[:, None], truth, regression)
        if (value := _score(truth, predicted, regression)) >= _GIVES_IT_AWAY:
            yield Finding(code="leaky-column", details={"column": column.name, "metric": key, "value": value})


def _score(truth: Array, predicted: Array, regression: bool) -> float:
    if regression:
        return float(r2(Errors.of(truth, predicted, UNWEIGHTED)))
    return float(balanced_accuracy(Confusion.of(truth, predicted, truth.max() + 1).counts))


def _held_out(column: Array, truth: Array, regression: bool) -> Array:
    predicted = np.empty_like(truth)
    for fold in range(3):
        test = np.arange(len(truth)) % 3 == fold
        tree = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(max_depth=12, random_state=0)
        predicted[test] = tree.fit(column[~test], truth[~test]).predict(column[test])
    return predicted


def repeated_rows(features: pl.DataFrame, target: Target, folds: Sequence[Fold]) -> Iterator[Finding]:
    """The test rows that occur in their training part too, truth and all."""
    whole = pl.DataFrame({"features": features.to_struct(), "truth": target.values})
    kinds = whole.to_struct().rank("dense").to_numpy()
    count = sum(int(np.isin(kinds[fold.test], kinds[fold.train]).sum()) for fold in folds)
    if count:
        tested = sum(len(fold.test) for fold in folds)
        yield Finding(code="repeated-rows", details={"count": count, "rows": tested})
