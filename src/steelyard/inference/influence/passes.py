"""Sums over the rows of some models, whether the rows are at hand or must be gone through again.

The same work runs on all the rows or on each block of them. A block gets the statistics of all the rows, so
each of its rows has the influence that it would have in memory.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from steelyard.inference.influence import ModelRows, RowTotals
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries import fine_quantiles
from steelyard.summaries.blocks import Blocks, Group, GroupBlocks
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.reweighting import reweighted_rows

Work = Callable[[Sequence[ModelRows]], Any]


class Request(NamedTuple):
    """Some work whose results add up over blocks of rows. `topic` tells it from other work on these models.

    With `needs_ranking`, a row's result depends on its place among the scores of all the rows.
    """

    topic: Hashable
    models: Sequence[ModelRows]
    work: Work
    needs_ranking: bool = False

    @property
    def key(self) -> Hashable:
        return self.topic, *map(_identity, self.models)


def answer(request: Request) -> Any:
    """The work's result on all the rows."""
    if (blocks := request.models[0].statistics.blocks) is None:
        return request.work(request.models)
    gather([request])
    return blocks.source.answers[request.key]


def gather(requests: Iterable[Request]) -> None:
    """Work out in one pass all the answers that need a pass and are not yet known."""
    new = {
        request.key: request
        for request in requests
        if (blocks := request.models[0].statistics.blocks) and request.key not in blocks.source.answers
    }
    if not new:
        return
    source = _blocks(next(iter(new.values())).models[0]).source
    _lower_rankings(source, [model for each in new.values() if each.needs_ranking for model in each.models])
    by_group: dict[Group, list[Request]] = defaultdict(list)
    for request in new.values():
        by_group[_blocks(request.models[0]).group].append(request)
    found = source.summed([(group, _on_a_block(some)) for group, some in by_group.items()])
    for some, answers in zip(by_group.values(), found, strict=True):
        source.answers.update(zip((request.key for request in some), answers, strict=True))


def ranked_by_quantiles(models: Iterable[ModelRows]) -> bool:
    """Whether any rows were placed among fine quantiles of their scores, and not among the scores."""
    return any(not each.exact for model in models for each in _lowered(model) or ())


def _blocks(model: ModelRows) -> GroupBlocks:
    assert model.statistics.blocks is not None
    return model.statistics.blocks


def _scores(model: ModelRows) -> Hashable:
    blocks = _blocks(model)
    return blocks.group, model.name, None if blocks.scales is None else blocks.scales.tobytes()


def _identity(model: ModelRows) -> Hashable:
    return _scores(model), model.statistics.cutoff, model.totals.by_time


def _lowered(model: ModelRows) -> list[fine_quantiles.AtQuantiles] | None:
    blocks = model.statistics.blocks
    return None if blocks is None else blocks.source.answers.get(_scores(model))


def _lower_rankings(source: Blocks, models: Iterable[ModelRows]) -> None:
    def columns(model: ModelRows) -> list[fine_quantiles.Column]:
        is_slice = _blocks(model).group is not None
        count = fine_quantiles.QUANTILES_OF_A_SLICE if is_slice else fine_quantiles.QUANTILES
        return fine_quantiles.columns_of(model.statistics.rankings, count)

    wanted = {_scores(model): columns(model) for model in models if _lowered(model) is None}
    found = iter(fine_quantiles.at_quantiles([each for own in wanted.values() for each in own], source.ask))
    source.answers.update({key: [next(found) for _ in own] for key, own in wanted.items()})


class _Portable(NamedTuple):
    """All that a block of rows needs of one model, in a form that can be sent to another machine."""

    name: str
    statistics: SufficientStatistics
    totals: RowTotals
    scales: Floats | None

    @classmethod
    def of(cls, model: ModelRows) -> "_Portable":
        own, lowered = model.statistics, _lowered(model)
        rankings = (
            [each.ranks for each in lowered] if lowered else map(fine_quantiles.totals_alone, own.rankings)
        )
        sizes = own.error_sizes and fine_quantiles.totals_alone(own.error_sizes)
        statistics = own.remembering(rankings=list(rankings), error_sizes=sizes, blocks=None)
        return cls(model.name, statistics, model.totals, _blocks(model).scales)

    def on(self, rows: Rows) -> ModelRows:
        if self.scales is not None:
            rows = reweighted_rows(rows, self.scales)
        if self.totals.by_time:
            rows = replace(rows, clusters=rows.time_blocks, time_blocks=None)
        return ModelRows(rows, self.name, self.statistics, self.totals)


def _on_a_block(requests: Sequence[Request]) -> Callable[[Rows], list[Any]]:
    """The work of all the requests, which share each model's placements and predictions."""
    models: dict[Hashable, ModelRows] = {}
    for model in (model for request in requests for model in request.models):
        models.setdefault(_identity(model), model)
    places = {identity: place for place, identity in enumerate(models)}
    works = [(each.work, [places[_identity(model)] for model in each.models]) for each in requests]
    return partial(_work_on, list(map(_Portable.of, models.values())), works)


def _work_on(portable: list[_Portable], works: list[tuple[Work, list[int]]], rows: Rows) -> list[Any]:
    models = [each.on(rows) for each in portable]
    return [work([models[place] for place in places]) for work, places in works]
