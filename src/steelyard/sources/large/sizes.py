"""Parse `memory=`, and estimate whether a job's rows fit in it."""

import re
from numbers import Integral

from steelyard.errors import InputError
from steelyard.rows.inputs import Inputs, is_names
from steelyard.sources.files import FileOptions, Paths
from steelyard.sources.files.file import File
from steelyard.sources.files.options import DEFAULT_MEMORY
from steelyard.sources.files.paths import find_files, is_pipe
from steelyard.sources.large.lazy import count_rows

# Without `memory=`, this many rows are held whatever their columns.
ROWS_ALWAYS_HELD = 10_000_000
_LEAST_MEMORY = 10_000
# Merging weighted runs takes about 50 bytes an entry. The rest is for the blocks being read.
_BYTES_PER_ENTRY = 160
_SIZE = re.compile(r"\s*(\d{1,15}(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
_SAMPLE_BYTES = 1 << 20


def parse_memory(memory: object) -> int:
    """Return the bytes meant by a number, or by a size such as "1GB" or "512 MiB"."""
    size = int(memory) if isinstance(memory, Integral) else 0
    if isinstance(memory, str) and (match := _SIZE.fullmatch(memory)):
        power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
        size = int(float(match[1]) * (1024 if match[3] else 1000) ** power)
    if size < _LEAST_MEMORY:
        raise InputError(
            "`memory=` takes a size of 10kB or more, in bytes or as in 1GB, not {memory!r}.", memory=memory
        )
    return size


def capacity_in(memory: int | None) -> int:
    """Return how many entries of rankings to hold at once. Larger parts than these are no quicker."""
    return min(memory or 10**9, DEFAULT_MEMORY) // _BYTES_PER_ENTRY


def fits(rows: float, inputs: Inputs, memory: int | None, more_columns: int = 0) -> bool:
    """Tell whether the columns, their sorted scores and each slice's can all be held."""
    columns = sum(len(value) if is_names(value) else 1 for _, _, value in inputs.items())
    rankings = sum(len(names) for names in inputs.proba.values()) or len(inputs.models)
    weighted = inputs.extras.keys() & {"weight", "frequency"}
    per_row = 16 * (columns + more_columns) + (48 if weighted else 24) * rankings * (1 + len(inputs.by))
    return rows * per_row <= (memory or DEFAULT_MEMORY) or (memory is None and rows <= ROWS_ALWAYS_HELD)


def rows_in(paths: Paths, options: FileOptions) -> float | None:
    """Estimate how many rows the files hold. Return None for a pipe, which looking would use up."""
    if any(map(is_pipe, paths)):
        return None
    return sum(_rows_in(file, options) for file in find_files(paths))


def _rows_in(file: File, options: FileOptions) -> float:
    with file.open() as (stream, share_read):
        start = stream.read(_SAMPLE_BYTES)
        lines = max(start.count(b"\n"), start.count(b"\r")) / max(share_read(), 1e-12)
    if not start.startswith((b"PAR1", b"ARROW1")):
        return lines
    from steelyard.sources.files.columnar import Columnar
    from steelyard.sources.files.formats import open_files

    (source,) = open_files([file], options, ())
    return count_rows(source.frame) if isinstance(source, Columnar) else lines
