"""Splitting rows into the folds of a cross-validation, or into one training part and one test part."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn import model_selection
from sklearn.utils import _safe_indexing as rows_of
from sklearn.utils import indexable

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.messages import Message
from steelyard.rows.column import Array
from steelyard.sources.estimators.target import Target

_MEND_SPLIT = Message(
    "Every part needs rows, and every class a few. `cv=` takes a number of folds, a splitter, or a list "
    "of (train, test) indices."
)


class Fold(NamedTuple):
    """The indices of the rows that one model is fitted on, and of those that it is tested on."""

    train: Array
    test: Array


def make_folds(cv: Any, features: Any, target: Target, clusters: Array | None, seed: int) -> list[Fold]:
    """The folds that `cv` gives: a number of folds, a splitter, or a list of (train, test) indices."""
    known = target.known
    if isinstance(cv, Integral):
        cv = _splitter(int(cv), target.classes is not None, clusters is not None, seed % 2**32)
    try:
        if hasattr(cv, "get_n_splits"):
            groups = None if clusters is None else clusters[known]
            splits = cv.split(rows_of(*indexable(features), known), target.values[known], groups)
            folds = [Fold(known[train], known[test]) for train, test in splits]
        else:
            every = np.arange(len(target.values))  # Indexing it turns masks and negative indices into rows.
            splits = [(every[train], every[test]) for train, test in cv]
            folds = [
                Fold(np.intersect1d(train, known), np.intersect1d(test, known)) for train, test in splits
            ]
    except (ValueError, TypeError, IndexError) as error:
        mend = (
            Message("Name them in `cluster=`.")
            if "groups" in str(error) and clusters is None
            else _MEND_SPLIT
        )
        raise InputError(
            "The rows cannot be split: {error}. {mend}", error=str(error).rstrip("."), mend=mend
        ) from None
    _check_folds(folds, target, clusters)
    return folds


def _splitter(count: int, stratified: bool, grouped: bool, seed: int) -> Any:
    if count < 2:
        raise InputError("`cv=` needs at least 2 folds, not {count}.", count=count)
    name = f"{'Stratified' if stratified else ''}{'Group' if grouped else ''}KFold"
    return getattr(model_selection, name)(count, shuffle=True, random_state=seed)


def _check_folds(folds: Sequence[Fold], target: Target, clusters: Array | None) -> None:
    if not 0 < len(folds) <= MAX_SLICES or not all(len(fold.train) and len(fold.test) for fold in folds):
        raise InputError(
            "`cv=` must give 1 to {limit:,} folds, none of them empty. Use fewer folds.", limit=MAX_SLICES
        )
    for fold in folds:
        if len(np.unique(fold.test)) < len(fold.test):
            raise InputError("`cv=` lists a row twice in one test part. List each once.")
        if clusters is not None and len(folds) == 1 and len(np.unique(clusters[fold.test])) < 2:
            raise InputError("The test part holds one cluster, which gives no interval. Use `cv=` instead.")
        if target.classes is not None and len(np.unique(target.values[fold.train])) < 2:
            raise InputError("A training part holds one class only. Gather more rows of the rare class.")
        train, test = fold if clusters is None else (clusters[fold.train], clusters[fold.test])
        if np.isin(test, train).any():
            unit = Message("row") if clusters is None else Message("cluster")
            raise InputError(
                "`cv=` puts a {unit} on both sides of a split. Give it a number of folds instead.", unit=unit
            )


class Lines(NamedTuple):
    """A line for each row in order, and then one for each further time that a fold tests a row.

    `places` has each line's index among all the folds' test rows. A row that no fold tests borrows the first.
    """

    rows: Array
    folds: Array
    places: Array

    @classmethod
    def of(cls, folds: Sequence[Fold], count: int) -> "Lines":
        tested = np.concatenate([fold.test for fold in folds])
        rows, first = np.unique(tested, return_index=True)
        further = np.setdiff1d(np.arange(len(tested)), first)
        places = np.concatenate([np.zeros(count, int), further])
        places[rows] = first
        numbers = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
        return cls(np.concatenate([np.arange(count), tested[further]]), numbers[places], places)


def hold_out(share: float, target: Target, clusters: Array | None, seed: int) -> Fold:
    """Set a share of the rows aside for testing: whole clusters if any, else each class in proportion."""
    if not 0 < share < 1:
        raise InputError("`test_size=` is a share between 0 and 1, such as 0.25, not {share!r}.", share=share)
    kind = "Group" if clusters is not None else "" if target.classes is None else "Stratified"
    splitter = getattr(model_selection, f"{kind}ShuffleSplit")(1, test_size=share, random_state=seed % 2**32)
    return make_folds(splitter, target.values, target, clusters, seed)[0]  # It reads no features.
