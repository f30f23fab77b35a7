"""Finding columns that are named after classes, such as `prob_cat` and `prob_dog`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from steelyard.rows.column import Label
from steelyard.sources.suggest.columns import LOGIT, Profile

Words = tuple[str, ...]
# The words before and after the class in a column's name.
Pattern = tuple[Words, Words]

_WORD = re.compile(r"(?<![^\W_])-\d+|\d+|[\u2e80-\U0010ffff]|[^\W\d_\u2e80-\U0010ffff]+|[+<>=]")
_MOST_WORDS = 30


def _words(text: object) -> Words:
    return tuple(_WORD.findall(re.sub(r"(?<=\d)\.0\b", "", str(text).casefold())))[:_MOST_WORDS]


def by_pattern(labels: Sequence[Label], columns: Sequence[Profile]) -> dict[Pattern, dict[Label, Profile]]:
    """Group the columns whose names hold a label by the rest of the name."""
    spelled = {_words(label): label for label in labels}
    groups: dict[Pattern, dict[Label, Profile]] = defaultdict(dict)
    for column in columns:
        words = _words(column.name)
        for start, end in combinations(range(len(words) + 1), 2):
            if words[start:end] in spelled:
                groups[words[:start], words[end:]][spelled[words[start:end]]] = column
    return groups


def probability_table(
    pattern: Pattern, of_classes: list[Profile], columns: Sequence[Profile]
) -> list[Profile] | None:
    """The classes' columns if they sum to 1 or are logits, with those of classes that no row has."""
    before, after = pattern
    as_logits = are_logits(of_classes)
    extras = [
        column
        for column in columns
        if column not in of_classes and (before or after or column.has_fractions)
        if as_logits or column.is_in_unit_range
        if (words := _words(column.name))[: len(before)] == before
        if words[len(words) - len(after) :] == after
    ]
    if as_logits:
        return of_classes + extras
    return next((table for table in (of_classes + extras, of_classes) if _is_distribution(table)), None)


def are_logits(columns: Sequence[Profile]) -> bool:
    """Whether all are named as logits, and their values are not those of probabilities."""
    return all(c.is_named(LOGIT) for c in columns) and not all(c.is_in_unit_range for c in columns)


def _is_distribution(table: list[Profile]) -> bool:
    # Columns of nothing but 0 and 1 are labels, one column a class, and may be the truth itself.
    if not all(column.is_in_unit_range for column in table) or not any(c.has_fractions for c in table):
        return False
    sums = np.sum([column.numbers for column in table], axis=0)
    return not (abs(sums - 1) > min(0.005 * len(table), 0.03) + 1e-9).any()
