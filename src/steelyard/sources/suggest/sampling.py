"""Columns that say how the rows were sampled: repeats, weights, and rows that must not be pooled."""

import re

import polars as pl

from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.candidates import Candidate
from steelyard.sources.suggest.columns import Profile
from steelyard.sources.suggest.items import model_columns
from steelyard.sources.suggest.measures import ENOUGH_ROWS

_RESAMPLE = re.compile(r"(?i)fold|boot|resample|repeat|split")


def stacks_models(columns: list[Profile]) -> bool:
    """Whether several models' rows follow one another, so that one report would mix them."""
    return any(column.present.unique_counts().n_unique() == 1 for column in model_columns(columns))


def sampling_flags(candidate: Candidate, columns: list[Profile]) -> list[str]:
    """The flags for columns that change what a row counts for."""
    used = [candidate.truth, *candidate.preds, *candidate.scores]
    others = [column for column in columns if column not in used and not column.column.has_nulls()]
    flags: dict[str, Profile | None] = {"--cluster": _cluster(candidate.truth, others)}
    for column in others:
        if column.words in ("sample weight", "sample weights", "case weights") and column.is_numeric:
            flags["--weight"] = column
        elif column.words in ("n", "count", "freq", "frequency") and _counts_rows(column, columns):
            flags["--frequency"] = column
        elif column.distinct in (2, 3) and any(str(v).lower().startswith("train") for v in column.labels):
            flags["--by"] = column
    return [word for flag, column in flags.items() if column for word in (flag, column.name)]


def _counts_rows(count: Profile, columns: list[Profile]) -> bool:
    """Whether the file is a confusion matrix, with one line for each combination of labels."""
    rest = [column for column in columns if column is not count]
    return (
        count.is_numeric
        and not count.has_fractions
        and all(column.kind == "labels" for column in rest)
        and pl.DataFrame([column.column for column in rest]).is_unique().all()
    )


def _cluster(truth: Profile, columns: list[Profile]) -> Profile | None:
    """An id that repeats: that of a row predicted several times, or else of a subject with several rows."""
    ids = [
        column
        for column in columns
        if column.is_named(names.ID)
        and not column.is_named(names.ATTRIBUTE, names.LIKELY_TRUTH, names.TRUTH, names.PREDICTION)
        and not column.has_fractions
        and not _RESAMPLE.match(str(column.present[0]))
        and column.distinct < len(column.present)
    ]
    for column in ids:
        has_one_truth = pl.DataFrame([column.column, truth.column]).n_unique() == column.distinct
        if has_one_truth and (column.distinct > truth.distinct or truth.has_fractions):
            return column
    return min((c for c in ids if c.distinct >= ENOUGH_ROWS), key=lambda c: c.distinct, default=None)
