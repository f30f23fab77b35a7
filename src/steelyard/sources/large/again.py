"""Reading an engine's rows once more, for the sums that paired tests, clusters and costs need."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from typing import Any

from steelyard.batches.checksums import Checksums
from steelyard.batches.rereading import Pass, Summing
from steelyard.batches.setup import Setup
from steelyard.batches.summarizing import joint_rows_of_batch
from steelyard.errors import InputError, rows_changed
from steelyard.rows.inputs import Inputs
from steelyard.sources.large.engine import Block, Engine
from steelyard.summaries.blocks import added


def read_again(open_engine: Callable[[], Engine], setup: Setup, inputs: Inputs) -> Pass:
    """The pass over an engine's rows. It opens an engine of its own, since reading releases the rankings."""

    def one_pass(summing: Summing, titles: list[str]) -> Any:
        with closing(open_engine()) as engine:
            total = _combined(engine.read(_SummingJob(setup, inputs, summing, titles), _combined))
        if isinstance(total, InputError):
            raise total
        sums, checksums = total
        if setup.earlier is not None and not checksums.agree_with(setup.earlier.checksums):
            raise rows_changed()
        return sums

    return one_pass


@dataclass(frozen=True)
class _SummingJob:
    """The job that gives one partition's sums and its checksums."""

    setup: Setup
    inputs: Inputs
    summing: Summing
    titles: list[str]

    def __call__(self, partition: int, blocks: Iterable[Block], keep: Callable[[Any], None]) -> Any:
        checksums = Checksums()

        def joint_rows() -> Iterator[Inputs]:
            nonlocal checksums
            for columns in map(self.inputs.as_columns, blocks):
                checksums += Checksums.of(columns)
                yield from joint_rows_of_batch(columns, self.setup, self.titles)

        try:
            sums = self.summing(joint_rows())
        except InputError as error:
            return error.with_traceback(None)
        return [sums, checksums]


def _combined(results: Iterable[Any]) -> Any:
    """The total of the partitions' results, or the first error among them."""

    def add(total: Any, result: Any) -> Any:
        errors = [each for each in (total, result) if isinstance(each, InputError)]
        return errors[0] if errors else added(total, result)

    return reduce(add, results, None)
