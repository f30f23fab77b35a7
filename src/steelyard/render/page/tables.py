"""The tables of the page, by the part that they go in, cut to a size that keeps the file small."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from steelyard.render.tables import diagnostics_table, leaderboard, methods_table, metrics_table
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS
from steelyard.wording.cells import Cell
from steelyard.wording.table import Table
from steelyard.wording.view import View

# The part for a table of one model that names no other part.
OF_MODEL = "models"
# The most rows of a table. The first of these limits at which the tables fit is used.
_ROW_LIMITS = (100, 40, 16)
_MOST_UNFOLDED_METRICS = 5
_MOST_OPEN_TABLES = 4


class PartTables(NamedTuple):
    """The tables of one part of the page, and the number of its tables that found no room."""

    tables: list[Table]
    left_out: int


def page_tables(view: View, room: int) -> dict[str, PartTables]:
    """The tables of each part, which take no more than `room` bytes in all."""
    for limit in _ROW_LIMITS:
        parts: dict[str, list[Table]] = {}
        for part, table in _placed(replace(view, full_rows=limit)):
            if table.rows and table.page != "absent":
                parts.setdefault(table.part or part, []).append(table)
        sizes = {part: list(map(_size, tables)) for part, tables in parts.items()}
        if sum(map(sum, sizes.values())) <= room:
            break
    # Even short tables can be too many. Then the largest part gives up its last ones.
    while sum(map(sum, sizes.values())) > room:
        max(sizes.values(), key=sum).pop()
    return {
        part: PartTables(_folded(view, part, tables[: len(sizes[part])]), len(tables) - len(sizes[part]))
        for part, tables in parts.items()
    }


def _placed(view: View) -> Iterator[tuple[str, Table]]:
    """Every table, after the part that it goes in unless it names another."""
    yield from (("metrics", table) for table in _metrics(view))
    yield from (("comparison", table) for table in leaderboard(view))
    for table in TASKS[view.result.task].tables(view):
        yield OF_MODEL if table.model else "metrics", table
    for section in SECTIONS:
        yield from ((section.part, table) for table in section.page_tables(view))
    yield "methods", methods_table(view)


def _metrics(view: View) -> Iterator[Table]:
    """The few metrics that matter most and the user's own, with the others and the diagnostics folded."""
    table, leading = metrics_table(view), {*view.headline, *view.result.own_metrics}
    of_best = [view.say("page.of_best", model=view.quoted(view.ranked[0]))] if view.several else []
    is_leading = [
        len(table.rows) <= _MOST_UNFOLDED_METRICS
        or any(getattr(cell, "metric", "") in leading for cell in row)
        for row in table.rows
    ]

    def only(wanted: bool) -> Table:
        kept = [at for at, leads in enumerate(is_leading) if leads == wanted]
        remarks = [table.remarks[at] for at in kept] if table.remarks else []
        return replace(table, rows=[table.rows[at] for at in kept], remarks=remarks)

    first, others = only(True), only(False)
    yield replace(first, notes=table.notes + of_best * any(table.remarks))
    yield replace(
        others, title=view.say("page.more_metrics", count=len(others.rows)), notes=[], page="folded"
    )
    yield replace(diagnostics_table(view), page="folded")


def _size(table: Table) -> int:
    """About how many bytes a table takes on the page, where a cell may repeat its column's heading."""
    texts = [table.title, *table.header, *table.notes, *table.remarks, *map("".join, table.rows)]
    shades = sum(mark.kind == "shade" for mark in table.marks.values())
    headings = 0 if shades else len("".join(table.header[1:]).encode())
    row = headings + 50 * len(table.header) + 55 * (len(table.marks) - shades)
    return 1000 + len("".join(texts).encode()) + row * len(table.rows)


def _folded(view: View, part: str, tables: list[Table]) -> list[Table]:
    """Fold the tables of all but the best model, and those past the first few, unless they flag a cell."""
    shown: list[Table] = []
    for table in tables:
        is_open = table.model in (None, view.ranked[0]) or part == OF_MODEL
        is_open &= part == "top" or sum(each.page == "open" for each in shown) < _MOST_OPEN_TABLES
        flags = any(
            isinstance(cell, Cell) and cell.emphasis == "flagged" for row in table.rows for cell in row
        )
        shown.append(table if is_open or flags else replace(table, page="folded"))
    return shown
