"""The work of `Report.apply` and of `steelyard apply`."""

import os
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from steelyard.errors import InputError, column_named, listing
from steelyard.messages import Message
from steelyard.results.result import Result
from steelyard.rows.column import Array, Column
from steelyard.rows.containers import as_table, frame_columns, is_frame
from steelyard.rows.inputs import side_by_side
from steelyard.rows.logits import NotLogitsError
from steelyard.rows.numbers import missing_rows
from steelyard.sources.files.forking import refuse_forked
from steelyard.sources.large.lazy import is_lazy
from steelyard.tasks.outcomes import Named
from steelyard.tasks.registry import TASKS


def chosen_model(result: Result, model: object) -> str:
    """The name of the model to apply, which is never guessed among several."""
    names = list(result.models)
    if model is None and len(names) > 1:
        raise InputError(
            "The report has several models: {names}. Name one in `model=`.", names=listing(names)
        )
    if model is not None and str(model) not in names:
        raise InputError(
            "There is no model {model!r}. The models are {names}.", model=model, names=listing(names)
        )
    name = names[0] if model is None else str(model)
    TASKS[result.task].check_applies(result.models[name])
    return name


def score_columns(result: Result, name: str) -> list[str]:
    """The columns that the model's scores came from, as far as the report knows them."""
    model = result.models[name]
    if model.output is not None and model.output.columns:
        return model.output.columns
    # A model is named after its column, which holds its labels if it was given any.
    named_for_score = model.curves.score and (model.threshold or not model.confusion)
    return [name] if named_for_score else []


def as_scores(new: Any, columns: Sequence[str], others: Set[str] = frozenset()) -> Column:
    """The scores in an array, or in a frame or a dict, of which the report's `columns` are picked."""
    if isinstance(new, str | os.PathLike):
        raise InputError("Give the new scores themselves. For a file, run `steelyard apply`.")
    if is_lazy(new):
        raise InputError("The new scores must be in memory. Select their columns and collect them first.")
    if isinstance(new, Mapping) or is_frame(new):
        table = new if isinstance(new, Mapping) else frame_columns(new)
        keys = {str(key): key for key in table}
        names = list(columns) if columns and keys.keys() >= set(columns) else list(keys)
        if not names:
            raise InputError("The table of new scores has no columns.")
        # Other names may stand for the same columns, but not those of another model.
        if columns and names != list(columns) and (len(names) > max(len(columns), 2) or others & set(names)):
            raise InputError(
                "The table lacks the report's columns ({columns}). Give the scores alone.",
                columns=listing(columns),
            )
        parts = [as_table(table[keys[name]], column_named(name)) for name in names]
        return parts[0] if len(parts) == 1 else side_by_side(parts, names, Message("the table of new scores"))
    scores = as_table(new, "new_scores")
    return replace(scores, values=scores.values[:, 0]) if scores.values.shape[1:] == (1,) else scores


def applied_to(result: Result, new: Any, model: object) -> tuple[pl.DataFrame, list[str]]:
    """What `applied` gives for scores in any container."""
    name = chosen_model(result, model)
    columns = score_columns(result, name)
    others = {column for other in result.models for column in score_columns(result, other)} - set(columns)
    return applied(result, name, as_scores(new, columns, others))


def applied(result: Result, name: str, scores: Column) -> tuple[pl.DataFrame, list[str]]:
    """A row for each of the scores, and a sentence on whatever had to be left empty."""
    refuse_forked()
    missing = missing_rows(scores)
    present = scores if missing is None else scores.take(np.flatnonzero(~missing))
    try:
        columns, notes = TASKS[result.task].apply(result, result.models[name], present)
    except NotLogitsError:
        raise InputError(
            "The report's model gave logits, but the new scores are probabilities. Give its logits."
        ) from None
    frame = pl.DataFrame([_series(title, values, len(present)) for title, values in columns.items()])
    if missing is None:
        return frame, notes
    places = pl.Series(np.cumsum(~missing) - 1).scatter(np.flatnonzero(missing), None)
    note = Message(
        "Rows that have no score are kept, with nothing filled in: {count:,} in all, the first at {place}.",
        count=np.count_nonzero(missing),
        place=scores.locate(int(missing.argmax())),
    )
    return frame.select(pl.all().gather(places)), [*notes, note]


def _series(title: str, values: Array | Named | None, length: int) -> pl.Series:
    if values is None:
        dtype = pl.Boolean if title.startswith("flagged") else pl.Float64
        return pl.repeat(None, length, dtype=dtype, eager=True).alias(title)
    if isinstance(values, Named):
        return pl.Series(title, values.names, strict=False).gather(values.codes)
    # The frame must not change when the user fills the same array again.
    return pl.Series(title, values.copy() if title == "score" else values)
