"""Whether a tally from a file holds together. Kernels check no bounds, so this comes before them."""

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.batches.rankings import as_ranks
from steelyard.summaries.batches.tally import Key, Place, Tally, coding_of
from steelyard.summaries.binning import Binned
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranks


def check_sound(tally: Tally) -> None:
    """Raises ValueError."""
    setup = tally.setup
    _require(bool(setup.models))
    if tally.truth is None:
        _require(not tally.groups)
        return
    seen = [tally.truth, *tally.preds.values()]
    _require(all(column.values for column in seen) and all(tally.headers.values()))
    _require(tally.preds.keys() == set(setup.pred) and tally.headers.keys() == set(setup.proba))
    if "classes" in tally.views and not setup.proba:
        _require({label for column in seen for label in column.values} == set(tally.labels) - {None})
    for view in tally.views:
        for by in setup.by:
            rows = sum(group.rows for place, group in tally.groups.items() if place[:2] == (view, by))
            _require(rows == tally.groups[Place(view)].rows)
    for place, group in tally.groups.items():
        _require(Place(place.view) in tally.groups and group.models.keys() == set(setup.models))
        _require(place == Place(place.view) or (place.by in setup.by and place.value is not None))
        for name, model in group.models.items():
            _check_model(tally, place, name, model)


def _check_model(tally: Tally, place: Place, name: str, model: ModelSummary) -> None:
    setup, classes = tally.setup, len(coding_of(place.view, tally.labels))
    keys = [Key(place, name, column) for column in range(classes + 1)]
    rankings = [as_ranks(tally.ranks[key]) for key in keys if key in tally.ranks]
    if place.view == "quantities" or not setup.proba:
        _require(len(rankings) == (place.view == "quantities" or bool(setup.score)))
    else:
        _require(len(rankings) == classes or (len(rankings), classes) == (1, 2))
    for ranks in rankings:
        _check_ranks(ranks, classes)
        _require((ranks.squared_weight_sum is not None) == setup.weight)
        _require(isinstance(ranks, Binned) == (setup.bins is not None))
    cells = model.confusion
    _require((cells is not None) == (place.view == "classes" and bool(setup.pred or len(rankings) > 1)))
    if cells is not None:
        codes = np.concatenate([cells.truth, cells.predicted])
        _require(
            0 <= codes.min() <= codes.max() < classes
            and _are_amounts(cells.weight_sum, cells.squared_weight_sums)
        )


def _check_ranks(ranks: Ranks, classes: int) -> None:
    starts, length = ranks.starts, len(ranks.scores)
    _require(len(starts) == classes + 1 and starts[0] == 0 < length == starts[-1])
    _require(bool((np.diff(starts) >= 0).all() and np.isfinite(ranks.scores).all()))
    _require(all((run.scores[1:] >= run.scores[:-1]).all() for run in ranks.runs()))
    amounts = [part for part in (ranks.weight_sum, ranks.squared_weight_sum) if part is not None]
    _require(all(len(part) == length for part in amounts) and _are_amounts(*amounts))
    _require(ranks.squared_weight_sum is None or ranks.weight_sum is not None)


def _are_amounts(*amounts: Floats) -> bool:
    return all(0 <= part.min() <= part.max() < np.inf for part in amounts)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("the summary does not hold together")
