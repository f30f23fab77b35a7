"""Which regions become weak spots: those that the held-out half confirms, and that repeat no other."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from steelyard.batches.in_memory import summarize_model
from steelyard.families.linearized import LinearizedMetric
from steelyard.inference.estimate import Estimate
from steelyard.inference.influence import EVERY_ROW, ModelRows
from steelyard.inference.spots.excess import excess_in, excess_signal
from steelyard.inference.spots.halves import Half, split
from steelyard.inference.spots.mix import excess_of_mix
from steelyard.inference.spots.search import Region, Search, members
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import WeakSpot
from steelyard.rows.column import Array, Floats
from steelyard.rows.features import Explored
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.sections.section import Evaluation
from steelyard.sections.weak_spots.regions import conditions, continues, overlaps

# How many regions may be tested for excess loss, for a gross one, and for a rival that beats the leader.
_MOST_REGIONS, _MOST_GROSS_REGIONS, _MOST_RIVAL_REGIONS = 5, 2, 3
# Regions come best first, so after this many that the held-out rows reject, the rest are noise.
_MOST_REJECTED = 2
_FEWEST_HELD_OUT = 10


class _Found(NamedTuple):
    region: Region
    inside: Array
    spot: WeakSpot


def find_weak_spots(evaluation: Evaluation, explored: Explored) -> list[WeakSpot]:
    """The spots from the worst value down, and then those where the leader only loses to a rival."""
    if not explored.features:
        return []
    spots = _Explorer(evaluation, explored).spots()
    metrics = next(iter(evaluation.estimators.values())).metrics

    def order(spot: WeakSpot) -> tuple[bool, bool, float]:
        merit = spot.value.value * (1 if metrics[spot.metric].higher_is_better else -1)
        return not spot.weak, spot.ratio is not None, 0 if math.isnan(merit) else merit

    return sorted(spots, key=order)


class _Explorer:
    """One search of all the models, so that a region that several are weak in is found once."""

    def __init__(self, evaluation: Evaluation, explored: Explored) -> None:
        rows = explored.sample or evaluation.rows
        assert rows is not None
        self.rows, self.options, self.selection = rows, evaluation.options, evaluation.selection
        wholes, primary = evaluation.estimators, self.selection.primary
        self.sign = 1 if next(iter(wholes.values())).metrics[primary].higher_is_better else -1
        merits = {
            name: self.sign * model.result.metrics[primary].value for name, model in evaluation.models.items()
        }
        ranked = sorted(merits, key=lambda name: math.inf if math.isnan(merits[name]) else -merits[name])
        self.wholes = {name: wholes[name] for name in ranked}
        self.leader, *self.rivals = ranked
        self.on_all = self.wholes
        if explored.sample is not None:
            self.on_all = {name: self._estimator(name, rows, list(wholes[name].metrics)) for name in ranked}
        self.losses = {
            name: evaluation.task.row_losses(ModelRows.of(estimator.sample.statistics))
            for name, estimator in self.on_all.items()
        }
        self.searched, self.held_out = split(rows, explored.features, self.options.settings.seed)
        self.search = Search(explored.features, self.searched.rows)
        # The report's level is shared among every test that could be made (Bonferroni).
        regions = _MOST_REGIONS + _MOST_GROSS_REGIONS
        self.tests = regions * len(ranked) + (regions + _MOST_RIVAL_REGIONS) * len(self.rivals)
        self.found: list[_Found] = []

    def spots(self) -> list[WeakSpot]:
        if len(self.searched.rows):
            self._search_for_excess()
            signals = list(self._rival_signals())
            self._test_regions(
                signals, _MOST_RIVAL_REGIONS, self._lost_spot, lambda spot: spot.rival is not None
            )
        return [each.spot for each in self.found]

    def _search_for_excess(self) -> None:
        """Search first without the excess that a column explains by shifting the mix of classes.

        Nearly every real model has such columns, and they would crowd out the regions where it cannot rank.
        They are searched afterwards, for an excess that is gross.
        """
        half, guides, signals, shifted = self.searched, [], [], []
        for losses in self.losses.values():
            guides.append(excess_signal(losses, half, gross=False))
            signals.append(guides[-1])
            if (explained := excess_of_mix(losses, half, self.search.cells)).any():
                signals[-1] = guides[-1] - np.outer(explained, [1, 0])
                shifted.append(excess_signal(losses, half, gross=True))
        self._test_regions(signals, _MOST_REGIONS, self._weak_spot, lambda _: True, guides)
        self._test_regions(shifted, _MOST_GROSS_REGIONS, partial(self._weak_spot, gross=True), lambda _: True)

    def _test_regions(
        self,
        signals: Sequence[Floats],
        most: int,
        test: Callable[[Region, Array, Half], WeakSpot | None],
        is_alike: Callable[[WeakSpot], bool],
        guides: Sequence[Floats] = (),
    ) -> None:
        """Test each region on the held-out rows that lie in no spot yet, so that it adds to those."""
        for signal in (*signals, *guides):
            signal[self._taken(self.searched)] = 0
        rejected = 0
        for region in islice(self.search.regions(signals, guides or signals, self.searched.count), most):
            inside = members(region)
            if any(
                overlaps(inside, each.inside) or (is_alike(each.spot) and continues(region, each.region))
                for each in self.found
            ):
                continue
            free = self.held_out.among(~self._taken(self.held_out))
            is_ample = free.among(inside[free.rows]).count >= _FEWEST_HELD_OUT
            if is_ample and not inside.all() and (spot := test(region, inside, free)):
                self.found.append(_Found(region, inside, spot))
            elif (rejected := rejected + 1) == _MOST_REJECTED:
                return

    def _taken(self, half: Half) -> Array:
        taken = np.zeros(len(half.rows), bool)
        for each in self.found:
            taken |= each.inside[half.rows]
        return taken

    def _weak_spot(self, region: Region, inside: Array, free: Half, gross: bool = False) -> WeakSpot | None:
        """Excess loss alone can be no more than another mix of classes, so the metric must be worse too.

        A gross excess counts whatever the metric, since a biased score can rank as well as any.
        """
        key, confirmed = self.selection.for_slices, {}
        level = 1 - (1 - self.options.settings.level) / self.tests
        for name, losses in self.losses.items():
            excess, design = excess_in(losses, free, inside[free.rows], self.rows.clusters, gross)
            if excess.is_real(level, design) and (excess.is_gross or not gross):
                confirmed[name] = excess, excess.p_value(design)
        if not confirmed:
            return None
        values, elsewhere = (
            self._estimates(self.wholes, inside, key),
            self._estimates(confirmed, ~inside, key),
        )
        sign = 1 if self.wholes[self.leader].metrics[key].higher_is_better else -1
        worse = [name for name in confirmed if _is_worse(values[name], elsewhere[name], sign)]
        weak = worse + [
            name for name, (excess, _) in confirmed.items() if name not in worse and excess.is_gross
        ]
        if not weak:
            return None
        name, (excess, p) = weak[0], confirmed[weak[0]]
        return replace(
            self._spot(name, region, inside, key, values, elsewhere[name], p),
            weak=weak,
            ratio=None if worse else excess.times ** (1 / self.losses[name][0].power),
            rival=self._best_rival(inside, free)[0] if self.leader in weak else None,
        )

    def _lost_spot(self, region: Region, inside: Array, free: Half) -> WeakSpot | None:
        rival, p = self._best_rival(inside, free)
        if rival is None:
            return None
        key, leader = self.selection.primary, self.leader
        values = self._estimates(self.wholes, inside, key)
        if not self.sign * (values[rival].value - values[leader].value) > 0:
            return None
        elsewhere = self._estimates([leader], ~inside, key)[leader]
        return replace(self._spot(leader, region, inside, key, values, elsewhere, p), rival=rival)

    def _spot(
        self, name: str, region: Region, inside: Array, key: str,
        values: dict[str, Estimate], elsewhere: Estimate, p: float
    ) -> WeakSpot:  # fmt: skip
        return WeakSpot(
            model=name,
            where=conditions(region),
            rows=self.rows.weights.take(inside).count(int(inside.sum())),
            metric=key,
            value=values[name],
            elsewhere=elsewhere,
            p_adjusted=min(p * self.tests, 1.0),
            models={each: values[each] for each in self.rows.models},
        )

    def _best_rival(self, inside: Array, free: Half) -> tuple[str | None, float]:
        """The model that most surely beats the leader on the held-out rows inside, if any does, and its p."""
        key, settings = self.selection.primary, self.options.settings
        best, lowest = None, (1 - settings.level) / self.tests
        if not self.rivals:
            return best, lowest
        half, metric = free.among(inside[free.rows]), self.wholes[self.leader].metrics[key]
        rows = replace(self._take(half.rows), weights=half.weights)
        if rows.clusters is not None and not rows.clusters.any():  # One cluster shows no variance.
            return best, lowest
        parts = {name: self._estimator(name, rows, [key]).behind(key).statistics for name in self.wholes}
        for name in self.rivals:
            if self.sign * (metric.value(parts[name]) - metric.value(parts[self.leader])) > 0:
                (test,) = metric.compare(
                    [ModelRows.of(parts[each]) for each in (self.leader, name)], settings
                )
                if test.p < lowest:
                    best, lowest = name, test.p
        return best, lowest

    def _rival_signals(self) -> Iterator[Floats]:
        """For each rival, how much each row favours it over the leader, as a difference of pseudo-values.

        Their mean over a region is about the difference of the metric there. A metric that has no influence
        function is searched through the first of the report's that has one.
        """
        half, first = self.searched, self.on_all[self.leader].sample
        for name in self.rivals:
            pair = [ModelRows.of(each.statistics) for each in (self.on_all[name].sample, first)]
            usable = (
                metric.tested_as()
                for metric in (first.metrics[self.selection.primary], *first.metrics.values())
                if isinstance(metric, LinearizedMetric)
                and metric.higher_is_better is not None
                and all(metric.is_defined(model.statistics) for model in pair)
            )
            if (metric := next(usable, None)) is not None:
                own, others = (
                    metric.value(model.statistics)
                    + model.total * model.by_row(metric.influence(model))(EVERY_ROW)[half.rows]
                    for model in pair
                )
                lead = half.weight_sum * (own - others) * (1 if metric.higher_is_better else -1)
                yield np.column_stack([lead, half.squared_weight_sum * (own - others) ** 2])

    def _estimates(
        self, names: Sequence[str] | Mapping[str, object], chosen: Array, key: str
    ) -> dict[str, Estimate]:
        rows = self._take(np.flatnonzero(chosen))
        return {name: self._estimator(name, rows, [key]).estimates([key])[key] for name in names}

    def _take(self, index: Array) -> Rows:
        rows = self.rows.take(index)
        return rows if rows.clusters is None else replace(rows, clusters=numbered(rows.clusters)[0])

    def _estimator(self, name: str, rows: Rows, keys: Sequence[str]) -> MetricEstimator:
        """These metrics of a model on some rows, by the rules of the whole."""
        whole = replace(self.wholes[name], metrics={key: self.wholes[name].metrics[key] for key in keys})
        return whole.on_part(summarize_model(rows, name, self.options.row_values, False), rows, name)


def _is_worse(own: Estimate, other: Estimate, sign: int) -> bool:
    """Whether the gap exceeds the two margins that face each other, combined as independent errors."""
    facing = (own.high, other.low) if sign > 0 else (own.low, other.high)
    return sign * (other.value - own.value) > math.hypot(facing[0] - own.value, facing[1] - other.value)
