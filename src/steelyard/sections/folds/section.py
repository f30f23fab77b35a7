"""The table of folds. Cross-validation adds the folds to a finished result, in `build`."""

import math
from collections.abc import Iterator

from steelyard.sections.section import Section
from steelyard.wording.table import Table, part_columns, part_title
from steelyard.wording.view import View


class Folds(Section):
    def tables(self, view: View) -> Iterator[Table]:
        columns = [
            (heading, key, [math.nan if value is None else value for value in values])
            for heading, name, key in part_columns(view)
            if (values := view.result.models[name].folds.get(key))
        ]
        texts = [[view.number(value, key) for value in values] for _, key, values in columns]
        lines = list(zip(*texts, strict=True))
        rows = [[str(fold), *line] for fold, line in enumerate(lines[: view.most_rows], 1)]
        header = [view.say("tables.column.fold"), *(heading for heading, _, _ in columns)]
        yield Table(
            "folds", part_title(view, "folds"), header, rows, view.cut_note("folds", len(rows), len(lines))
        )
