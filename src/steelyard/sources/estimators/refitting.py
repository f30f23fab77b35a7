"""Predicting each row by a clone of the model that never saw it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing as take
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.parallel import Parallel, delayed

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.column import Array
from steelyard.sources.estimators.folds import Fold, Lines
from steelyard.sources.estimators.outputs import Output, output_of
from steelyard.sources.estimators.target import Target


def out_of_fold(
    name: str, model: Any, features: Any, target: Target, clusters: Array | None, folds: Sequence[Fold],
    n_jobs: int | None = None,
) -> Output:  # fmt: skip
    """The output for each of the folds' `Lines`. `n_jobs` folds are fitted at a time.

    A row that no fold tests repeats another row's output, and must be given no weight.
    """
    pairwise = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.pairwise
    (features,) = indexable(np.asarray(features) if pairwise and isinstance(features, list) else features)
    splitters = _group_splitters(name, model, clusters)

    def fit_and_predict(train: Array, test: Array) -> Output:
        fitted, truth = clone(model, safe=False), target.values[train]
        training, testing = take(features, train), take(features, test)
        if pairwise:  # A kernel or a table of distances has a column for each training row.
            training, testing = take(training, train, axis=1), take(testing, train, axis=1)
        # Many models have no way to pass groups on to their splitter, but all take its splits as a list.
        for key, splitter in splitters.items():
            fitted.set_params(**{key: list(splitter.split(training, truth, take(clusters, train)))})
        fitted.fit(training, truth)
        return output_of(name, fitted, testing, target.classes)

    outputs = Parallel(n_jobs)(delayed(fit_and_predict)(*fold) for fold in folds)
    place = Lines.of(folds, len(target.values)).places
    kinds, scores, predicted, follow_threshold = zip(*outputs, strict=True)

    def by_row(parts: Sequence[Any]) -> Array | None:
        return None if parts[0] is None else np.concatenate(parts)[place]

    return Output(kinds[0], by_row(scores), by_row(predicted), all(follow_threshold))


def _group_splitters(name: str, model: Any, clusters: Array | None) -> dict[str, Any]:
    """The splitters inside a model that need groups, as a search's `GroupKFold` does, by parameter name."""
    parameters = model.get_params() if hasattr(model, "get_params") else {}
    splitters = {
        key: value
        for key, value in parameters.items()
        if hasattr(value, "get_n_splits") and get_routing_for_object(value).consumes("split", ["groups"])
    }
    for key, splitter in splitters.items():
        uses = Message(
            "The model {name!r} splits its training rows with {kind} ({key})",
            name=name,
            kind=type(splitter).__name__,
            key=key,
        )
        if clusters is None:
            raise InputError("{uses}, which needs groups. Name them in `cluster=`.", uses=uses)
        steps = key.split("__")
        if any("__".join([*steps[:depth], "cv"]) in parameters for depth in range(len(steps) - 1)):
            raise InputError(
                "{uses} inside another search, where the groups cannot follow. Get its out-of-fold scores "
                "from scikit-learn's cross_val_predict, and pass them to `evaluate`.",
                uses=uses,
            )
    return splitters
