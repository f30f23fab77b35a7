"""Which model is the champion, and each challenger's difference from it, on all the rows or in a slice."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from steelyard.batches.in_memory import RowGroups
from steelyard.errors import InputError, listing
from steelyard.families.catalogue import Diagnostic, DiagnosticMetric
from steelyard.families.metric import Definition
from steelyard.inference.estimate import Estimate
from steelyard.inference.influence.passes import Request, gather
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Incomparable, ModelResult, Result, RowChanges, have_same_costs
from steelyard.sections.champion.differences import Difference, Identical, Paired, Reported, Unpaired
from steelyard.sections.champion.rows import changes_request, has_rows, row_changes
from steelyard.sections.champion.saved import (
    check_same_population,
    has_other_amounts,
    saved_model,
    why_incomparable,
)
from steelyard.sections.comparisons.paired import paired_requests, paired_tests
from steelyard.sections.gate.risk import share_of_risk
from steelyard.sections.gate.tuning import optimism, without_optimism
from steelyard.sections.section import Evaluation
from steelyard.tasks.registry import view_of


@dataclass(frozen=True)
class Challenge:
    """The challengers of `result` against the model `champion` of `champion_result`.

    That is `result` itself where the models are paired, and otherwise a saved one.
    In a slice, both results have the slice's models, rows and tests, and `whole` is that on all rows.
    """

    result: Result
    estimators: Mapping[str, MetricEstimator]
    evaluation: Evaluation
    champion_result: Result
    champion: str
    is_paired: bool
    whole: "Challenge | None" = None

    @classmethod
    def of(cls, result: Result, evaluation: Evaluation) -> "Challenge":
        given = evaluation.options.champion
        assert given is not None
        if given.name is not None and given.name in result.models:
            if len(result.models) == 1:
                raise InputError(
                    "The champion {name!r} is the only model. Give a challenger's predictions too.",
                    name=given.name,
                )
            return cls(result, evaluation.estimators, evaluation, result, given.name, is_paired=True)
        if given.saved is None:
            raise InputError(
                "`champion=` names {name!r}, which is neither a saved report nor one of the models: "
                "{models}.",
                name=given.name,
                models=listing(list(result.models)),
            )
        check_same_population(given.saved, result)
        name = saved_model(given, given.saved, result)
        return cls(result, evaluation.estimators, evaluation, given.saved, name, is_paired=False)

    @property
    def challengers(self) -> list[str]:
        return [name for name in self.result.models if not (self.is_paired and name == self.champion)]

    @property
    def is_unbounded(self) -> bool:
        return self.evaluation.sample.is_unbounded

    @cached_property
    def by_row(self) -> dict[str, RowChanges]:
        """Each challenger against the champion row by row, where they are on the same rows."""
        if not (self.is_paired and has_rows(self.estimators[self.champion])):
            return {}
        gather(self._requests([]))
        task, champion = self.evaluation.task, self.estimators[self.champion]
        return {name: row_changes(task, self.estimators[name], champion) for name in self.challengers}

    def figure(self, model: str, key: str) -> Definition:
        return self.estimators[model].metrics.get(key) or view_of(self.result).definition(key)

    def why_incomparable(self, model: str, key: str) -> Incomparable | None:
        """Why a challenger's figure cannot be set against the champion's, if it cannot."""
        figure = self.figure(model, key)
        if not self.is_paired and (
            reason := why_incomparable(figure, self.champion_result, self.champion, self.result)
        ):
            return reason
        both = self.result.models[model], self.champion_result.models[self.champion]
        whole = self.whole or self
        priced = whole.result.models[model], whole.champion_result.models[self.champion]
        if isinstance(figure, DiagnosticMetric):
            if not have_same_costs(priced):
                return "costs"
            if not self.is_paired and has_other_amounts(
                whole.champion_result, self.champion, whole.result, model
            ):
                return "amounts"
        return "tuned" if any(without_optimism(each, figure) is None for each in both) else None

    def difference(self, model: str, key: str) -> Difference:
        figure, whole = self.figure(model, key), self.whole or self
        own = self._reported(self.result, whole.result.models[model], model, figure)
        other = self._reported(
            self.champion_result, whole.champion_result.models[self.champion], self.champion, figure
        )
        if not self.is_paired:
            return Unpaired(figure, own, other)
        if model in self.by_row and self.by_row[model].identical:
            return Identical(figure, own, other)
        return Paired(figure, own, other, *self._test(model, figure))

    def _reported(self, result: Result, on_all_rows: ModelResult, name: str, figure: Definition) -> Reported:
        """A model's estimate, less what a threshold that was tuned on its rows adds to it."""
        estimate = result.models[name].estimate(figure.key)
        if self.whole is None:
            estimate = without_optimism(on_all_rows, figure) or Estimate()
        elif gain := optimism(on_all_rows, figure):
            estimate = Estimate(estimate.value - gain, estimate.low - gain, estimate.high - gain)
        share = share_of_risk(result.effective_rows or result.rows) if self.is_unbounded else 1.0
        return Reported(estimate, result.level, result.independent_units, share)

    def _test(self, model: str, figure: Definition) -> tuple[Estimate, float]:
        """The paired interval of the challenger less the champion, and its p."""
        key, width = figure.key, 1.0
        if isinstance(figure, Diagnostic) and figure.rescales:
            key, width = figure.rescales, figure.high - figure.low
        for test in self.result.comparisons:
            if test.metric == key and {test.a, test.b} == {model, self.champion}:
                scale = width if test.a == model else -width
                low, high = sorted([scale * test.low, scale * test.high])
                return Estimate(scale * test.difference, low, high, method=test.method), test.p
        return Estimate(), math.nan

    def in_slices(self, column: str, keys: Sequence[str]) -> dict[str, "Challenge | None"]:
        """The challenge on each slice of a column, or None where a saved report lacks that slice."""
        found: dict[str, Challenge | None] = dict.fromkeys(self.result.slices[column])
        parts = {
            group: self._on_slice(column, group)
            for group in found
            if group in self.champion_result.slices[column]
        }
        if not self.is_paired:
            return found | parts
        if not all(has_rows(part.estimators[self.champion]) for part in parts.values()):
            raise InputError(
                "These rows were not kept together by slice, so the models cannot be paired in each. Leave "
                "`in each` out of the rules that name the champion, or give the champion as a saved report."
            )
        gather(request for part in parts.values() for request in part._requests(keys))
        return {group: part._with_tests(keys) for group, part in parts.items()}

    def _on_slice(self, column: str, group: str) -> "Challenge":
        estimators = {name: self._estimator(name, column, group) for name in self.result.models}
        result, champion_result = (
            _of_slice(each, column, group) for each in (self.result, self.champion_result)
        )
        return replace(
            self, result=result, estimators=estimators, champion_result=champion_result, whole=self
        )

    def _requests(self, keys: Sequence[str]) -> Iterator[Request]:
        """All that must be read from the rows, so that large data is gone through once for all slices."""
        yield from paired_requests(list(self.estimators.values()), keys)
        for name in self.challengers:
            yield changes_request(self.evaluation.task, self.estimators[name], self.estimators[self.champion])

    def _with_tests(self, keys: Sequence[str]) -> "Challenge":
        tests = paired_tests(list(self.estimators.values()), keys, self.evaluation.options.settings)
        return replace(self, result=replace(self.result, comparisons=tests))

    def _estimator(self, name: str, column: str, group: str) -> MetricEstimator:
        parts = self.evaluation.summaries.by[column]
        if isinstance(parts, RowGroups):
            return self.estimators[name].on_part(*parts.alone(group, name), name)
        return self.estimators[name].on_part(parts[group].models[name], None, name)


def _of_slice(result: Result, column: str, group: str) -> Result:
    part = result.slices[column][group]
    share = part.rows / (result.predictions or result.rows)
    return replace(
        result,
        rows=part.rows,
        models=part.models,
        effective_rows=result.effective_rows and result.effective_rows * share,
        clusters=result.clusters and min(result.clusters, part.rows),
    )
