"""Validation of a summary that was read from a file. Kernels check no bounds, so this comes before them."""

import numpy as np

from steelyard.batches.joint_rows import as_usable
from steelyard.batches.partial import GroupId, PartialSummary, RankingId, coding_in
from steelyard.batches.rankings import as_ranks
from steelyard.batches.setup import Setup
from steelyard.rows.column import Floats
from steelyard.rows.dates import FORMS, Form
from steelyard.rows.fairness import groups_key
from steelyard.rows.periods import TIME
from steelyard.rows.quantiles import quantile_key
from steelyard.rows.rows import Batch
from steelyard.summaries.binning import Binned
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.time_summary import TimeSummary


def validate(whole: PartialSummary, setup: Setup) -> None:
    """Raise ValueError unless the parts of the summary agree with each other."""
    observed = whole.observed
    _require(bool(setup.models) and all(table.headers for table in observed.tables.values()))
    _require(observed.preds.keys() == set(setup.pred) and observed.tables.keys() == set(setup.proba))
    if "classes" in whole.kinds and not setup.proba:
        assumed = set(whole.coding) - set(observed.labels)
        _require(set(observed.labels) <= set(whole.coding) and len(assumed) <= 1)
    _require(all(groups_key(title) in setup.by for title in setup.fairness))
    for kind in whole.kinds:
        rows = whole.groups[GroupId(kind)].rows
        _require(all(sum(whole.slice_sizes(kind, by).values()) == rows for by in setup.groupings))
    parts_of: dict[str | None, int] = {by: len(set(names)) for by, names in setup.crossed.items()}
    for group, summary in whole.groups.items():
        _require(summary.models.keys() == set(setup.models))
        _require(group == GroupId(group.kind) or (group.by in setup.groupings and group.value is not None))
        parts = len(group.value) if isinstance(group.value, tuple) else None
        _require(parts == parts_of.get(group.by))
        for name, model in summary.models.items():
            _check_model(whole, setup, group, name, model)


def validate_joint_rows(whole: PartialSummary, setup: Setup) -> None:
    """Raise ValueError unless the joint rows have the setup's columns, and only the summary's labels."""
    _require(bool(whole.joint_rows) if whole.joint_rows is not None else not (setup.clustered or setup.costs))
    wanted = {("truth", ""), *((option, "") for option in setup.costs)}
    wanted |= {
        (option, "") for option, given in (("weight", setup.weighted), ("cluster", setup.clustered)) if given
    }
    wanted |= {(option, name) for option in ("pred", "score", "proba") for name in getattr(setup, option)}
    wanted |= {("quantiles", quantile_key(level, name)) for level in setup.levels for name in setup.pred}
    wanted |= {("by", title) for title in setup.groupings}
    for joint in whole.joint_rows or ():
        _require({(option, key) for option, key, _ in joint.items()} - {("frequency", "")} == wanted)
        for option, key, column in joint.items():
            values, labels = column.values, column.categories
            width = (len(whole.observed.tables[key].headers),) if option == "proba" else ()
            _require(values.shape == (len(joint.truth), *width) and not np.isnan(values).any())
            _require(
                labels is None
                or (values.dtype.kind in "iu" and 0 <= values.min() <= values.max() < len(labels))
            )
            _require(option not in joint.extras or _are_amounts(values))
            _require(option != "cluster" or values.dtype == np.int64)
            _require(option != "by" or labels is not None)
            if option == "by" and key != TIME:
                known = {group.value for group in whole.groups if group.by == key}
                _require(set(labels or ()) <= known)
        if "classes" in whole.kinds:
            _require(set(Batch.of(as_usable(joint), setup.reading).observed.labels) <= set(whole.coding))


def validate_times(times: TimeSummary, whole: PartialSummary | None, setup: Setup) -> None:
    """Raise ValueError unless the counts by date agree with the outputs and the groups."""
    keys, counts = set(times.keys.tolist()), times.labelled + times.unlabelled
    _require(len(keys) == len(counts) and bool(np.isin(times.keys % FORMS, list(Form)).all()))
    _require(not keys or _are_amounts(times.labelled, times.unlabelled))
    _require(times.labelled.sum() == (whole.observed.rows if whole else 0))
    _require(not whole or {group.value for group in whole.groups if group.by == TIME} <= keys)
    for joint in (whole and whole.joint_rows) or ():
        _require(set(joint.by[TIME].categories or ()) <= keys)
    for (key, model, _), ranks in times.outputs.items():
        _require(key in keys and model in setup.models)
        _require((ranks.squared_weight_sum is not None) == setup.weighted)
        _check_ranks(ranks, 2)


def _check_model(whole: PartialSummary, setup: Setup, group: GroupId, name: str, model: ModelSummary) -> None:
    _require((group.kind == "rows") == setup.reading.names_matrices == (model.kept is not None))
    if model.kept is not None:
        outputs = {
            option for option, names in (("pred", setup.pred), ("score", setup.score)) if name in names
        }
        _require(model.kept.matrices.keys() == {"truth", *outputs} and not whole.rankings)
        _require(model.kept.weights.count(len(model.kept)) == whole.groups[group].rows)
        _check_rows(model.kept, setup)
        return
    classes = len(coding_in(group.kind, whole.coding))
    keys = [RankingId(group, name, column) for column in range(classes + 1)]
    rankings = [as_ranks(whole.rankings[key]) for key in keys if key in whole.rankings]
    if not setup.reading.has_truth:
        _require(not rankings and bool(model.means) and bool(model.histograms) == (group.by is None))
    elif group.kind == "quantities" or not setup.proba:
        _require(len(rankings) == (group.kind == "quantities" or (bool(setup.score) and classes <= 2)))
    else:
        _require(len(rankings) == classes or (len(rankings), classes) == (1, 2))
    for ranks in rankings:
        _check_ranks(ranks, classes)
        _require((ranks.squared_weight_sum is not None) == setup.weighted)
        _require(isinstance(ranks, Binned) == (setup.bins is not None))
    if model.confidence is not None:
        _require(_are_amounts(model.confidence) and bool(model.confidence[0].any()))
    _require(model.tempering is None or bool(np.isfinite(model.tempering).all()))
    cells = model.confusion
    _require((cells is not None) == (group.kind == "classes" and bool(setup.pred or len(rankings) > 1)))
    if cells is not None:
        codes = np.concatenate([cells.truth, cells.predicted])
        _require(
            0 <= codes.min() <= codes.max() < classes
            and _are_amounts(cells.weight_sum, cells.squared_weight_sums)
        )


def _check_rows(kept: KeptRows, setup: Setup) -> None:
    for option, matrix in kept.matrices.items():
        _require(matrix.shape[1] == len(set(map(str, kept.headers))))
        _require(bool((np.isfinite(matrix) if option == "score" else np.isin(matrix, (0, 1))).all()))
    amounts = [part for part in (kept.weights.weight, kept.weights.frequency) if part is not None]
    _require(all(len(part) == len(kept) and part.all() for part in amounts) and _are_amounts(*amounts))
    _require((kept.weights.weight is not None) == setup.weighted)


def _check_ranks(ranks: Ranks, classes: int) -> None:
    starts, length = ranks.starts, len(ranks.scores)
    _require(len(starts) == classes + 1 and starts[0] == 0 < length == starts[-1])
    _require(bool((np.diff(starts) >= 0).all() and np.isfinite(ranks.scores).all()))
    falls = np.flatnonzero(ranks.scores[1:] < ranks.scores[:-1]) + 1
    _require(bool((starts[starts.searchsorted(falls)] == falls).all()))  # Only where a class begins.
    amounts = [part for part in (ranks.weight_sum, ranks.squared_weight_sum) if part is not None]
    _require(all(len(part) == length for part in amounts) and _are_amounts(*amounts))
    _require(ranks.squared_weight_sum is None or ranks.weight_sum is not None)


def _are_amounts(*amounts: Floats) -> bool:
    return all(0 <= part.min() <= part.max() < np.inf for part in amounts)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("the summary does not hold together")
