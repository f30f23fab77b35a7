"""Tables from files as people save them. Polars is imported on first use.

A path is a local file, a folder of parts, a glob, or "-" for standard input. Several files are one
table, row after row.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from steelyard.errors import InputError
from steelyard.rows.column import Array, Column
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.paths import Paths
from steelyard.sources.wanted import Wanted

if TYPE_CHECKING:
    import polars as pl

    from steelyard.sources.files.source import Source

__all__ = [
    "FileOptions",
    "Paths",
    "column_names",
    "open_blocks",
    "read_frame",
    "read_table",
    "read_with_lists",
]

_DETECT = FileOptions()


def column_names(paths: Paths, options: FileOptions = _DETECT, expected: Sequence[str] = ()) -> list[str]:
    """Return the columns that hold one value a row. The `expected` ones help to find the header and sheet."""
    from steelyard.sources.files import formats
    from steelyard.sources.files.paths import find_files

    return formats.open_files(find_files(paths), options, expected)[0].flat_names()


def read_table(paths: Paths, wanted: Wanted, options: FileOptions = _DETECT) -> dict[str, Column]:
    """Read the wanted columns, under the names that they were asked for by."""
    from steelyard.sources.files import formats, gathering, reader

    return gathering.whole_columns(
        reader.TableReader(formats.open_sources(paths, options, wanted.names), wanted)
    )


def open_blocks(
    paths: Paths, wanted: Wanted, options: FileOptions = _DETECT
) -> Callable[[Callable[[float], None]], Iterator[dict[str, Column]]]:
    """Return a function that reads the rows of `read_table` in blocks, without holding them all.

    It may be called for several passes, even over a pipe. It reports the share of its work that is done,
    from 0 to 1. Columns of text take one earlier pass, so that every block has the same categories.
    """
    from steelyard.sources.files import formats, gathering, reader

    sources = formats.open_sources(paths, options, wanted.names)
    return gathering.ColumnBlocks(reader.TableReader(sources, wanted))


def read_frame(paths: Paths, options: FileOptions = _DETECT) -> "pl.DataFrame":
    """Read every column that has a value, each typed on its own: as numbers if all its cells are."""
    from steelyard.sources.files import formats

    return _frame_of(formats.open_sources(paths, options))


def _frame_of(sources: "list[Source]") -> "pl.DataFrame":
    import polars as pl

    from steelyard.sources.files import gathering, reader

    wanted = Wanted((), groups=tuple(sources[0].flat_names()))
    if patterns := [name for name in wanted.groups if name == "*" or (name[:1], name[-1:]) == ("^", "$")]:
        raise InputError(
            "The column name {pattern!r} reads as a pattern of names. Rename the column.", pattern=patterns[0]
        )
    columns = gathering.whole_columns(reader.TableReader(sources, wanted))
    series = [gathering.as_series(name, column) for name, column in columns.items()]
    return pl.DataFrame([column for column in series if column.null_count() < len(column)])


def read_with_lists(
    paths: Paths, options: FileOptions, is_wanted: Callable[[str], bool]
) -> tuple["pl.DataFrame", dict[str, Array]]:
    """Read as `read_frame` does, and also each wanted column that holds as many numbers in every row."""
    import polars as pl

    from steelyard.sources.files import formats, gathering, reader

    sources, lists = formats.open_sources(paths, options), {}
    for name in filter(is_wanted, sorted(set(sources[0].names) - set(sources[0].flat_names()))):
        with suppress(InputError):
            column = gathering.whole_columns(reader.TableReader(sources, Wanted((), (name,))))[name]
            if column.values.ndim == 2 and column.values.size:
                lists[name] = column.values
    return _frame_of(sources) if sources[0].flat_names() or not sources[0].names else pl.DataFrame(), lists
