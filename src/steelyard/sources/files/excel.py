"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from io import BytesIO
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.names import folded
from steelyard.sources.files.file import DAMAGE, ZIP_MAGIC, File
from steelyard.sources.files.header import SAMPLE_ROWS, filler_rows, find_header, row_naming
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.source import CellBlock, Places, Source
from steelyard.sources.files.totals import refuse_totals

MOST_CELLS = 100_000_000

_ERROR_CELL = re.compile(rb'(?s)( t="e"[^>/]*>(?:(?!</(?:\w+:)?c>).)*?<(?:\w+:)?v>)[^<]*')


class Sheet(Source):
    """One sheet of a workbook, which is loaded whole."""

    options = ("sheet", "decimal")

    def __init__(self, file: File, content: bytes, options: FileOptions, expected: Sequence[str]) -> None:
        self.files, name = [file], file.name
        if content.startswith(ZIP_MAGIC):
            content = _checked(content, name, options)
        try:
            book = fastexcel.read_excel(content)
            title = _named_sheet(book.sheet_names, options.sheet, name) or _only_sheet(book, expected, name)
            self.grid = _grid(book, title)
        except fastexcel.FastExcelError:
            raise InputError(
                "{name} is not a workbook that can be opened: it may be damaged, or locked by a password. "
                "Save it again.",
                name=name,
            ) from None
        self.name = (
            name
            if len(book.sheet_names) == 1
            else Message("sheet {title!r} of {name}", title=title, name=name)
        )
        self.decimal = options.decimal
        rows = _sample(self.grid)
        header = find_header(rows, expected, Places("row", [self.name], range(1, len(rows) + 1)))
        if header is None:
            raise InputError("{name} is empty.", name=self.name)
        self.header, self.rows_above_data, self.stored_names = (
            header.cells,
            header.rows_above_data,
            header.names,
        )

    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        body = self.grid.slice(self.rows_above_data)
        kept = ~filler_rows(body, self.header)
        body = body.filter(kept)
        places = Places("row", [self.name], np.flatnonzero(kept) + self.rows_above_data + 1)
        block = CellBlock(dict(enumerate(body)), places, 1.0)
        top, foot = (
            (body[rows], Places("row", [self.name], places.numbers[rows]))
            for rows in (slice(SAMPLE_ROWS), slice(-SAMPLE_ROWS, None))
        )
        refuse_totals(top, foot, lambda _: iter([block]))
        # A cell that holds a number has come out with a point; only text can have a decimal comma.
        if any((body.to_series(at).cast(pl.Float64, strict=False) % 1 > 0).any() for at in positions):
            self.decimal = "."
        if body.height:
            yield block


def _checked(content: bytes, name: str, options: FileOptions) -> bytes:
    """Unpack every part, since fastexcel checks no checksum, and return a workbook that it can load."""
    try:
        with ZipFile(BytesIO(content)) as archive:
            options.check_fits(
                sum(part.file_size for part in archive.infolist()), name, Message("a workbook")
            )
            parts = {part.filename: archive.read(part) for part in archive.infolist()}
    except InputError:
        raise
    except (*DAMAGE, OSError, RuntimeError, ValueError):
        raise InputError(
            "{name} is damaged: its content fails its checksum. Copy or save it again.", name=name
        ) from None
    with ZipFile(repacked := BytesIO(), "w") as archive:
        for title, part in parts.items():
            if "worksheets/" in title and title.endswith(".xml"):
                _check_extent(part, name)
                # fastexcel stops at the newer errors, such as #SPILL!, and every error is a missing value.
                part = _ERROR_CELL.sub(rb"\1#N/A", part)
            archive.writestr(title, part)
    return repacked.getvalue()


def _check_extent(sheet: bytes, name: str) -> None:
    """Refuse a stray cell in a far corner, which would exhaust the memory: a sheet loads as a rectangle."""
    for letters, rows in re.findall(r'dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"', str(sheet[:4096])):
        columns = reduce(lambda count, letter: 26 * count + ord(letter) - ord("A") + 1, letters, 0)
        if columns * int(rows) > MOST_CELLS:
            raise InputError(
                "A sheet of {name} reaches to cell {letters}{rows}, and the limit is {limit:,} cells. "
                "Delete the rows and columns beyond the table, or save it as CSV.",
                name=name,
                letters=letters,
                rows=rows,
                limit=MOST_CELLS,
            )


def _named_sheet(titles: list[str], typed: str | None, name: str) -> str | None:
    if typed is None or typed in titles:
        return typed
    spellings = {str(number): title for number, title in enumerate(titles, 1)}
    spellings |= {folded(title): title for title in titles}
    if folded(typed) not in spellings:
        raise InputError(
            "{name} has no sheet {typed!r}. Give `sheet=` one of {titles}.",
            name=name,
            typed=typed,
            titles=listing(titles, 20),
        )
    return spellings[folded(typed)]


def _only_sheet(book: fastexcel.ExcelReader, expected: Sequence[str], name: str) -> str:
    """Choose the one visible sheet with the expected columns, else the one with a table."""
    titles = book.sheet_names
    if not titles:
        raise InputError("{name} is empty.", name=name)
    if len(titles) == 1:
        return titles[0]
    sheets = [_load(book, title, "string", SAMPLE_ROWS) for title in titles]
    samples = {sheet.name: _sample(sheet.to_polars()) for sheet in sheets if sheet.visible == "visible"}
    fitting = [title for title, rows in samples.items() if row_naming(rows, expected) is not None]
    fitting = fitting or [title for title, rows in samples.items() if len(rows) > 1 and len(rows[0]) > 1]
    if len(fitting) > 1:
        raise InputError(
            "{name} has tables on the sheets {fitting}. Choose one with `sheet=`.",
            name=name,
            fitting=listing(fitting, 20),
        )
    return (fitting or titles)[0]


def _load(
    book: fastexcel.ExcelReader, title: str, dtype: fastexcel.DType, rows: int | None = None
) -> fastexcel.ExcelSheet:
    return book.load_sheet(title, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)


def _grid(book: fastexcel.ExcelReader, title: str) -> pl.DataFrame:
    """Load every cell as text. The library rounds numbers that it turns to text, so they are read again."""
    texts, numbers = _load(book, title, "string").to_polars(), _load(book, title, "float").to_polars()
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns.append(number.cast(pl.String).zip_with(rounded, text))
    return pl.DataFrame(columns)


def _sample(grid: pl.DataFrame) -> list[list[str]]:
    return [[(cell or "").strip() for cell in row] for row in grid.head(SAMPLE_ROWS).rows()]
