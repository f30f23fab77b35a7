"""The arguments that stand for columns, sorted into models and roles."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from steelyard.errors import InputError, column_named, listing
from steelyard.limits import MAX_MODELS
from steelyard.rows.alignment import check_lengths, check_order
from steelyard.rows.column import Array, Column
from steelyard.rows.containers import as_column, as_table, frame_columns, is_frame, without_time_of_day
from steelyard.rows.crossing import Crossed, map_columns, single_columns
from steelyard.rows.numbers import as_floats, float_type
from steelyard.rows.scalars import is_sequence

UNNAMED_MODEL = "model"
# This ends the key of a column of `fairness=`, which keeps it apart from the same column in `by=`.
OF_FAIRNESS = " (fairness)"
_KEYED = ("quantiles", "pred", "score", "proba", "by")
# A longer list of texts that repeat is a column of labels, not a list of names with a slip in it.
_MOST_TYPED_NAMES = 5
_MATRICES = ("truth", "pred", "score")

# How a task with several values a row reads its truth or an output, from the option, its value and a title.
MatrixReader = Callable[[str, Any, str], Column]


@dataclass(frozen=True)
class Inputs:
    """What the user gave for each role: a column's name or its values, and after `as_columns` a `Column`.

    `pred`, `score` and `proba` are keyed by model, `by` by its title, and `extras` by the option it serves.
    A value of `by` may be `Crossed`. `categorical` has the keys of the columns whose numbers are codes.
    `fairness` has the reference group, or None, by title. Its columns lie in `by`, under `groups_key`.
    `logits` says that `proba` holds what was given as `logits=`. With `read_matrix`, the truth and each
    output are one matrix, a list of names gives its columns, and probabilities and logits lie in `score`.
    `quantiles` has a column for each model and each of the `levels`, under `quantile_key`. Unless such a
    forecast `has_point`, a prediction of its own, `pred` holds its middle quantile as a stand-in.
    Unless it `has_truth`, `as_columns` makes `truth` a constant, so that all the rows count as one class.
    """

    models: list[str]
    truth: Any
    pred: dict[str, Any]
    score: dict[str, Any]
    proba: dict[str, Any]
    by: dict[str, Any]
    extras: dict[str, Any]
    categorical: frozenset[str] = frozenset()
    fairness: Mapping[str, str | None] = field(default_factory=dict)
    logits: bool = False
    read_matrix: MatrixReader | None = None

    def is_matrix(self, option: str) -> bool:
        """Whether the task reads this option itself, as a matrix."""
        return self.read_matrix is not None and option in _MATRICES

    has_truth: bool = True
    quantiles: dict[str, Any] = field(default_factory=dict)
    levels: Sequence[float] = ()
    has_point: bool = True

    def items(self) -> Iterator[tuple[str, str, Any]]:
        """Each input as (option, key, value). Each column of a crossing is an input of its own."""
        if self.has_truth:
            yield "truth", "", self.truth
        for option in _KEYED:
            yield from ((option, key, value) for key, value in single_columns(getattr(self, option)).items())
        yield from ((option, "", value) for option, value in self.extras.items())

    def map(self, change: Callable[[str, str, Any], Any]) -> "Inputs":
        """With `change(option, key, value)` in place of each input."""
        truth = change("truth", "", self.truth) if self.has_truth else None
        keyed: dict[str, Any] = {
            option: {
                key: map_columns(key, value, partial(change, option))
                for key, value in getattr(self, option).items()
            }
            for option in _KEYED
        }
        extras = {option: change(option, "", value) for option, value in self.extras.items()}
        return replace(self, truth=truth, extras=extras, **keyed)

    @property
    def score_columns(self) -> dict[str, list[str]]:
        """The names of the columns that hold each model's scores, where they have names."""
        names = {
            key: list(value) if is_names(value) else [own_name(value, "")]
            for key, value in (self.score | self.proba).items()
        }
        return {key: own for key, own in names.items() if own != [""]}

    def take(self, rows: Array) -> "Inputs":
        """These rows of every `Column`."""
        return self.map(lambda _option, _key, column: column.take(rows))

    def as_columns(self, table: Mapping[str, Any]) -> "Inputs":
        """Look names up in `table`, and turn every input into a `Column`."""
        containers: dict[str, Any] = {}

        def read_one(option: str, title: str, value: Any) -> Column:
            if table and isinstance(value, str):
                title, value = column_named(value), table[value]
            containers[title] = value
            if option == "time":
                value = without_time_of_day(value)
            if option == "proba":
                column = as_table(value, title)
                is_one_logit = self.logits and column.values.ndim == 1
                return replace(column, values=column.values[:, None]) if is_one_logit else column
            if option in ("truth", "pred"):  # A matrix may be one-hot, or hold sequences.
                column = as_table(value, title)
                return column if math.prod(column.values.shape[1:]) > 1 else as_column(column, title)
            return _one_score(as_table(value, title)) if option == "score" else as_column(value, title)

        def read_matrix(option: str, title: str, value: Any) -> Column:
            if table and is_names(value) and len(value) > 1:
                value = side_by_side([read_one("score", title, name) for name in value], value, title)
            elif table and (isinstance(value, str) or is_names(value)):
                name = value if isinstance(value, str) else value[0]
                title, value = column_named(name), table[name]
            containers[title] = value
            assert self.read_matrix is not None
            return self.read_matrix("logits" if self.logits and option == "score" else option, value, title)

        # Not one function that calls itself: that cycle would keep each block of a stream in memory.
        def read(option: str, key: str, value: Any) -> Column:
            title = "logits" if option == "proba" and self.logits else option
            title += f" {key!r}" if key and len(getattr(self, option)) > 1 else ""
            if option == "by" and key.endswith(OF_FAIRNESS):
                title = f"fairness {key.removesuffix(OF_FAIRNESS)!r}"
            elif option == "by" and key.startswith("`") and key.endswith("=`"):
                title = key[
                    1:-2
                ]  # The columns of `model=`, `fold=` and `run=` lie in `by`, under those keys.
            if self.is_matrix(option):
                return read_matrix(option, title, value)
            if table and names_a_table(option, value):
                if len(value) == 1:  # One column may hold a list of probabilities in each row.
                    return read_one(option, title, value[0])
                return side_by_side([read_one("score", title, name) for name in value], value, title)
            column = read_one(option, title, value)
            is_code = key in self.categorical and option not in ("pred", "score", "proba")
            return replace(column, nominal=True) if is_code else column

        columns = self.map(read)
        check_order(containers)
        if self.has_truth:
            return columns
        first = next(columns.items())[2]
        return replace(columns, truth=Column(first.name, np.zeros(len(first), np.uint8)), has_truth=True)


def is_names(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(isinstance(item, str) for item in value)


def names_a_table(option: str, value: Any) -> bool:
    """Whether an input lists the columns of one table, as `proba` and a one-hot truth may."""
    if option not in ("truth", "proba") or not is_names(value):
        return False
    return option == "proba" or 1 < len(value) == len(set(value))


def sort_inputs(
    truth: Any, pred: Any, score: Any, proba: Any, by: Any, named: bool, logits: Any = None,
    read_matrix: MatrixReader | None = None, **extras: Any,
) -> Inputs:  # fmt: skip
    """`named` says that there is a table, so that a list of texts is a list of its columns.

    So is a list of whole numbers, where the truth too is named by one.
    """
    if logits is not None:
        if score is not None or proba is not None:
            raise InputError("Give only one of `logits=`, `proba=` and `score=`.")
        proba = logits
    if score is not None and proba is not None:
        raise InputError("Give `score=` (one number a row) or `proba=` (one column a class), not both.")
    if named:
        pred, score, proba, by = (_as_names(value, _is_whole(truth)) for value in (pred, score, proba, by))
        truth, extras = _as_names(truth, False), _as_names(extras, False)
    if read_matrix is not None:
        score, proba = score if proba is None else proba, None
        if named:
            truth, pred, score = (_as_one_table(value) for value in (truth, pred, score))
            pred, score = ({UNNAMED_MODEL: each} if is_names(each) else each for each in (pred, score))
    preds, scores = _by_name(pred, "pred", named), _by_name(score, "score", named)
    probas = _by_name(proba, "proba", named)
    if not (preds or scores or probas):
        raise InputError(
            "There is nothing to evaluate. Give `pred=` (labels or numbers), `score=`, `proba=`, `logits=` "
            "or `quantiles=`."
        )
    if preds and (scores or probas):
        by_key = isinstance(pred, Mapping) and isinstance(score if scores else proba, Mapping)
        preds, ranked = _paired(preds, scores or probas, by_key)
        scores, probas = (ranked, {}) if scores else ({}, ranked)
    models = list(preds | scores | probas)
    if len(models) > MAX_MODELS:
        raise InputError(
            "There are {count:,} models, and the limit is {limit}.", count=len(models), limit=MAX_MODELS
        )
    # In a dict of models, None stands for one that has only the other kind of output.
    preds, scores, probas, extras = (
        {key: value for key, value in given.items() if value is not None}
        for given in (preds, scores, probas, extras)
    )
    if empty := [name for name in models if name not in preds | scores | probas]:
        raise InputError("The model {empty!r} is None. Give it predictions, or leave it out.", empty=empty[0])
    return Inputs(
        models, truth, preds, scores, probas, slicing_columns(by, named), extras,
        logits=logits is not None, read_matrix=read_matrix,
    )  # fmt: skip


def _as_one_table(value: Any) -> Any:
    """The names of one matrix's columns as a list, in which none may repeat."""
    if isinstance(value, Mapping):
        return {key: _as_one_table(item) for key, item in value.items()}
    if (names := _column_names(value)) and len(set(names)) < len(names):
        raise InputError("A column is named twice in {names}. Name each once.", names=listing(names))
    return names or value


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_names(value: Any, lists_too: bool) -> Any:
    """Whole numbers that name columns, as those of a frame made from an array, as text.

    A list of them could be rows, so it counts only if asked, and if they all differ.
    """
    if isinstance(value, Mapping):
        return {key: _as_names(item, lists_too) for key, item in value.items()}
    is_list = lists_too and (isinstance(value, list | tuple | range) or hasattr(type(value), "get_loc"))
    if is_list and len(value) and all(map(_is_whole, value)) and len(set(value)) == len(value):
        return list(map(str, value))
    return str(value) if _is_whole(value) else value


def own_name(value: object, default: str) -> str:
    if hasattr(type(value), "numblocks"):  # A Dask array's name is the key of its task.
        return default
    name = value if isinstance(value, str) else getattr(value, "name", None)
    return name if isinstance(name, str) and name else default


def by_text(by_key: Mapping[Any, Any], option: str) -> dict[str, Any]:
    """Models and slices are named by text, as the keys of JSON are."""
    named = {str(key): item for key, item in by_key.items()}
    if len(named) < len(by_key):
        raise InputError(
            "Two keys of `{option}=` read the same as text: {by_key}. Rename one.",
            option=option,
            by_key=listing(list(by_key)),
        )
    return named


def slicing_columns(by: Any, named: bool, option: str = "by", default: str = "slice") -> dict[str, Any]:
    """`by=` by title. Besides what a model's option takes, it may be a frame or a list of columns.

    A tuple of names or of columns, inside a list or a dict, is a crossing.
    """
    if is_frame(by):
        return by_text(frame_columns(by), option)
    if isinstance(by, Mapping):
        return {title: _as_crossed(value, named) for title, value in by_text(by, option).items()}
    # Beside a table, an empty list names no columns. Without one it is a column of no rows.
    is_list = isinstance(by, list | tuple) and (by or named) and not is_names(by)
    if is_list and all(is_sequence(each) or (named and isinstance(each, str)) for each in by):
        columns = [_as_crossed(each, named) for each in by]
        titles = _titles(columns, default)
        if len(set(titles)) < len(titles):
            raise InputError(
                "Columns of `{option}=` share a name: {titles}. Title them in a dict.",
                option=option,
                titles=listing(titles),
            )
        return dict(zip(titles, columns, strict=True))
    return _by_name(by, option, named, default)


def _titles(columns: Sequence[Any], default: str = "slice") -> list[str]:
    return [
        column.title if isinstance(column, Crossed) else own_name(column, f"{default} {place}")
        for place, column in enumerate(columns, 1)
    ]


def _as_crossed(value: Any, named: bool) -> Any:
    """A tuple of different names, or of columns, as a crossing. Any other tuple is the rows of one column."""
    if not isinstance(value, tuple) or not value:
        return value
    if (named and is_names(value) and len(set(value)) == len(value)) or all(map(is_sequence, value)):
        return Crossed.of(_titles(value), value) if len(value) > 1 else value[0]
    return value


def _by_name(value: Any, option: str, named: bool, default: str = UNNAMED_MODEL) -> dict[str, Any]:
    if value is None:
        return {}
    if isinstance(value, Mapping):
        return by_text(value, option)
    names = _column_names(value) if named else None
    if names is None:
        return {own_name(value, default): value}
    if option == "proba":  # Its columns are one model's classes.
        return {default: names}
    if len(set(names)) < len(names):
        raise InputError(
            "`{option}=` names a column twice: {names}. Name each once.", option=option, names=listing(names)
        )
    return {name: name for name in names}


def _column_names(value: Any) -> list[str] | None:
    """The names that a list holds, or a pandas index such as `frame.columns[1:]`; None where it is rows."""
    if hasattr(type(value), "get_loc") and is_names(list(value[:1])):
        value = value.tolist()
    if not is_names(value) or (len(value) > _MOST_TYPED_NAMES and len(set(value)) < len(value)):
        return None
    return list(value)


def _paired(
    preds: dict[str, Any], ranked: dict[str, Any], by_key: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    if preds.keys() == ranked.keys():
        return preds, ranked
    if by_key or len(preds) != len(ranked):
        raise InputError(
            "`pred=` has {preds} but the scores have {ranked}. Give each model both, under the same key or "
            "in the same order.",
            preds=listing(list(preds)),
            ranked=listing(list(ranked)),
        )
    names = list(ranked if list(preds) == [UNNAMED_MODEL] else preds)
    return dict(zip(names, preds.values(), strict=True)), dict(zip(names, ranked.values(), strict=True))


def _one_score(table: Column) -> Column:
    if table.values.ndim == 2 and table.values.shape[1] > 1:
        raise InputError(
            "{table} has {width} columns, but a score is one number a row. Pass one column for each class "
            "as `proba=` or `logits=`, or several models as a dict. If a row may have several labels, pass "
            '`task="multilabel"`.',
            table=table.name,
            width=table.values.shape[1],
        )
    return as_column(table, table.name)


def side_by_side(columns: list[Column], names: list[str], title: str) -> Column:
    if any(map(len, columns)):  # An empty batch is no fault.
        check_lengths(columns)
    parts = []
    for column in columns:
        numbers = as_floats(column) if column.categories else column.values
        parts.append(numbers if column.absent is None else np.where(column.absent, np.nan, numbers))
    matrix = np.array(parts, float_type(np.result_type(*{part.dtype for part in parts}))).T
    return Column(title, matrix, locate=columns[0].locate, headers=list(names))
