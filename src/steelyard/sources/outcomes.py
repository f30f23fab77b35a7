"""Each row's actual value beside its prediction, worst mistakes first, as a CSV for spreadsheets."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from steelyard.errors import valid_unicode
from steelyard.render.output import PathLike, write_whole
from steelyard.rows.column import Array, Column
from steelyard.rows.rows import Rows
from steelyard.sources.files.forking import refuse_forked
from steelyard.sources.files.gathering import as_series
from steelyard.tasks.outcomes import Named
from steelyard.tasks.task import Task
from steelyard.wording.inert import as_cell

_CELL = re.compile(r'[^;\t\r\n"]+')


@valid_unicode()
def write_outcomes(
    path: PathLike, task: Task, rows: Rows, thresholds: Mapping[str, float | None], ids: Column | None = None
) -> None:
    """Write a line for each row and model. `ids` covers every row of the input, dropped ones too."""
    refuse_forked()
    places = np.arange(len(rows.truth)) if rows.kept is None else rows.kept
    key = pl.Series("row", places + 1) if ids is None else _ids(ids).gather(places)
    tables = []
    for name, model in rows.models.items():
        columns, badness = task.outcomes(rows, model, thresholds.get(name))
        table = pl.DataFrame(
            {key.name: key} | {title: _series(values) for title, values in columns.items()}
        ).sort([pl.Series(measure) for measure in badness], descending=True, maintain_order=True)
        if len(rows.models) > 1:
            table.insert_column(0, pl.lit(inert(name)).alias("model"))
        tables.append(table)
    with write_whole(path) as draft:
        # Without the mark, Excel reads the file in the system's code page.
        pl.concat(tables, how="diagonal_relaxed").write_csv(draft, include_bom=True)


def _series(column: Array | Named) -> Array | pl.Series:
    return (
        pl.Series([inert(str(name)) for name in column.names]).gather(column.codes)
        if isinstance(column, Named)
        else column
    )


def _ids(column: Column) -> pl.Series:
    if column.categories and isinstance(column.categories[0], str):
        column = replace(column, categories=[inert(str(label)) for label in column.categories])
    return as_series("id", column)


def inert(text: str) -> str:
    """Keep text from running as a formula, also where a spreadsheet starts a cell after `;` or a tab."""
    return text if text.isalnum() else _CELL.sub(lambda cell: as_cell(cell[0]), text)
