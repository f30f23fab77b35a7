"""The result of rows that are read a block at a time, and never held together."""

from contextlib import closing
from dataclasses import replace

from steelyard.api.binned import binning_for, result_of
from steelyard.batches.accumulator import Accumulator
from steelyard.batches.in_memory import read_rows
from steelyard.batches.rereading import through
from steelyard.batches.setup import Setup
from steelyard.batches.summarizing import joint_rows_of_batch
from steelyard.errors import InputError, listing
from steelyard.reports.build import build_result
from steelyard.results.options import Options
from steelyard.results.result import Result
from steelyard.rows.inputs import Inputs, names_a_table
from steelyard.rows.observed import Observed
from steelyard.rows.rows import Reading
from steelyard.rows.schema import infer_schema
from steelyard.sources.exploring import Exploring
from steelyard.sources.files.paths import is_pipe
from steelyard.sources.large.again import read_again
from steelyard.sources.large.lazy import is_lazy
from steelyard.sources.large.opening import engine_opener
from steelyard.sources.large.passes import read_all
from steelyard.sources.large.ranges import ShufflePlan
from steelyard.sources.large.reading import Reader
from steelyard.sources.large.sample import Sampler
from steelyard.sources.large.stored import Store
from steelyard.sources.tables import DataSource, wanted_by
from steelyard.tasks.registry import TASKS


def streamed_result(
    table: DataSource, inputs: Inputs, exploring: Exploring, reading: Reading, options: Options,
    bins: int | None, capacity: int,
) -> Result:  # fmt: skip
    """`capacity` is how many entries of rankings one process may hold."""
    options.check_without_rows()
    row_values = options.row_values if bins is None else options.row_values_to_keep
    setup = Setup.of(inputs, reading, binning_for(bins, options.threshold), row_values)
    explored = None
    if table.paths is None and not is_lazy(table.data):
        columns, features = exploring.set_apart(exploring.read(table, inputs, reading.task))
        if exploring:
            rows = read_rows(replace(columns, by={}), reading)
            explored = exploring.binned(features, rows, is_sample=True)
        joint = list(joint_rows_of_batch(columns, setup, setup.by)) if setup.needs_joint_rows else []
        return result_of(Accumulator(setup).update(columns), options, explored, through(joint))
    if exploring and any(map(is_pipe, table.paths or ())):
        raise InputError(
            "`{option}=` reads streamed rows twice, which a named pipe does not allow. Save them.",
            option="explore",
        )
    for option, _, value in exploring.added_to(inputs).items():
        if not (isinstance(value, str) or names_a_table(option, value)):
            raise InputError(
                "These rows are read in blocks, so `{option}=` must name a column of `data=`.", option=option
            )
    opened = engine_opener(table, wanted_by(inputs, reading.task))
    with closing(opened()) as engine:
        scan = read_all(engine, Reader(setup, inputs, capacity))
        if engine.numbers_classes and reading.labels is None:
            _check_numbered(scan.accumulator.whole().observed)
        if exploring:
            schema = infer_schema(scan.accumulator.whole().observed, reading)
            sampler = Sampler.of(inputs, exploring, reading, scan.accumulator.rows, options.settings.seed)
            # An engine of its own reads the further columns, so that the passes above need not.
            with closing(engine_opener(table, wanted_by(sampler.inputs, reading.task))()) as wide:
                explored = sampler.explored(wide, schema)
        again = read_again(opened, scan.accumulator.setup, inputs)
        if not scan.sizes:
            return result_of(scan.accumulator, options, explored, again)
        store = Store(engine, ShufflePlan.of(scan, scan.accumulator.arrangement(), capacity))
        summaries = scan.accumulator.finalize(store.rankings, again, store.ask).summaries
        if engine.dumps is not None:
            for questions in TASKS[summaries.task].questions(summaries, options):
                store.ask(questions)
        return build_result(summaries, options, explored=explored)


def _check_numbered(observed: Observed) -> None:
    """Refuse to guess the order of unnamed probabilities, unless the labels are their column numbers."""
    for table in observed.tables.values():
        if table.is_numbered and not set(observed.labels) <= set(range(len(table.headers))):
            raise InputError(
                "Which class does each probability in {table} stand for? Spark ML does not sort the labels "
                "({labels}). Keep the column that `StringIndexer` made of the truth in the frame, or give "
                "the indexer's labels, in its order, in `labels=`.",
                table=table.name,
                labels=listing(observed.labels),
            )
