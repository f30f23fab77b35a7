"""A report as an Excel workbook: a summary, a sheet for each table, and a sheet of every value."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from steelyard.errors import InputError
from steelyard.render.findings import digest, finding_name
from steelyard.render.names import distinct_names
from steelyard.render.spreadsheet import metric_rows
from steelyard.render.tables import heading, tables
from steelyard.render.verdict import verdict
from steelyard.results.result import Language, Result
from steelyard.wording import numbers
from steelyard.wording.cells import Cell
from steelyard.wording.inert import printable
from steelyard.wording.table import Table
from steelyard.wording.words import say

_MOST_ROWS, _LONGEST_NAME, _WIDEST = 1 << 20, 31, 60
_SHOWN_NUMBER = re.compile(
    r"(?P<under><)?[-+]?[\d,]*\d(?:\.(?P<decimals>\d+))?(?P<exponent>e)?(?P<percent>%)?"
)

# What a cell of the workbook holds, and its number format. Text has the format "@".
Entry = tuple[str | float | None, str]


def to_xlsx(result: Result, lang: Language) -> bytes:
    found = tables(result, lang, full=True, uncut=True)
    titles = [say("workbook.summary", lang), *(table.title for table in found), say("workbook.values", lang)]
    first, *names, last = distinct_names(titles, _sheet_name, _LONGEST_NAME)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book)
        writer.summary(first, _summary(result, lang, zip(names, found, strict=True)))
        for name, table in zip(names, found, strict=True):
            writer.grid(name, _columns(table, lang), table.labels)
        writer.grid(last, _every_value(result), 0)
    return content.getvalue()


def _sheet_name(title: str) -> str:
    return re.sub(r"[\[\]:*?/\\]|^'|'$", "_", printable(title).replace(": ", " - "))


def _summary(result: Result, lang: Language, sheets: Iterable[tuple[str, Table]]) -> list[tuple[str, str]]:
    """The report's sentences, each beside what it is of. The tables' notes are here, to keep them plain."""
    lines = [
        (say("tables.heading.report", lang), " · ".join(heading(result, lang))),
        (say("workbook.verdict", lang), verdict(result, lang)),
        *((finding_name(code, lang), text) for code, text in digest(result, lang)),
        ("", ""),
    ]
    for name, table in sheets:
        lines.append((name, "\n".join([table.title, *table.notes])))
    return lines


def _columns(table: Table, lang: Language) -> list[list[Entry]]:
    """Each column under its heading. One with intervals is followed by one for each of their bounds."""
    columns: list[list[Entry]] = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        own = list(map(_entry, cells))
        columns.append([(title, "@"), *own])
        if any(isinstance(cell, Cell) and not math.isnan(cell.low) for cell in cells):
            for bound in ("low", "high"):
                bounds = [
                    (getattr(cell, bound, None), shown.removesuffix('" *"'))
                    for cell, (_, shown) in zip(cells, own, strict=True)
                ]
                columns.append([(say(f"workbook.{bound}", lang, title=title), "@"), *bounds])
    if any(table.remarks):
        columns.append([(text, "@") for text in (say("workbook.meaning", lang), *table.remarks)])
    return columns


def _entry(cell: str) -> Entry:
    """A number, in the format that shows it as the other forms of the report do, or else text."""
    if not isinstance(cell, Cell) or math.isnan(cell.value):
        return None if isinstance(cell, Cell) and cell.startswith(numbers.UNDEFINED) else cell, "@"
    shown = _SHOWN_NUMBER.search(cell)
    if shown is None:
        return cell.value, "General"
    digits = "0." + "0" * len(shown["decimals"]) if shown["decimals"] else "0"
    if shown["exponent"] or shown["under"]:
        return cell.value, f"{digits}E+00"
    return cell.value, f"#,##{digits}{shown['percent'] or ''}" + (
        '" *"' if cell.emphasis == "flagged" else ""
    )


def _every_value(result: Result) -> list[list[Entry]]:
    """The columns of the CSV, which has every model and slice."""
    rows, shown = metric_rows(result), cache(printable)
    return [
        [
            (shown(value), "@") if isinstance(value, str) else (value, "General")
            for value in (key, *(row[key] for row in rows))
        ]
        for key in rows[0]
    ]


class _Writer:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.style = cache(lambda **properties: book.add_format(properties))

    def summary(self, name: str, lines: Sequence[tuple[str, str]]) -> None:
        sheet = self.book.add_worksheet(name)
        sheet.set_column(0, 0, _LONGEST_NAME + 2)
        sheet.set_column(1, 1, 2 * _WIDEST)
        for row, line in enumerate(lines):
            for at, text in enumerate(line):
                self._write(sheet, row, at, text, self.style(bold=not at, text_wrap=True, valign="top"))

    def grid(self, name: str, columns: Sequence[Sequence[Entry]], labels: int) -> None:
        """Write a table. Its heading and its first `labels` columns stay in view."""
        if len(columns[0]) > _MOST_ROWS:
            raise InputError(
                "The sheet {name!r} would have {rows:,} rows, more than Excel holds. Save it as CSV.",
                name=name,
                rows=len(columns[0]),
            )
        sheet = self.book.add_worksheet(name)
        sheet.freeze_panes(1, min(labels, 2))
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{len(columns[0])}"})
        for at, ((title, _), *entries) in enumerate(columns):
            texts = {value for value, _ in entries if isinstance(value, str)}
            align = "left" if texts else "right"
            self._write(sheet, 0, at, title, self.style(bold=True, bottom=1, align=align))
            sheet.set_column(at, at, min(max(12, *map(cell_len, {str(title), *texts})) + 2, _WIDEST))
            for row, (value, shown) in enumerate(entries, 1):
                self._write(sheet, row, at, value, self.style(num_format=shown))

    def _write(self, sheet: Any, row: int, column: int, value: str | float | None, style: Any) -> None:
        """Never through `sheet.write`, which makes formulas and links of some text."""
        if not isinstance(value, str):
            if value is not None and math.isinf(value):
                sheet.write_string(row, column, numbers.number(value), style)
            elif value is not None and not math.isnan(value):
                sheet.write_number(row, column, value, style)
        elif value.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it is in parts.
            sheet.write_rich_string(row, column, value[0], self.style(), value[1:], style)
        elif value:
            sheet.write_string(row, column, value, style)
