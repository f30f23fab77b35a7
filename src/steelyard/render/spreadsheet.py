"""A report as one tidy table: a row for each model, slice and metric, at full precision."""

import csv
import io
import math
from dataclasses import fields
from typing import Any

from steelyard.inference.estimate import Estimate
from steelyard.results.result import Result
from steelyard.sections.registry import SECTIONS
from steelyard.sections.section import GroupResult
from steelyard.wording.inert import as_cell, printable


def metric_rows(result: Result) -> list[dict[str, Any]]:
    """A record for each group, model and metric. `by` and `slice` are None for all the rows."""
    groups = [GroupResult(None, None, result.rows, result.models)]
    groups += [group for section in SECTIONS for group in section.csv_groups(result)]
    parts = [field.name for field in fields(Estimate)]
    return [
        {"model": name, "by": by, "slice": value, "rows": rows, "metric": key}
        | {part: getattr(estimate, part) for part in parts}
        for by, value, rows, models in groups
        for name, model in models.items()
        for key, estimate in model.metrics.items()
    ]


def to_csv(result: Result) -> str:
    rows = metric_rows(result)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_cell(printable(value))
    return None if isinstance(value, float) and math.isnan(value) else value
