"""A report as one tidy table: a row for each model, slice and metric, at full precision."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Any

from steelyard.results.result import ModelResult, Result
from steelyard.rows.fairness import groups_key
from steelyard.wording.inert import as_cell, printable


def metric_rows(result: Result) -> list[dict[str, Any]]:
    """`by` and `slice` are None for the whole. What is undefined is NaN."""
    rows = list(_rows(result.models, None, None, result.rows))
    for column, slices in result.slices.items():
        for value, part in slices.items():
            rows += _rows(part.models, column, value, part.rows)
    for title, groups in result.fairness.items():
        for group, count in groups.rows.items():
            models = {
                name: ModelResult(metrics=own[group] | groups.models[name].get(group, {}))
                for name, own in groups.values.items()
            }
            rows += _rows(models, groups_key(title), group, count)
    for name, period in result.periods.items():
        rows += _rows(period.models, result.time.column if result.time else None, name, period.rows)
    return rows


def _rows(
    models: dict[str, ModelResult], by: str | None, value: str | None, count: int
) -> Iterator[dict[str, Any]]:
    for name, model in models.items():
        for key, estimate in model.metrics.items():
            yield {
                "model": name,
                "by": by,
                "slice": value,
                "rows": count,
                "metric": key,
                "value": estimate.value,
                "low": estimate.low,
                "high": estimate.high,
                "se": estimate.se,
                "method": estimate.method,
            }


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
