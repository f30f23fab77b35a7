"""Many small delimited files with one header, parsed together since each parse has a fixed cost."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from steelyard.rows.column import Array
from steelyard.sources.files import decoding
from steelyard.sources.files.delimited import Delimited
from steelyard.sources.files.file import File
from steelyard.sources.files.header import is_number
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.quoting import mend_quotes, row_ends
from steelyard.sources.files.source import CellBlock, Places
from steelyard.sources.files.totals import suspect_parts


class DelimitedParts(Delimited):
    """The rows of several files as one block. `content` is all the bytes of a file, before decoding."""

    def __init__(
        self, file: File, options: FileOptions, expected: Sequence[str], start: bytes, content: bytes
    ) -> None:
        self._options, self._expected = options, expected
        self._first_lines = np.array([1])
        self._lines_above = 0
        super().__init__(file, options, expected, start)
        lines_up_to = np.append(0, row_ends(mend_quotes(start, self.separator))[1])
        self._lines_above = int(lines_up_to[min(self.rows_above_data, len(lines_up_to) - 1)])
        self._preamble = b"".join(content.splitlines(keepends=True)[: self._lines_above])
        self._numeric_cells, self._size = self._first_numbers(content), len(content)
        self._partition_keys = file.partitions().keys()

    def admit(self, file: File, content: bytes) -> bool:
        """Add a file if it begins as the first one does and there is room. Return whether it was added."""
        if self._preamble:
            alike = content.startswith(self._preamble) and self._preamble.endswith((b"\n", b"\r"))
        else:
            alike = any(self._numeric_cells) and self._first_numbers(content) == self._numeric_cells
        if not alike or self._size > decoding.BLOCK_BYTES or file.partitions().keys() != self._partition_keys:
            return False
        self.files.append(file)
        self._size += len(content)
        return True

    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        bodies = list(map(self._body, self.files))
        self._first_lines = np.array([*accumulate((body.count(b"\n") for body in bodies[:-1]), initial=1)])
        for block, _ in self._blocks([(b"".join(bodies), 1.0)], 0, range(len(self.header)), ()):
            assert block.places.owners is not None
            for part in suspect_parts(pl.DataFrame([*block.cells.values()]), block.places.owners):
                self._check_alone(self.files[part])
            yield block

    def _first_numbers(self, content: bytes) -> list[bool]:
        """Mark the cells of the first line that are numbers."""
        line = content.partition(b"\n")[0].decode("latin-1")
        return [is_number(cell.strip()) for cell in line.split(self.separator)]

    def _text(self, file: File) -> bytes:
        return b"".join(chunk for chunk, _ in self._chunks(file))

    def _body(self, file: File) -> bytes:
        body = mend_quotes(self._text(file).split(b"\n", self._lines_above)[-1], self.separator)
        if body.count(b'"') % 2:  # The open quote would run on into the next file.
            self._check_alone(file)
        return body

    def _check_alone(self, file: File) -> None:
        """Read one file in the ordinary way, for the error that it may raise."""
        list(Delimited(file, self._options, self._expected, self._text(file)).blocks([0], ()))

    def _places(self, lines: range | Array) -> Places:
        """Turn line numbers of the joined text into those of the files."""
        joined = np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
        owners = self._first_lines.searchsorted(joined, "right") - 1
        own_lines = joined - self._first_lines[owners] + 1 + self._lines_above
        return Places("line", [file.name for file in self.files], own_lines, owners)
