"""CSV, TSV and their kin."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from steelyard.errors import InputError, counted
from steelyard.rows.column import Array
from steelyard.sources.files import layout
from steelyard.sources.files.decoding import LONGEST_ROW, line_chunks, wrong_encoding
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.paths import File
from steelyard.sources.files.quoting import first_rows, mend_quotes, row_ends, swallowing_row
from steelyard.sources.files.source import Block, Places, Source
from steelyard.sources.files.totals import Edge, refuse_totals

# A tie goes to the earlier, since commas also occur inside numbers.
_SEPARATORS = "\t;,|"

_Text = tuple[bytes, range | Array]
"""Whole rows, and the line that each starts on."""


class Delimited(Source):
    options = ("encoding", "separator", "decimal")
    separator: str
    plain_numbers = True
    """Whether Polars could parse every number so far, which is quicker than going by way of text."""

    def __init__(self, file: File, options: FileOptions, expected: Sequence[str], start: bytes) -> None:
        self.file, self.name = file, file.name
        self.encoding, self.decimal = options.encoding, options.decimal
        self.separator = options.separator or _find_separator(start, expected)
        rows = _sample(start, self.separator)
        header_row = layout.find_header(rows, expected)
        if header_row is None:
            if b'"' in start:
                raise self._open_quote(start.count(b"\n", 0, start.index(b'"')) + 1)
            raise InputError(f"{self.name} is empty.")
        self.header = rows[header_row]
        self.rows_above_data = layout.rows_above_data(
            rows, header_row, Places("line", self.name, range(1, len(rows) + 1))
        )
        self.names = layout.header_names(self.header)

    def blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[Block]:
        edges: list[_Text] = []
        for block, text in self._blocks(positions, numeric):
            edges = [*edges[:1], *edges[1:][-1:], text]
            yield block
        if edges:
            top = self._edge(edges[:1], slice(layout.SAMPLE_ROWS))
            foot = self._edge(edges[-2:], slice(-layout.SAMPLE_ROWS, None))
            refuse_totals(top, foot, lambda at: (block for block, _ in self._blocks(at, ())))

    def _blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[tuple[Block, _Text]]:
        line, rest, to_skip = 1, b"", self.rows_above_data
        for chunk, done in line_chunks(self.file, self.encoding):
            text, rest, starts = mend_quotes(rest + chunk, self.separator), b"", None
            if to_skip or b'"' in text:
                ends, lines = (np.append(0, counts) for counts in row_ends(text))
                skipped = min(to_skip, len(ends) - 1)
                text, rest = text[ends[skipped] : ends[-1]], text[ends[-1] :]
                starts, to_skip = line + lines[skipped:], to_skip - skipped
                line = int(starts[0])
            frame = self._parse(text, line, [*positions, len(self.header)], numeric)
            numbers: range | Array = range(line, line + frame.height)
            if starts is not None and starts[-1] != line + frame.height:
                numbers = starts[:-1]
                self._refuse_stray_quote(text, starts)
            line = line + frame.height if starts is None else int(starts[-1])
            if len(rest) > LONGEST_ROW:
                break
            frame, places = self._data_rows(frame, text, numbers)
            if frame.height:
                yield Block({at: frame[str(at)] for at in positions}, places, done), (text, numbers)
        if rest:
            raise self._open_quote(line)

    def _edge(self, texts: Sequence[_Text], rows: slice) -> Edge:
        numbers = np.concatenate([lines[rows] for _, lines in texts])[rows]
        text = b"".join(text for text, _ in texts)
        ends = np.append(0, row_ends(text)[0])
        frame = self._parse(
            text[ends[:-1][rows][0] : ends[1:][rows][-1]], numbers[0], range(len(self.header))
        )
        kept = ~layout.idle_rows(frame, self.header)
        return frame.filter(kept), Places("line", self.name, numbers[kept])

    def _refuse_stray_quote(self, text: bytes, starts: Array) -> None:
        width = len(self.header)
        row = swallowing_row(text, self.separator, width, lambda: self._parse(text, starts[0], range(width)))
        if row is not None:
            raise InputError(
                f'A quote (") in line {starts[row]} of {self.name} runs on to line {starts[row + 1] - 1}, '
                "over lines that look like rows of their own. Close or remove it."
            )

    def _parse(
        self, text: bytes, line: int, positions: Sequence[int], numeric: Sequence[int] = ()
    ) -> pl.DataFrame:
        """Columns named by position. The one past the header's last shows rows that are too long."""
        own_header = self.separator.join(map(str, range(len(self.header) + 1))) + "\n"
        floats = {str(at): pl.Float64 for at in numeric} if self.decimal == "." and self.plain_numbers else {}
        try:
            return pl.read_csv(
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
                line += text.count(b"\n", 0, error.start)
                raise wrong_encoding(f"line {line} of {self.name}") from None
            raise

    def _data_rows(
        self, frame: pl.DataFrame, text: bytes, numbers: range | Array
    ) -> tuple[pl.DataFrame, Places]:
        width = len(self.header)
        excess = frame[str(width)]
        if excess.null_count() < len(excess) and len(long := (excess.str.strip_chars() != "").arg_true()):
            raise InputError(
                f"line {numbers[long[0]]} of {self.name} has more cells than the header's "
                f"{counted(width, 'name')}. Put quotes around cells that hold {self.separator!r}, "
                "or name the right separator with `separator=`."
            )
        if self._may_have_idle_rows(frame.drop(str(width))):
            kept = ~layout.idle_rows(self._parse(text, int(numbers[0]), range(width)), self.header)
            if not kept.all():
                frame, numbers = frame.filter(kept), np.asarray(numbers)[kept]
        return frame, Places("line", self.name, numbers)

    def _may_have_idle_rows(self, frame: pl.DataFrame) -> bool:
        """A quick look at one column: a cell of spaces sorts before any visible sign."""
        cells, name = frame[:, -1], self.header[int(frame.columns[-1])]
        if cells.dtype != pl.String:
            return cells.has_nulls()
        if cells.has_nulls() or cells.str.ends_with(name).any() or len(self.header) == 1:
            return bool(len(cells))
        return bool((cells.filter(cells < "!").str.strip_chars() == "").any())

    def _open_quote(self, line: int) -> InputError:
        return InputError(f'A quote (") in line {line} of {self.name} is never closed. Close or remove it.')


def _sample(start: bytes, separator: str) -> list[list[str]]:
    return first_rows(mend_quotes(start, separator), separator, layout.SAMPLE_ROWS)


def _find_separator(start: bytes, expected: Sequence[str]) -> str:
    """The one that shows the expected names, else that cuts the most rows to the same width."""
    if declared := re.match(rb'"?sep=([\t;,|])"?\n', start):
        return declared[1].decode()

    def merit(separator: str) -> tuple[bool, int]:
        rows = _sample(start, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return layout.row_naming(rows, expected) is not None, max(widths.values(), default=0)

    return max([sign for sign in _SEPARATORS if sign.encode() in start] or ",", key=merit)
