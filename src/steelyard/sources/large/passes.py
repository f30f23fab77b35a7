"""Reading an engine's rows: in one pass, unless the quartiles or the schema must be found first."""

from dataclasses import replace

from steelyard.batches.arrangement import Arrangement, mismatch
from steelyard.batches.partial import QuartilesNeededError
from steelyard.batches.setup import EarlierPasses
from steelyard.rows.quartiles import Quartiles
from steelyard.rows.schema import infer_schema
from steelyard.sources.large.engine import Engine
from steelyard.sources.large.ranges import ShufflePlan
from steelyard.sources.large.reading import VALUES, Reader, Scan, ValueReader
from steelyard.sources.large.stored import Store


def read_all(engine: Engine, reader: Reader) -> Scan:
    """Each pass but the last finds the quartiles of one `by` column, or the schema of all the rows."""
    known = EarlierPasses()
    while True:
        try:
            scan = replace(reader, setup=replace(reader.setup, earlier=known)).read(engine)
        except QuartilesNeededError as needed:
            known = replace(
                known, quartiles=known.quartiles | {needed.by: _quartiles(engine, reader, needed.by)}
            )
            continue
        whole = scan.accumulator.whole()
        schema = infer_schema(whole.observed, reader.setup.reading)
        if known.schema is not None or mismatch(whole, schema) is None:
            setup = replace(reader.setup, earlier=replace(known, checksums=scan.checksums))
            return replace(scan, accumulator=replace(scan.accumulator, setup=setup))
        known = replace(known, schema=schema)


def _quartiles(engine: Engine, reader: Reader, by: str) -> Quartiles:
    scan = ValueReader(reader.setup, reader.inputs, reader.capacity, by).read(engine)
    plan = ShufflePlan.of(scan, Arrangement((), {VALUES.group: VALUES.group}), reader.capacity)
    negated = Store(engine, plan).rankings[VALUES]
    return Quartiles.of(
        negated.whole.weight_sum[0],
        lambda rows: 0.0 - negated.cutoffs(rows),
        lambda values: negated.flagged(-values).weight_sum[0],
    )
