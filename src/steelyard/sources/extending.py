"""Copying a table's files to one CSV, with further columns."""

import codecs
from collections.abc import Iterator, Sequence
from typing import IO

import polars as pl

from steelyard.errors import InputError, listing, valid_unicode
from steelyard.messages import Message
from steelyard.render.output import PathLike, write_whole
from steelyard.sources.files.source import CellBlock, Source
from steelyard.sources.outcomes import inert

# Text in which a spreadsheet may see a formula, and the numbers among it, which are safe.
_SUSPECT, _NUMBER = r'(^|[;\t\r\n"])\s*[=+\-@＝＋－＠]', r"^[+-]?[0-9.,]+([eE][+-]?[0-9]+)?$"


@valid_unicode()
def write_extended(path: PathLike, sources: Sequence[Source], added: pl.DataFrame) -> list[str]:
    """Write every row of the sources with its row of `added`. Return a sentence on whatever differs."""
    names, notes = list(sources[0].names), list[str]()
    for title in added.columns:
        free = title
        while free in names:
            free += "_applied"
        if free != title:
            notes.append(
                Message(
                    "The file already has a column {title!r}, so the new one is named {free!r}.",
                    title=title,
                    free=free,
                )
            )
        names.append(free)
    written = 0
    with write_whole(path) as draft, draft.open("wb") as stream:
        writer = _Writer(stream, sources[0])
        writer.write([pl.Series([name]) for name in names])
        for source in sources:
            skipped = 0
            for cells, gaps in _blocks(source, sources[0]):
                writer.write([*cells, *added.slice(written, len(cells[0]))])
                written, skipped = written + len(cells[0]), skipped + gaps
            if skipped:
                notes.append(
                    Message(
                        "Lines of {source} that are blank or repeat the header are left out: {skipped:,}.",
                        source=source.name,
                        skipped=skipped,
                    )
                )
        if written != added.height:
            raise InputError("The file changed while it was read. Run the command again.")
    if writer.escaped:
        notes.append(
            Message(
                "Cells that a spreadsheet would run as formulas have been given an apostrophe: {count:,}.",
                count=writer.escaped,
            )
        )
    return notes


def _blocks(source: Source, first: Source) -> Iterator[tuple[list[pl.Series], int]]:
    """Each block's cells in the order of the first source, and how many lines of it are no rows."""
    if sorted(source.names) != sorted(first.names):
        raise InputError(
            "{source} and {first} have different columns: {columns}. Apply the report to each on its own.",
            source=source.name,
            first=first.name,
            columns=listing(sorted(set(source.names) ^ set(first.names))),
        )
    every = list(range(len(source.names)))
    order = every if source.names == first.names else list(map(source.position, first.names))
    nested = [at for at in every if source.names[at] not in source.flat_names()]
    source.label_lists, end = frozenset(nested), None
    for block in source.blocks(every, []):
        gaps, end = _gaps(block, end) if block.places.owners is None else (0, None)
        yield [block.cells[at] for at in order], gaps


def _gaps(block: CellBlock, start: int | None) -> tuple[int, int]:
    """How many lines from `start` on belong to none of the block's rows, and the line after its last."""
    lines = block.places.numbers
    texts = [cells for cells in block.cells.values() if cells.dtype == pl.String]

    def breaks(rows: slice) -> int:
        in_lines = texts if block.places.unit == "line" else []
        return sum(int(cells[rows].str.count_matches("\n", literal=True).sum()) for cells in in_lines)

    spare = int(lines[-1]) + 1 - (int(lines[0]) if start is None else start) - len(lines)
    gaps = spare and max(spare - breaks(slice(-1)), 0)
    return gaps, int(lines[-1]) + 1 + breaks(slice(-1, None))


class _Writer:
    """Writes rows with the source's semicolons and decimal commas, so that they open as the source does."""

    def __init__(self, stream: IO[bytes], source: Source) -> None:
        self.stream = stream
        self.separator = ";" if source.separator == ";" else ","
        self.decimal_comma = source.separator is not None and source.decimal == ","
        self.escaped = 0
        # Without the mark, Excel reads the file in the system's code page.
        stream.write(codecs.BOM_UTF8)

    def write(self, columns: Sequence[pl.Series]) -> None:
        frame = pl.DataFrame({str(at): self._as_cells(column) for at, column in enumerate(columns)})
        frame.write_csv(
            self.stream, include_header=False, separator=self.separator, decimal_comma=self.decimal_comma
        )

    def _as_cells(self, column: pl.Series) -> pl.Series:
        """Text that would run as a formula gets an apostrophe."""
        if column.dtype != pl.String:
            return column
        rows = column.str.contains(_SUSPECT).arg_true()
        rows = rows.filter(~column.gather(rows).str.contains(_NUMBER))
        if not len(rows):
            return column
        texts = column.gather(rows)
        safe = pl.Series(list(map(inert, texts)))
        self.escaped += int((safe != texts).sum())
        return column.clone().scatter(rows, safe)
