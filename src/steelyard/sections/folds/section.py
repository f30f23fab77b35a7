"""The table of folds. `build` adds the folds to a finished result."""

import math
from collections.abc import Iterator
from itertools import chain, count

from steelyard.sections.section import Section
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.table import Table, part_columns, part_title
from steelyard.wording.view import View


class Folds(Section):
    part = "folds"

    def verdict(self, view: View) -> list[str]:
        rows, predictions = view.result.rows, view.result.predictions
        if predictions is None:
            return []
        return [
            view.say("folds.repeated", rows=numbers.amount(rows), predictions=numbers.amount(predictions))
        ]

    def tables(self, view: View) -> Iterator[Table]:
        columns = [
            (heading, key, [math.nan if value is None else value for value in values])
            for heading, name, key in part_columns(view)
            if (values := view.result.models[name].folds.get(key))
        ]
        cells = [[view.number(value, key) for value in values] for _, key, values in columns]
        lines = list(zip(*cells, strict=True))
        names = chain(view.result.folds, map(str, count(1)))  # A report of 0.1.0 only numbers its folds.
        rows = [[plain(name), *line] for name, line in zip(names, lines[: view.most_rows], strict=False)]
        header = [view.say("tables.column.fold"), *(heading for heading, _, _ in columns)]
        yield Table(
            "folds", part_title(view, "folds"), header, rows, view.cut_note("folds", len(rows), len(lines))
        )
