"""Each row's actual value beside its prediction, worst mistakes first, as a CSV for spreadsheets."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from steelyard.errors import valid_unicode
from steelyard.render.output import PathLike, write_whole
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Column
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.sources.files.forking import refuse_forked
from steelyard.sources.files.gathering import as_series
from steelyard.wording.inert import as_cell

# The index is twice the actual class plus the predicted one.
_BINARY_OUTCOMES = ["TN", "FP", "FN", "TP"]
_CELL = re.compile(r'[^;\t\r\n"]+')

_Outcomes = tuple[dict[str, Array | pl.Series], list[Array]]
"""One model's columns, and how bad each row is: the first measure decides, and the next breaks ties."""


@valid_unicode()
def write_outcomes(
    path: PathLike, rows: Rows, thresholds: Mapping[str, float | None], ids: Column | None = None
) -> None:
    """Write a line for each row and model. `ids` covers every row of the input, dropped ones too."""
    refuse_forked()
    places = np.arange(len(rows.truth)) if rows.kept is None else rows.kept
    key = pl.Series("row", places + 1) if ids is None else _ids(ids).gather(places)
    tables = []
    for name, model in rows.models.items():
        columns, badness = _table(rows, model, thresholds.get(name))
        table = pl.DataFrame({key.name: key} | columns).sort(
            [pl.Series(measure) for measure in badness], descending=True, maintain_order=True
        )
        if len(rows.models) > 1:
            table.insert_column(0, pl.lit(_inert(name)).alias("model"))
        tables.append(table)
    with write_whole(path) as draft:
        # Without the mark, Excel reads the file in the system's code page.
        pl.concat(tables, how="diagonal_relaxed").write_csv(draft, include_bom=True)


def _table(rows: Rows, model: Predictions, threshold: float | None) -> _Outcomes:
    if rows.classes is None:
        assert model.pred is not None
        residual = rows.truth - model.pred
        return {"actual": rows.truth, "predicted": model.pred, "residual": residual}, [abs(residual)]
    if rows.task == "binary":
        return _binary(rows.truth, rows.classes, model, threshold)
    return _multiclass(rows.truth, rows.classes, model)


def _binary(truth: Array, classes: Classes, model: Predictions, threshold: float | None) -> _Outcomes:
    names, pred, score = _class_names(classes), model.pred, model.score
    columns: dict[str, Array | pl.Series] = {"actual": names.gather(truth)}
    badness = []
    if pred is None and score is not None and threshold is not None:
        pred = (score >= np.float64(threshold)).astype(np.uint8)
    if pred is not None:
        columns["predicted"] = names.gather(pred)
        badness.append(pred != truth)
    if score is not None:
        columns["score"] = score
        # With no threshold, the middle is where as many rows would be flagged as are positive.
        middle = np.quantile(score.astype(float), 1 - truth.mean()) if threshold is None else threshold
        badness.append(np.where(truth == 1, -1, 1) * (score.astype(float) - middle))
    if pred is not None:
        columns["outcome"] = pl.Series(_BINARY_OUTCOMES).gather(2 * truth + pred)
    return columns, badness


def _multiclass(truth: Array, classes: Classes, model: Predictions) -> _Outcomes:
    names, pred, proba = _class_names(classes), model.predicted, model.proba
    assert pred is not None
    columns: dict[str, Array | pl.Series] = {"actual": names.gather(truth), "predicted": names.gather(pred)}
    badness = [pred != truth]
    if proba is not None:
        every = np.arange(len(truth))
        columns |= {"predicted_probability": proba[every, pred], "actual_probability": proba[every, truth]}
        badness.append(-proba[every, truth])
    columns["outcome"] = pl.Series(["right", "wrong"]).gather((pred != truth).astype(np.uint8))
    return columns, badness


def _class_names(classes: Classes) -> pl.Series:
    return pl.Series(list(map(_inert, classes.names)))


def _ids(column: Column) -> pl.Series:
    if column.categories and isinstance(column.categories[0], str):
        column = replace(column, categories=[_inert(str(label)) for label in column.categories])
    return as_series("id", column)


def _inert(text: str) -> str:
    """Keep text from running as a formula, also where a spreadsheet starts a cell after `;` or a tab."""
    return text if text.isalnum() else _CELL.sub(lambda cell: as_cell(cell[0]), text)
