"""A seeded sample of rows that are read in blocks, for the search of `explore=`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from steelyard.batches import buffer
from steelyard.batches.categories import with_used_categories
from steelyard.errors import InputError
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import usable_rows
from steelyard.rows.features import Explored
from steelyard.rows.inputs import Inputs
from steelyard.rows.rows import Batch
from steelyard.rows.schema import Reading, Schema
from steelyard.sources.exploring import Exploring
from steelyard.sources.large.engine import Block, Engine
from steelyard.tasks.registry import TASKS

SAMPLE_ROWS = 500_000
# The sample of a wide table has fewer rows, so that it holds about this many values at most.
_MOST_VALUES = 20_000_000

Sampled = list[Inputs] | InputError


@dataclass(frozen=True)
class Sampler:
    """The job that keeps each usable row of a partition with the chance `rate`."""

    inputs: Inputs
    exploring: Exploring
    reading: Reading
    rate: float
    seed: int

    @classmethod
    def of(cls, inputs: Inputs, exploring: Exploring, reading: Reading, rows: int, seed: int) -> "Sampler":
        """`rows` is how many there are in all."""
        inputs = exploring.added_to(replace(inputs, by={}, fairness={}))
        wanted = min(SAMPLE_ROWS, _MOST_VALUES / sum(1 for _ in inputs.items()))
        return cls(inputs, exploring, reading, min(wanted / rows, 1), seed)

    def explored(self, engine: Engine, schema: Schema) -> Explored:
        """Read every partition, and bin the sample's columns."""
        parts = self.combine(engine.read(self, self.combine))
        if isinstance(parts, InputError):
            raise parts
        columns, own = self.exploring.set_apart(buffer.joined(parts))
        rows = Batch.of(usable_rows(columns, "error"), self.reading).encoded(
            schema, TASKS[schema.task].encode
        )
        return self.exploring.binned(own, rows, is_sample=True)

    def __call__(self, partition: int, blocks: Iterable[Block], keep: Callable[[Any], None]) -> Sampled:
        rng, parts = np.random.default_rng([self.seed, partition]), []
        try:
            for block in blocks:
                batch = self.reading.one_label_a_row(self.inputs.as_columns(block))
                columns, weights, _, _ = self.reading.usable(batch, may_be_empty=True)
                if weights.frequency is None:
                    drawn: Array = rng.random(len(columns.truth)) < self.rate
                else:  # Each of the rows that a line stands for is drawn by itself.
                    drawn = rng.binomial(weights.frequency.astype(np.int64), self.rate)
                    columns = replace(
                        columns, extras=columns.extras | {"frequency": Column("frequency", drawn)}
                    )
                if drawn.any():
                    parts.append(buffer.copied(columns.take(np.flatnonzero(drawn)).map(_without_unused)))
        except InputError as error:
            return error.with_traceback(None)
        return parts

    @staticmethod
    def combine(results: Iterable[Sampled]) -> Sampled:
        results = list(results)
        errors = [each for each in results if isinstance(each, InputError)]
        return errors[0] if errors else list(chain(*(each for each in results if isinstance(each, list))))


def _without_unused(option: str, _key: str, column: Column) -> Column:
    """Let go of the categories of the rows that were not drawn, which an id has one of for each row."""
    return with_used_categories(column) if option == "by" and column.categories else column
