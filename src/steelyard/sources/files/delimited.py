"""Text with separated values, such as CSV and TSV."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from steelyard.errors import InputError, counted
from steelyard.rows.column import Array
from steelyard.sources.files import numbers
from steelyard.sources.files.decoding import LONGEST_ROW, check_blank_lines, line_chunks, wrong_encoding
from steelyard.sources.files.file import File
from steelyard.sources.files.header import SAMPLE_ROWS, filler_rows, find_header, row_naming
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.quoting import (
    first_rows,
    mend_quotes,
    row_ends,
    swallowing_row,
    without_backslashes,
)
from steelyard.sources.files.source import CellBlock, Places, Source
from steelyard.sources.files.totals import Edge, refuse_totals

# A tie goes to the earlier, since commas also occur inside numbers.
_SEPARATORS = "\t;,|"

_Text = tuple[bytes, range | Array]
"""Whole rows, and the line that each starts on."""


class Delimited(Source):
    """A file of separated values, which is parsed a block of whole rows at a time."""

    options = ("encoding", "separator", "decimal")
    separator: str
    plain_numbers = True
    """Whether Polars could parse every number so far, which is quicker than going by way of text."""

    def __init__(self, file: File, options: FileOptions, expected: Sequence[str], start: bytes) -> None:
        self.files, self.name = [file], file.name
        self.encoding, self.decimal = options.encoding, options.decimal
        self.separator = options.separator or _find_separator(start, expected)
        rows = _sample(start, self.separator)
        header = find_header(rows, expected, Places("line", [self.name], range(1, len(rows) + 1)))
        if header is None:
            if b'"' in start:
                raise self._open_quote(start.count(b"\n", 0, start.index(b'"')) + 1)
            raise InputError("{name} is empty.", name=self.name)
        self.header, self.rows_above_data, self.stored_names = (
            header.cells,
            header.rows_above_data,
            header.names,
        )

    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        def read(at: Sequence[int], numeric: Sequence[int] = ()) -> Iterator[tuple[CellBlock, _Text]]:
            return self._blocks(self._chunks(self.files[0]), self.rows_above_data, at, numeric)

        edges: list[_Text] = []
        for block, text in read(positions, numeric):
            edges = [*edges[:1], *edges[1:][-1:], text]
            yield block
        # Spark writes no totals, and among its thousands of parts one would seem to have them by chance.
        if edges and not re.match(r"part-\d{5}", self.files[0].path.name):
            top = self._edge(edges[:1], slice(SAMPLE_ROWS))
            foot = self._edge(edges[-2:], slice(-SAMPLE_ROWS, None))
            refuse_totals(top, foot, lambda at: (block for block, _ in read(at)))

    def _chunks(self, file: File) -> Iterator[tuple[bytes, float]]:
        return without_backslashes(line_chunks(file, self.encoding), self.separator)

    def _places(self, lines: range | Array) -> Places:
        return Places("line", [self.name], lines)

    def _locate(self, line: int) -> str:
        return self._places(range(line, line + 1))(0)

    def _blocks(
        self,
        chunks: Iterable[tuple[bytes, float]],
        to_skip: int,
        positions: Sequence[int],
        numeric: Sequence[int],
    ) -> Iterator[tuple[CellBlock, _Text]]:
        """Parse the chunks, after their first `to_skip` rows."""
        line, rest, parsed, rows = 1, b"", 0, 0
        for chunk, done in chunks:
            text, rest, starts = mend_quotes(rest + chunk, self.separator), b"", None
            if to_skip or b'"' in text:
                ends, counts = (np.append(0, each) for each in row_ends(text))
                skipped = min(to_skip, len(ends) - 1)
                text, rest = text[ends[skipped] : ends[-1]], text[ends[-1] :]
                starts, to_skip = line + counts[skipped:], to_skip - skipped
                line = int(starts[0])
            frame = self._parse(text, line, [*positions, len(self.header)], numeric)
            lines: range | Array = range(line, line + frame.height)
            if starts is not None and starts[-1] != line + frame.height:
                lines = starts[:-1]
                self._refuse_stray_quote(text, starts)
            line = line + frame.height if starts is None else int(starts[-1])
            if len(rest) > LONGEST_ROW:
                break
            data, places = self._data_rows(frame, text, lines)
            parsed, rows = parsed + frame.height, rows + data.height
            check_blank_lines(parsed - rows, rows, self.name)
            if data.height:
                yield CellBlock({at: data[str(at)] for at in positions}, places, done), (text, lines)
        if rest:
            raise self._open_quote(line)

    def _edge(self, texts: Sequence[_Text], rows: slice) -> Edge:
        lines = np.concatenate([lines[rows] for _, lines in texts])[rows]
        text = b"".join(text for text, _ in texts)
        ends = np.append(0, row_ends(text)[0])
        frame = self._parse(text[ends[:-1][rows][0] : ends[1:][rows][-1]], lines[0], range(len(self.header)))
        kept = ~filler_rows(frame, self.header)
        return frame.filter(kept), self._places(lines[kept])

    def _refuse_stray_quote(self, text: bytes, starts: Array) -> None:
        width = len(self.header)
        row = swallowing_row(text, self.separator, width, lambda: self._parse(text, starts[0], range(width)))
        if row is not None:
            last = self._places(starts[row + 1 : row + 2] - 1).numbers[0]
            raise InputError(
                'A quote (") in {place} runs on to line {last}, over lines that look like rows of their '
                "own. Close or remove it.",
                place=self._locate(starts[row]),
                last=last,
            )

    def _parse(
        self, text: bytes, line: int, positions: Sequence[int], numeric: Sequence[int] = ()
    ) -> pl.DataFrame:
        """Parse columns, named by their position. One past the header's last shows overlong rows."""
        own_header = self.separator.join(map(str, range(len(self.header) + 1))) + "\n"
        floats = {str(at): pl.Float64 for at in numeric} if self.decimal == "." and self.plain_numbers else {}
        try:
            frame = pl.read_csv(
                own_header.encode() + text,
                separator=self.separator,
                columns=sorted(set(positions)),
                infer_schema=False,
                schema_overrides=floats,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            if floats:
                self.plain_numbers = False
                return self._parse(text, line, positions)
            try:
                text.decode()
            except UnicodeDecodeError as error:
                raise wrong_encoding(self._locate(line + text.count(b"\n", 0, error.start))) from None
            raise
        if any(numbers.passes_exact_floats(frame[name]) for name in floats):
            return self._parse(text, line, positions)
        return frame

    def _data_rows(
        self, frame: pl.DataFrame, text: bytes, lines: range | Array
    ) -> tuple[pl.DataFrame, Places]:
        width = len(self.header)
        excess = frame[str(width)]
        if excess.null_count() < len(excess) and len(long := (excess.str.strip_chars() != "").arg_true()):
            raise InputError(
                "{place} has more cells than the header's {names}. Put quotes around cells that hold "
                "{separator!r}, or name the right separator with `separator=`.",
                place=self._locate(lines[long[0]]),
                names=counted(width, "name"),
                separator=self.separator,
            )
        if not (self.is_copied and width == 1) and self._may_have_filler_rows(frame.drop(str(width))):
            kept = ~filler_rows(self._parse(text, int(lines[0]), range(width)), self.header)
            if not kept.all():
                frame, lines = frame.filter(kept), np.asarray(lines)[kept]
        return frame, self._places(lines)

    def _may_have_filler_rows(self, frame: pl.DataFrame) -> bool:
        """Look at one column only, which spares most blocks a parse of all their columns."""
        cells, name = frame[:, -1], self.header[int(frame.columns[-1])]
        if cells.dtype != pl.String:
            return cells.has_nulls()
        if cells.has_nulls() or (name and cells.str.ends_with(name).any()) or len(self.header) == 1:
            return bool(len(cells))
        # A cell of spaces sorts before any visible sign.
        return bool((cells.filter(cells < "!").str.strip_chars() == "").any())

    def _open_quote(self, line: int) -> InputError:
        return InputError(
            'A quote (") in {place} is never closed. Close or remove it.', place=self._locate(line)
        )


def _sample(start: bytes, separator: str) -> list[list[str]]:
    start = b"".join(text for text, _ in without_backslashes([(start, 1.0)], separator))
    return first_rows(mend_quotes(start, separator), separator, SAMPLE_ROWS)


def _find_separator(start: bytes, expected: Sequence[str]) -> str:
    """Choose the separator that shows the expected names, else that cuts the most rows to one width."""
    if declared := re.match(rb'"?sep=([\t;,|])"?\n', start):
        return declared[1].decode()

    def merit(separator: str) -> tuple[bool, int]:
        rows = _sample(start, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return row_naming(rows, expected) is not None, max(widths.values(), default=0)

    return max([sign for sign in _SEPARATORS if sign.encode() in start] or ",", key=merit)
