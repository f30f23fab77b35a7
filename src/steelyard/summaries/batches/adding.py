"""Adding up tallies, whose batches may have numbered their classes differently."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from steelyard.limits import MAX_CLASSES
from steelyard.rows.codes import code_type
from steelyard.rows.column import Array
from steelyard.rows.dropping import Dropped
from steelyard.summaries.batches.census import Seen, in_order
from steelyard.summaries.batches.rankings import merge_rankings
from steelyard.summaries.batches.tally import Coding, Group, Place, Tally, check_slices, coding_of
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.errors import Errors
from steelyard.summaries.merging import keeps_codes
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.scatter import Scatter

Part = TypeVar("Part")


def merge_tallies(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    setup, dropped = tallies[0].setup, sum((tally.dropped for tally in tallies), Dropped())
    batches = sum(tally.batches for tally in tallies)
    if not (tallies := [tally for tally in tallies if tally.truth is not None]):
        return Tally(setup, dropped, batches=batches)
    first = tallies[0]
    labels = first.labels
    if not setup.proba:
        labels = in_order(label for tally in tallies for label in tally.labels if label is not None)
    views = set.intersection(*(tally.views for tally in tallies))
    if len(labels) > MAX_CLASSES:
        views, labels = views - {"classes"}, ()
    truth = Seen.merged([tally.truth for tally in tallies if tally.truth])
    preds = {name: Seen.merged([tally.preds[name] for tally in tallies]) for name in first.preds}
    if views == {"quantities"} and any(seen.has_fraction for seen in (truth, *preds.values())):
        truth, preds = truth.as_quantities(), {name: seen.as_quantities() for name, seen in preds.items()}
    nominal = {
        by: list(dict.fromkeys(value for tally in tallies for value in tally.nominal.get(by, ())))
        for by in setup.by
        if any(by in tally.nominal for tally in tallies)
    }
    places = {place: place for tally in tallies for place in tally.groups if place.view in views}
    for by in setup.by:
        check_slices(by, len({place.value for place in places if place.by == by}), by in nominal)
    head = Tally(setup, dropped, truth, preds, first.headers, nominal, labels, batches=batches)
    return regrouped(head, tallies, places)


def regrouped(head: Tally, tallies: Sequence[Tally], places: Mapping[Place, Place]) -> Tally:
    """`head` with the rows of the tallies, in its coding. Rows go where `places` sends them, or nowhere."""
    codings = {place.view: coding_of(place.view, head.labels) for place in places}
    groups, ranks = defaultdict(list), defaultdict(list)
    for tally in tallies:
        tables = {view: recoding(coding_of(view, tally.labels), coding) for view, coding in codings.items()}
        for place, group in tally.groups.items():
            if place in places:
                groups[places[place]].append((tables[place.view], group))
        for key, part in tally.ranks.items():
            if key.place in places:
                ranks[key._replace(place=places[key.place])].append((tables[key.place.view], part))

    def merged(place: Place, parts: list[tuple[Array, Part]], merge: Callable[..., Part]) -> Part:
        classes = len(codings[place.view])
        return parts[0][1] if len(parts) == 1 and keeps_codes(parts[0][0], classes) else merge(parts, classes)

    merge_ranks = partial(merge_rankings, bins=head.setup.bins)
    return replace(
        head,
        groups={place: merged(place, parts, _merge_groups) for place, parts in groups.items()},
        ranks={key: merged(key.place, parts, merge_ranks) for key, parts in ranks.items()},
    )


def recoding(source: Coding, target: Coding) -> Array:
    """The target's code for each of the source's."""
    code_of = {label: code for code, label in enumerate(target)}
    return np.array([code_of.get(label, 0) for label in source], code_type(len(target)))


def _merge_groups(parts: Sequence[tuple[Array, Group]], classes: int) -> Group:
    tables, groups = zip(*parts, strict=True)
    models = {
        name: _merge_models([group.models[name] for group in groups], tables, classes)
        for name in groups[0].models
    }
    return Group(sum(group.rows for group in groups), models)


def _merge_models(models: list[ModelSummary], tables: Sequence[Array], classes: int) -> ModelSummary:
    return replace(
        models[0],
        confusion=_total([model.confusion for model in models], partial(_merge_confusions, tables, classes)),
        probabilities=_total([model.probabilities for model in models], partial(reduce, operator.add)),
        errors=_total([model.errors for model in models], Errors.merged),
        scatter=_total([model.scatter for model in models], Scatter.merged),
        profile=_total([model.profile for model in models], ErrorProfile.merged),
        score_type=np.result_type(*{model.score_type for model in models}).name,
    )


def _total(parts: list[Any], merge: Callable[[list[Any]], Any]) -> Any:
    """None unless every model has its part."""
    return None if any(part is None for part in parts) else merge(parts)


def _merge_confusions(tables: Sequence[Array], classes: int, parts: list[Confusion]) -> Confusion:
    cells = [
        (table[part.truth], table[part.predicted], part.weight_sum, part.squared_weight_sums)
        for table, part in zip(tables, parts, strict=True)
    ]
    truth, predicted, weight_sum, squared_weight_sums = map(np.concatenate, zip(*cells, strict=True))
    return Confusion.of_cells(
        truth,
        predicted,
        classes,
        weight_sum,
        None if parts[0].squared_weight_sum is None else squared_weight_sums,
    )
