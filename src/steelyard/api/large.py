"""Whether `evaluate` holds the rows or streams them: large files, lazy frames, Dask, Spark and `bins=`."""

from dataclasses import replace

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.results.options import Options
from steelyard.results.result import Result
from steelyard.rows.inputs import Inputs
from steelyard.rows.long_format import MODELS
from steelyard.rows.refits import FOLDS, RUNS
from steelyard.rows.rows import Reading
from steelyard.sources.exploring import Exploring
from steelyard.sources.files.options import DEFAULT_MEMORY
from steelyard.sources.large.lazy import count_rows, library_of, selected
from steelyard.sources.large.sizes import capacity_in, fits, parse_memory, rows_in
from steelyard.sources.tables import DataSource, wanted_by


def evaluate_large(
    table: DataSource, inputs: Inputs, exploring: Exploring, reading: Reading, options: Options,
    *, bins: int | None, memory: int | str | None, rows_out: object,
) -> Result | DataSource:  # fmt: skip
    """The result or, where the rows are to be held in memory after all, the table to read them from."""
    limit = None if memory is None else parse_memory(memory)
    table = replace(table, options=replace(table.options, memory=limit))
    library, more = library_of(table.data), len(exploring.columns)
    in_memory = library is None and table.paths is None
    if in_memory and limit is not None:
        raise InputError(
            "`memory=` limits how much of a file or a lazy frame is held, and these rows already are."
        )
    if bins is not None:
        obstacle = Message("`bins=` does not keep them. Leave out one or the other")
    elif in_memory or (table.paths is not None and _files_fit(table, inputs, limit, more)):
        return table
    elif library == "polars" and fits(count_rows(table.data), inputs, limit, more):
        names = wanted_by(exploring.added_to(inputs), None).names
        return replace(table, data=selected(table.data, names).collect())
    elif library in ("dask", "pyspark"):
        obstacle = Message("they stay on the cluster. Leave it out, or evaluate a sample in memory")
    else:
        obstacle = Message(
            "they need over {limit:,g} MB. Leave it out, or raise `memory=`",
            limit=(limit or DEFAULT_MEMORY) / 1000000.0,
        )
    if inputs.read_matrix is not None:
        raise InputError(
            "A {task} task needs all the rows at hand, so it takes no `bins=`, Dask or Spark, and its files "
            "must fit in `memory=`. Evaluate a sample in memory, or raise `memory=`.",
            task=reading.task,
        )
    given = {
        "fold": inputs.by.get(FOLDS),
        "run": inputs.by.get(RUNS),
        "on": inputs.extras.get("id", table.on),
        "model": inputs.by.get(MODELS),
        "rows_out": rows_out,
    }
    if needy := [
        option for option in ("fold", "run", "model", "on", "rows_out") if given.get(option) is not None
    ]:
        raise InputError(
            "`{needy}=` needs all the rows at hand, but {obstacle}.", needy=needy[0], obstacle=obstacle
        )

    from steelyard.api.streaming import streamed_result

    return streamed_result(table, inputs, exploring, reading, options, bins, capacity_in(limit))


def _files_fit(table: DataSource, inputs: Inputs, limit: int | None, more: int) -> bool:
    assert table.paths is not None
    rows = rows_in(table.paths, table.options)
    if rows is None:
        return limit is None
    return fits(rows / (1 if table.on is None else len(table.paths)), inputs, limit, more)
