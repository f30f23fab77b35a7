"""What a neural network's evaluation writes: padding, a one-hot truth, and a list of outputs in each row."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from steelyard.rows.column import Array
from steelyard.rows.logits import USUAL_PADDING
from steelyard.rows.names import untyped
from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.columns import Profile

# Two columns of 0 and 1 that sum to 1 are as likely a label and its opposite.
_FEWEST_ONE_HOT = 3
_PREFIXED = re.compile(r"(.+?[\W_])(.+)")


def _named(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.search(names.words_of(name)) for pattern in patterns)


def _is_truth(name: str) -> bool:
    return _named(name, names.TRUTH, names.LIKELY_TRUTH) and not _named(
        name, names.PREDICTION, names.PROBABILITY
    )


def may_matter(name: str) -> bool:
    """Whether a column of lists is named as a truth or an output, and so is worth reading."""
    return _is_truth(name) or _named(name, names.PREDICTION, names.PROBABILITY, names.SCORE, names.ALGORITHM)


def without_padding(columns: list[Profile]) -> tuple[list[Profile], str | None]:
    """The columns without the rows of padding, and the name of the truth that marks them, if one does."""
    for column in columns:
        is_whole = column.is_numeric and not column.has_fractions and column.distinct > 2
        if (
            is_whole
            and _is_truth(column.name)
            and column.labels[0] == USUAL_PADDING
            and column.labels[1] in (0, 1)
        ):
            kept = column.column.ne_missing(USUAL_PADDING)
            parts = (each.column.filter(kept) for each in columns)
            return [Profile(part) for part in parts if part.null_count() < len(part)], column.name
    return columns, None


def with_one_hot_truth(
    columns: list[Profile], lists: Mapping[str, Array]
) -> tuple[list[Profile], Profile | None]:
    """The columns with one of labels in place of a one-hot truth. It is named as `--truth` takes them."""
    groups: dict[str, dict[str, Profile]] = defaultdict(dict)
    for column in columns:
        parts = _PREFIXED.fullmatch(column.name)
        if parts and _is_truth(parts[1]) and column.is_in_unit_range and not column.has_fractions:
            groups[parts[1]][parts[2]] = column
    found: list[tuple[str, Array, list[str], list[Profile]]] = [
        (name, matrix, list(map(str, range(matrix.shape[1]))), [])
        for name, matrix in lists.items()
        if _is_truth(name)
    ]
    for group in groups.values():
        members = list(group.values())
        matrix = np.column_stack([member.column.to_numpy() for member in members])
        found.append((",".join(member.name for member in members), matrix, list(group), members))
    found = [each for each in found if _is_one_hot(each[1])]
    if len(found) != 1:
        return columns, None
    name, matrix, stems, members = found[0]
    labels = list(map(untyped, stems)) if all(stem.isdecimal() for stem in stems) else stems
    truth = Profile(pl.Series(name, labels).gather(matrix.argmax(axis=1)), words="truth")
    return [truth, *(column for column in columns if column not in members)], truth


def _is_one_hot(matrix: Array) -> bool:
    is_binary = matrix.shape[1] >= _FEWEST_ONE_HOT and ((matrix == 0) | (matrix == 1)).all()
    return bool(is_binary and (matrix.sum(axis=1) == 1).all())


def list_flags(columns: list[Profile], lists: Mapping[str, Array], given: str | None) -> list[str]:
    """The flags for columns that hold a list of logits or of probabilities, if the truth is plain to see."""
    truths = [c for c in columns if (c.name == given if given else _is_truth(c.name)) and not c.has_fractions]
    if len(truths) != 1:
        return []
    (truth,), by_flag = truths, defaultdict(list)
    for name, matrix in lists.items():
        width = matrix.shape[1]
        if _is_truth(name) or not (truth.distinct == width or set(truth.labels) <= set(range(width))):
            continue
        if not ((matrix < 0) | (matrix > 1)).any():
            if not (abs(matrix.sum(axis=1) - 1) > 0.03).any():
                by_flag["--proba"].append(name)
        elif _named(name, names.LOGIT):
            by_flag["--logits"].append(name)
    if not by_flag:
        return []
    flag = min(by_flag)  # Logits come first: probabilities beside them are made from them.
    models = by_flag[flag]
    words = [f"{name}={name}" for name in models] if len(models) > 1 else models
    return ["--truth", truth.name, *(each for word in words for each in (flag, word))]
