"""Reading an engine's rows once more, for the sums that paired tests and clusters need."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from typing import Any

from steelyard.batches.rereading import Pass, Summing
from steelyard.batches.setup import Setup
from steelyard.batches.summarizing import joint_rows_of_batch
from steelyard.errors import InputError
from steelyard.rows.inputs import Inputs
from steelyard.sources.large.engine import Block, Engine
from steelyard.summaries.blocks import added


def read_again(open_engine: Callable[[], Engine], setup: Setup, inputs: Inputs) -> Pass:
    """The pass over an engine's rows. It opens an engine of its own, since reading releases the rankings."""

    def each_part(summing: Summing, titles: list[str]) -> Any:
        with closing(open_engine()) as engine:
            total = _total(engine.read(_Summer(setup, inputs, summing, titles), _total))
        if isinstance(total, InputError):
            raise total
        return total

    return each_part


@dataclass(frozen=True)
class _Summer:
    """The job on one partition. Its errors are returned, since an engine would bury their message."""

    setup: Setup
    inputs: Inputs
    summing: Summing
    titles: list[str]

    def __call__(self, partition: int, blocks: Iterable[Block], keep: Callable[[Any], None]) -> Any:
        try:
            return self.summing(self._joint_rows(blocks))
        except InputError as error:
            return error.with_traceback(None)

    def _joint_rows(self, blocks: Iterable[Block]) -> Iterator[Inputs]:
        for block in blocks:
            yield from joint_rows_of_batch(self.inputs.as_columns(block), self.setup, self.titles)


def _total(results: Iterable[Any]) -> Any:
    def add(total: Any, result: Any) -> Any:
        errors = [each for each in (total, result) if isinstance(each, InputError)]
        return errors[0] if errors else added(total, result)

    return reduce(add, results, None)
