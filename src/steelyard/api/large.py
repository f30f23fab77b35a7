"""`evaluate` without holding the rows: for large files, lazy frames, Dask, Spark and `bins=`."""

from contextlib import closing
from dataclasses import replace
from functools import partial

from steelyard.api.binned import grid_for, result_of
from steelyard.errors import InputError
from steelyard.results.build import build_result
from steelyard.results.fit import Fit
from steelyard.results.model import assess
from steelyard.results.options import Options
from steelyard.results.result import Result
from steelyard.rows.inputs import Inputs, is_names
from steelyard.rows.rows import Reading
from steelyard.sources.large.kinds import library_of
from steelyard.sources.large.opening import open_engine, selected
from steelyard.sources.large.passes import Task, read_all
from steelyard.sources.large.ranges import Plan
from steelyard.sources.large.sizes import DEFAULT_MEMORY, count_rows, fits, parse_memory, room_in, rows_in
from steelyard.sources.large.stored import Store
from steelyard.sources.tables import Table, wanted_by
from steelyard.summaries.batches.batch import tally_batch
from steelyard.summaries.batches.settling import assemble, settle
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.model import Evidence, ModelSummary
from steelyard.summaries.summaries import Summaries


def evaluate_large(
    table: Table, inputs: Inputs, reading: Reading, options: Options,
    *, bins: int | None, memory: int | str | None, rows_out: object,
) -> Result | Table:  # fmt: skip
    """The result or, where the rows are to be held in memory after all, the table to read them from."""
    limit = None if memory is None else parse_memory(memory)
    library, wanted = library_of(table.data), wanted_by(inputs, reading.task)
    in_memory = library is None and table.paths is None
    if in_memory and limit is not None:
        raise InputError(
            "`memory=` limits how much of a file or a lazy frame is held, and these rows already are."
        )
    if bins is not None:
        obstacle = "`bins=` does not keep them. Leave out one or the other"
    elif in_memory or (table.paths is not None and _files_fit(table, inputs, limit)):
        return table
    elif library == "polars" and fits(count_rows(table.data), inputs, limit):
        return replace(table, data=selected(table.data, wanted.names).collect())
    elif library in ("dask", "pyspark"):
        obstacle = "they stay on the cluster. Leave it out, or evaluate a sample in memory"
    else:
        obstacle = f"they need over {(limit or DEFAULT_MEMORY) / 1e6:,g} MB. Leave it out, or raise `memory=`"
    given = {"on": table.on, "rows_out": rows_out} | {
        key: inputs.extras.get(key) for key in ("cluster", "cost_fn")
    }
    if needy := [option for option, value in given.items() if value is not None]:
        raise InputError(f"`{needy[0]}=` needs all the rows at hand, but {obstacle}.")

    setup = Setup.of(inputs, reading, grid_for(bins, options.threshold))
    if in_memory:
        tally = tally_batch(table.columns(inputs, reading.task), setup, reading.missing)
        return result_of(tally, settle(tally), options)
    for option, _, value in inputs.items():
        if not (isinstance(value, str) or (option == "proba" and is_names(value))):
            raise InputError(f"These rows are read in blocks, so `{option}=` must name a column of `data=`.")
    with closing(open_engine(table, wanted)) as engine:
        note, layout = read_all(engine, Task(inputs, setup, reading.missing), room_in(limit))
        if not note.sizes:
            return result_of(note.tally, layout, options)
        store = Store(engine, Plan.of(note, layout, room_in(limit)))
        summaries = assemble(note.tally, layout, store.rankings)
        if engine.dumps is not None and (summaries.slices or len(summaries.models) > 1):
            _rehearse(store, summaries, options)
        return build_result(summaries, options)


def _files_fit(table: Table, inputs: Inputs, limit: int | None) -> bool:
    assert table.paths is not None
    rows = rows_in(table.paths, table.options)
    if rows is None:
        return limit is None
    return fits(rows / (1 if table.on is None else len(table.paths)), inputs, limit)


def _rehearse(store: Store, summaries: Summaries, options: Options) -> None:
    """Put the report's questions beforehand, for all models and then all slices in the same jobs."""
    names = list(summaries.models)
    assessed = store.rehearse([partial(assess, name, summaries, options, None) for name in names])

    def judge(model: ModelSummary, whole: Evidence) -> None:
        evidence = model.evidence(whole.cutoff, whole.probabilities is not None)
        if evidence.error_sizes is not None:
            Fit(evidence, options.settings, None).estimates(["median_absolute_error"])

    slices = [part for parts in summaries.slices.values() for part in parts.values()]
    store.rehearse(
        [
            partial(judge, part.models[names[at]], model.fit.evidence)
            for at, model in assessed.items()
            for part in slices
        ]
    )
