"""Several labels a row: 0/1 columns that each have an output named after them, or a column of label lists."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Array, Column
from steelyard.sources.files import FileOptions, Paths, formats, read_table
from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.columns import Profile
from steelyard.sources.wanted import Wanted
from steelyard.tasks.multilabel import NAME
from steelyard.tasks.multilabel.reading import read_matrix

_TAGS = re.compile(r"\b(tags|genres|topics|categories)\b")
_TASK = ["--task", NAME]


def multilabel_flags(
    columns: list[Profile], lists: Mapping[str, Column], vectors: Mapping[str, Array], given: str | None
) -> list[str]:
    """The flags, or none. `lists` has the `label_lists`, and `vectors` the columns of numeric vectors."""
    flags = _of_lists(lists, columns, vectors) or _of_columns(columns)
    return [*flags, *_TASK] if flags and given in (None, flags[1]) else []


def _is_indicator(column: Profile) -> bool:
    is_number = column.column.dtype == pl.Boolean or (column.is_in_unit_range and not column.has_fractions)
    return is_number and column.distinct <= 2


def _of_columns(columns: list[Profile]) -> list[str]:
    truths = {column.name: column for column in columns if _is_indicator(column) and not column.is_output}
    stems = {
        name: names.LIKELY_TRUTH.sub("", " ".join(own.subject)).removeprefix("y ")
        for name, own in truths.items()
    }
    covered, flags = _outputs(stems, [column for column in columns if column.name not in truths])
    if not flags:
        return []
    counts = np.nansum([truths[name].numbers for name in covered], axis=0)
    return [] if (counts == 1).all() else ["--truth", ",".join(covered), *flags]  # The first is one-hot.


def _outputs(stems: Mapping[str, str], columns: Sequence[Profile]) -> tuple[list[str], list[str]]:
    """The most labels whose `stems` some columns are named after in one pattern, and those columns' flags."""
    by_pattern: dict[str, dict[str, Profile]] = defaultdict(dict)
    outputs = [column for column in columns if column.is_output or column.kind == "probability"]
    for label, stem in stems.items():
        for column in outputs if stem.strip() else ():
            before, found, after = f" {column.words} ".partition(f" {stem.strip()} ")
            if found and (column.is_numeric or _is_indicator(column)):
                by_pattern[f"{before} {after}".strip() + " " * bool(before)][label] = column
    covered: list[str] = max([[], *map(list, by_pattern.values())], key=len)
    by_flag: dict[str, dict[str, str]] = defaultdict(dict)
    for pattern, model in by_pattern.items():
        if len(covered) > 1 and list(model) == covered:
            is_logit = all(column.is_named(names.LOGIT) for column in model.values())
            flag = (
                "--pred" if all(map(_is_indicator, model.values())) else "--logits" if is_logit else "--score"
            )
            by_flag[flag]["_".join(pattern.split())] = ",".join(column.name for column in model.values())
    return covered, _model_flags(by_flag)


def _model_flags(by_flag: Mapping[str, Mapping[str, str]]) -> list[str]:
    """The flags of the kind of output that tells most. The others are likely made from it."""
    flag = next((flag for flag in ("--logits", "--score", "--pred") if flag in by_flag), None)
    models = {} if flag is None else by_flag[flag]
    words = [f"{name}={listed}" if len(models) > 1 else listed for name, listed in models.items()]
    return [each for word in words for each in (str(flag), word)]


def _is_truth(name: str) -> bool:
    words = names.words_of(name)
    return not _is_prediction(name) and any(
        each.search(words) for each in (names.TRUTH, names.LIKELY_TRUTH, _TAGS)
    )


def _is_prediction(name: str) -> bool:
    return any(
        each.search(names.words_of(name)) for each in (names.PREDICTION, names.PROBABILITY, names.ALGORITHM)
    )


def label_lists(paths: Paths, options: FileOptions, columns: list[Profile]) -> dict[str, Column]:
    """Each column that is named as a truth or a prediction and holds a set of labels a row, as a matrix."""
    source = formats.open_sources(paths, options)[0]
    texts = [
        each
        for each in columns
        if each.column.dtype == pl.String and each.present.str.contains(r"[|;,\[]").any()
    ]
    found = {}
    for name in [*(each.name for each in texts), *sorted(set(source.names) - set(source.flat_names()))]:
        if _is_truth(name) or _is_prediction(name):
            with suppress(InputError):
                cells = read_table(paths, Wanted((), lists=(name,)), options)[name]
                if _holds_sets(cells, matrix := read_matrix("truth", cells, name)):
                    found[name] = matrix
    return found


def _holds_sets(cells: Column, matrix: Column) -> bool:
    """Tell sets of labels from sequences, whose labels repeat, and from class names with a comma."""
    texts = [str(text) for text in cells.categories or ()]
    if not matrix.nominal:
        return True
    if not all(text.startswith("[") for text in texts):
        return len(matrix.headers or ()) < len(texts)
    lengths = np.array([text.count(",") + (text != "[]") for text in texts])[cells.values]
    same = lengths == matrix.values.sum(axis=1)
    return bool((same if matrix.absent is None else same | matrix.absent).all())


def _of_lists(lists: Mapping[str, Column], columns: list[Profile], vectors: Mapping[str, Array]) -> list[str]:
    truths = [name for name in lists if _is_truth(name) and lists[name].values.sum(axis=1).max() > 1]
    if len(truths) != 1:
        return []
    truth = lists[truths[0]]
    labels = list(map(str, truth.headers or ()))
    covered, flags = _outputs({label: names.words_of(label) for label in labels}, columns)
    if flags and covered == labels:
        return ["--truth", truths[0], *flags]
    by_flag: dict[str, dict[str, str]] = defaultdict(dict)
    for name, vector in vectors.items():
        # Beside words, nothing tells which label each place of a vector stands for.
        fits = (
            set(labels) <= set(map(str, range(vector.shape[1])))
            if truth.nominal
            else vector.shape == truth.values.shape
        )
        if fits and name not in lists and not _is_truth(name):
            by_flag["--logits" if names.LOGIT.search(names.words_of(name)) else "--score"][name] = name
    for name in filter(_is_prediction, lists):
        by_flag["--pred"][name] = name
    return ["--truth", truths[0], *_model_flags(by_flag)] if by_flag else []
