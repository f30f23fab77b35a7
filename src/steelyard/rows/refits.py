"""Predictions from models that were fitted several times: once for each fold, or in several training runs.

They are arranged with a column for each model and a line for each time that a row was predicted. The lines of
one row form a cluster, so that predicting it again never counts as a new row.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError, together
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import Missing
from steelyard.rows.groups import Slicing, check_slice_count
from steelyard.rows.inputs import Inputs
from steelyard.rows.long_format import (
    MODELS,
    Keys,
    key_for,
    models_and_items,
    one_for_each,
    output_at,
    refuse_lacking,
    row_of_each,
    widened,
    with_long_format,
)
from steelyard.rows.numbers import missing_rows
from steelyard.rows.rows import Rows

# The columns of folds and of runs are read as `by` columns are, under these titles.
FOLDS, RUNS = "`fold=`", "`run=`"
_OUTPUTS = ("quantiles", "pred", "score", "proba")
# Runs that hold under one in this many of the ids are not runs on one test set.
_SPARSEST = 2.5


class Splits(NamedTuple):
    """What `evaluate_model` gives as `fold=`. The outputs have a line for each of `rows` and `folds`.

    `training_rows` is the mean size of a training part.
    """

    rows: Array
    folds: Array
    features: int
    training_rows: float


@dataclass(frozen=True)
class Refits:
    """Which fit each line comes from.

    Attributes
    ----------
    folds, runs
        The fold and the run of each line, where there are any.
    run_names
        Each model's runs, in the order of `runs`. A model with fewer than the others repeats its own.
    first_lines
        The first line of each row, where some row has several.
    has_clusters
        Whether the user named clusters, beyond those that the lines of one row form.
    features, training_rows
        The size of a fold's training part. A file does not say how many features there were.
    """

    folds: Slicing | None = None
    runs: Slicing | None = None
    run_names: dict[str, list[str]] = field(default_factory=dict)
    first_lines: Array | None = None
    has_clusters: bool = False
    features: int = 1
    training_rows: float = 0.0


@dataclass(frozen=True)
class Arranged:
    """The columns to evaluate, in which the extras "fold", "run" and "id" say where each line belongs."""

    columns: Inputs
    run_names: dict[str, list[str]] = field(default_factory=dict)
    has_clusters: bool = False
    splits: Splits | None = None

    def refits(self, rows: Rows) -> Refits | None:
        """The fits behind the lines that were kept as `rows`."""
        extras = self.columns.extras
        if not extras.keys() & {"fold", "run"}:
            return None
        keys = {
            option: Keys.of(column if rows.kept is None else column.take(rows.kept), Message(option))
            for option, column in extras.items()
            if option in ("fold", "run", "id")
        }
        lines = len(rows.truth)
        count = keys["id"].size if "id" in keys else lines
        refits = Refits(
            runs=_slicing(keys["run"]) if "run" in keys else None,
            run_names=self.run_names,
            first_lines=keys["id"].first_rows if count < lines else None,
            has_clusters=self.has_clusters,
        )
        if "fold" not in keys:
            return refits
        folds = _slicing(keys["fold"])
        if self.splits is not None:
            _, _, features, training_rows = self.splits
            return replace(refits, folds=folds, features=features, training_rows=training_rows)
        if "run" in keys:
            folds = _slicing(_crossed(keys["run"], keys["fold"], "{} / {}"))
        training_rows = count - lines / len(folds.names)
        if not training_rows:
            raise InputError(
                "{fold} has no fold that leaves rows to train on. Leave `fold=` out for one test set, and "
                "name repeated training on it in `run=`.",
                fold=extras["fold"].name,
            )
        return replace(refits, folds=folds, training_rows=training_rows)


def with_refits(inputs: Inputs, model: Any, fold: Any, run: Any, ids: Any) -> Inputs:
    """The inputs with the columns of `model=`, `fold=` and `run=`, and the rows' ids."""
    if run is not None and ids is None:
        raise InputError("`run=` needs `on=`, the column of ids by which the runs' rows are paired.")
    inputs = with_long_format(inputs, model, ids)
    given = {FOLDS: None if isinstance(fold, Splits) else fold, RUNS: run}
    by = inputs.by | {title: column for title, column in given.items() if column is not None}
    return replace(inputs, by=by, extras=inputs.extras | ({} if ids is None else {"id": ids}))


def arranged(columns: Inputs, missing: Missing, fold: Any) -> Arranged:
    """Arrange what was read for `with_refits`, which has folds, runs or both."""
    has_clusters, splits = "cluster" in columns.extras, fold if isinstance(fold, Splits) else None
    run_names: dict[str, list[str]] = {}
    if splits is not None:
        columns = _of_splits(columns, splits)
    else:
        check_lengths([column for _, _, column in columns.items()])
        if RUNS in columns.by:
            columns, run_names = _of_runs(columns, missing)
        else:
            columns = _of_folds(columns, missing)
    ids = columns.extras.get("id")
    if ids is not None and not has_clusters and Keys.of(ids, "id").size < len(ids):
        columns = replace(columns, extras=columns.extras | {"cluster": ids})
    return Arranged(columns, run_names, has_clusters, splits)


def _of_splits(columns: Inputs, splits: Splits) -> Inputs:
    extras = {"fold": Column("cv", splits.folds + 1)}
    if len(splits.rows) > len(columns.truth):
        check_lengths([column for option, _, column in columns.items() if option not in _OUTPUTS])
        columns = columns.map(lambda option, _, each: each if option in _OUTPUTS else each.take(splits.rows))
        extras["id"] = Column("id", splits.rows)
    return replace(columns, extras=extras | columns.extras)


def _of_folds(columns: Inputs, missing: Missing) -> Inputs:
    """Where an id comes in several folds, the models' lines are paired by the id and the fold together."""
    by = dict(columns.by)
    columns = replace(columns, by=by, extras=columns.extras | {"fold": by.pop(FOLDS)})
    if "id" not in columns.extras:
        return columns
    models, items = _models_and_items(columns)
    if _crossed(models, items).size == len(items.codes):
        return widened(columns, missing) if MODELS in by else columns
    one_for_each(items, columns.truth, False)  # It refuses an id whose lines are not of one row.
    lines = _crossed(items, Keys.of(columns.extras["fold"], Message("fold")), "{} in fold {}")
    if MODELS not in by:
        row_of_each(models, lines)  # It refuses an id that a fold has twice.
        return columns
    paired = columns.extras | {"id": lines.column, "item": items.column}
    columns = widened(replace(columns, extras=paired), missing)
    extras = dict(columns.extras)
    extras["id"] = extras.pop("item")
    return replace(columns, extras=extras)


def _of_runs(columns: Inputs, missing: Missing) -> tuple[Inputs, dict[str, list[str]]]:
    """The runs one after another, each with every row, and the names of each model's runs."""
    (models, items), runs = _models_and_items(columns), Keys.of(columns.by[RUNS], Message("run"))
    check_slice_count(runs.column.name, runs.size)
    is_long = MODELS in columns.by
    fits = _crossed(models, runs, "{}, run {}" if is_long else "run {1}")
    owners = models.codes[fits.first_rows]
    most = int(np.bincount(owners).max())
    if most == 1:
        raise InputError(
            "{column} names only one run of each model. Leave `run=` out.", column=runs.column.name
        )
    if fits.size * items.size > _SPARSEST * len(items.codes):
        raise InputError(
            "Most ids of {column} are not in every run of {runs_column}. Runs must predict the same rows. "
            "If these are the folds of a cross-validation, name them in `fold=`.",
            column=items.column.name,
            runs_column=runs.column.name,
        )
    lines = row_of_each(fits, items)
    if missing == "error":
        refuse_lacking(lines >= 0, fits, items)
    own = [np.flatnonzero(owners == code) for code in range(models.size)]
    lines_of = [lines[np.resize(each, most)] for each in own]
    given = [(option, key, column) for option, key, column in columns.items() if option in _OUTPUTS]
    lacking = np.asarray((lines < 0).any(axis=0))
    for _, _, column in given:  # A row is dropped from every run or from none.
        if missing == "drop" and (gaps := missing_rows(column)) is not None:
            lacking[items.codes[gaps]] = True
    outputs: dict[str, Any] = {option: {} for option in _OUTPUTS}
    run_names: dict[str, list[str]] = {}
    for code, taken in enumerate(lines_of):
        named = [str(models.label(code))] if is_long else columns.models
        run_codes = runs.codes[fits.first_rows[own[code]]]
        run_names |= {name: [str(runs.label(at)) for at in run_codes] for name in named}
        for option, key, column in given:
            name = key_for(named[0], key, columns) if is_long else key
            output = output_at(column, taken.ravel(), name)
            outputs[option][name] = (
                replace(output, absent=np.tile(lacking, most)) if lacking.any() else output
            )
    by = {title: column for title, column in columns.by.items() if title not in (MODELS, FOLDS, RUNS)}
    each_run = np.tile(np.arange(items.size), most)
    shared = replace(columns, by=by, quantiles={}, pred={}, score={}, proba={}).map(
        lambda option, _, column: one_for_each(items, column, option == "by").take(each_run)
    )
    names = next(names for names in run_names.values() if len(names) == most)
    extras = {"run": Column("run", np.repeat(np.arange(most), items.size), [*names], ordered=True)}
    if FOLDS in columns.by:
        extras["fold"] = _shared_folds(columns.by[FOLDS], lines_of, np.tile(~lacking, most))
    return replace(shared, models=list(run_names), extras=shared.extras | extras, **outputs), run_names


def _shared_folds(column: Column, lines_of: list[Array], complete: Array) -> Column:
    first, *others = (column.take(lines.ravel()) for lines in lines_of)
    if any(((other.values != first.values) & complete).any() for other in others):
        raise InputError(
            "{column} splits the rows differently for the models, so their folds cannot be paired. "
            "Cross-validate every model on the same splits, and name its runs in the same order.",
            column=column.name,
        )
    return first


def _models_and_items(columns: Inputs) -> tuple[Keys, Keys]:
    """Without `model=`, every line holds the output of all the models."""
    if MODELS in columns.by:
        return models_and_items(columns)
    items = Keys.of(columns.extras["id"], "id")
    codes = np.zeros(len(items.codes), np.intp)
    return Keys(Column("model", codes, [", ".join(columns.models)]), codes, codes[:1]), items


def _crossed(first: Keys, second: Keys, form: str | None = None) -> Keys:
    """The pairs of values that occur. With a `form`, each is named by it."""
    _, first_rows, codes = np.unique(
        first.codes * second.size + second.codes, return_index=True, return_inverse=True
    )
    column = Column(together([first.column.name, second.column.name]), codes, locate=first.column.locate)
    if form is not None:
        left, right = ([keys.label(code) for code in range(keys.size)] for keys in (first, second))
        pairs = zip(first.codes[first_rows].tolist(), second.codes[first_rows].tolist(), strict=True)
        column = replace(column, categories=[form.format(left[a], right[b]) for a, b in pairs], ordered=True)
    return Keys(column, codes, first_rows)


def _slicing(keys: Keys) -> Slicing:
    check_slice_count(keys.column.name, keys.size)
    return Slicing(keys.codes, [str(keys.label(code)) for code in range(keys.size)])
