"""The job of `steelyard baseline`: from a raw table to a report on five ordinary models."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from steelyard.api.estimators import Trial
from steelyard.api.options import report_options, seed_of
from steelyard.api.report import Report, worded
from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.crossing import map_columns, single_columns
from steelyard.rows.names import find_column
from steelyard.rows.rows import Reading
from steelyard.sources.estimators.folds import hold_out, make_folds
from steelyard.sources.estimators.leaks import leaky_columns, repeated_rows
from steelyard.sources.estimators.starters import DUMMY, as_features, is_mostly_numbers, starter_models
from steelyard.sources.estimators.target import Target
from steelyard.sources.files import FileOptions, Paths, read_frame, read_table
from steelyard.sources.named_columns import with_crossing
from steelyard.sources.tables import DataSource, input_files
from steelyard.sources.wanted import Wanted

DEFAULT_TEST_SIZE = 0.25


def baseline_report(
    paths: Paths,
    files: FileOptions,
    announce: Callable[[str], None],
    *,
    truth: str,
    drop: list[str] | None = None,
    test_size: float | None = None,
    cv: int | None = None,
    by: list[str] | None = None,
    categorical: list[str] | None = None,
    cluster: str | None = None,
    **options: Any,
) -> Report:
    """Every column is a feature but the truth, the cluster and those to `drop`."""
    if cv is not None and test_size is not None:
        raise InputError("`test_size=` holds one part out, and `cv=` each in turn. Give one of them.")
    reading = Reading.among(options)
    # Checked now, so that a slip is not met only after all the fitting.
    lang = report_options(**{key: value for key, value in options.items() if key not in vars(reading)}).lang
    slicings = {name: with_crossing(name, DataSource(paths, files), [truth]) for name in by or []}
    groups = [*single_columns(slicings).values(), *([cluster] if cluster else [])]
    columns = read_table(paths, Wanted((truth,), groups=tuple(groups), task=reading.task), files)
    features = _features(paths, files, [truth, *([cluster] if cluster else []), *(drop or [])])
    seed = seed_of(options.get("rng", 0))

    regression = Target.of(columns[truth], {}, reading, refit=True).classes is None
    models = starter_models(features, regression, seed % 2**32)
    slicings = {
        title: map_columns(title, each, lambda _, name: columns[name]) for title, each in slicings.items()
    }
    options |= {"by": slicings, "categorical": categorical, "cluster": cluster and columns[cluster]}
    trial = Trial(models, features, columns[truth], options, refit=True)
    if cv is None:
        share = DEFAULT_TEST_SIZE if test_size is None else test_size
        folds = [hold_out(share, trial.target, trial.clusters(), seed)]
    else:
        folds = make_folds(cv, features, trial.target, trial.clusters(), seed)
    steps = {
        name: Message("Fitting {name} ({place} of {count})", name=name, place=place, count=len(models))
        for place, name in enumerate(models, 1)
    }
    try:
        result = trial.cross_validate(folds, lambda name: announce(steps[name])).result
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            "The models cannot be fitted on this table. scikit-learn says: {error}", error=error
        ) from None

    leaks = [*leaky_columns(features, trial.target, seed), *repeated_rows(features, trial.target, folds)]
    # That the dummy is useless is no finding, but why some of its numbers are missing still needs saying.
    findings = [
        found for found in result.findings if found.model != DUMMY or found.code == "undefined-metric"
    ]
    return Report(worded(replace(result, truth=truth, findings=leaks + findings), lang), input_files(paths))


def _features(paths: Paths, files: FileOptions, left_out: list[str]) -> pl.DataFrame:
    frame = read_frame(paths, files)
    kept = frame.drop({find_column(name, frame.columns) for name in left_out})
    if not kept.width:
        raise InputError("The table has no column to learn from. For predictions, use `steelyard report`.")
    if spoilt := tuple(column.name for column in kept if is_mostly_numbers(column)):
        try:  # Reading them as numbers names the first cell that is none.
            read_table(paths, Wanted((), spoilt), files)
        except InputError as error:
            raise InputError("{error} Or leave the column out with `drop=`.", error=error) from None
    return as_features(kept)
