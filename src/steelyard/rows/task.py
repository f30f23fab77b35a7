"""Whether the truth and the predictions are classes or quantities, and whether they are coded alike."""

from collections.abc import Sequence

from steelyard.errors import InputError, listing, together
from steelyard.rows.observed import LabelSet
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY

_MOST_IMPLIED_CLASSES = 20
# In fewer rows, two columns may show different pairs of three classes by chance.
_ROWS_TO_SHOW_A_CODING = 10


def holds_quantities(truth: LabelSet, predictions: Sequence[LabelSet]) -> bool:
    """Decide from the values of the truth and the `pred` columns, where no option names the task."""
    columns = [truth, *predictions]
    if not all(column.is_numeric for column in columns):
        return False
    if truth.has_fraction:
        return True
    fractional = [column for column in predictions if column.has_fraction]
    if not fractional:
        seen = [set(column.labels) for column in columns]
        count = len(set().union(*seen))
        # Predictions that never hit a value of the truth are hardly classes.
        unrelated = any(min(len(seen[0]), len(other)) > 2 and seen[0].isdisjoint(other) for other in seen[1:])
        if count > _MOST_IMPLIED_CLASSES or unrelated:
            names = together([column.name for column in columns[:2]])
            raise InputError(
                "The {count:,} different whole numbers of {names} could be classes or quantities. Say which "
                'with `task="multiclass"` or `task="regression"`.',
                count=count,
                names=names,
            )
        return False
    if set(truth.labels) <= {0, 1}:
        check_not_scores([column for column in fractional if _within_unit(column)])
    return True


def _within_unit(column: LabelSet) -> bool:
    return float(column.labels[0]) >= LOWEST_PROBABILITY and float(column.labels[-1]) <= HIGHEST_PROBABILITY


def check_not_scores(predictions: Sequence[LabelSet]) -> None:
    for column in predictions:
        if column.has_fraction and not column.has_text:
            raise InputError(
                "{column} holds fractions, but the truth holds classes. Pass probabilities or scores as "
                '`score=`, not `pred=`. If these are quantities, pass `task="regression"`.',
                column=column.name,
            )


def check_one_coding(truth: LabelSet, predicted: LabelSet, rows: int) -> None:
    """Refuse predictions that code the classes in another way, as -1/1 for 0/1, or from 1 and not from 0."""
    ours, theirs = set(truth.labels), set(predicted.labels)
    if len(ours | theirs) < 3 or ours <= theirs or theirs <= ours:
        return
    signs = ours | theirs == {-1, 0, 1} and not any({-1, 0} <= labels for labels in (ours, theirs))
    shifted = [set(range(start, start + len(ours))) for start in (0, 1)] in ([ours, theirs], [theirs, ours])
    other_pair = len(ours) == len(theirs) == 2 and rows >= _ROWS_TO_SHOW_A_CODING
    if signs or shifted or other_pair:
        raise InputError(
            "{truth} codes the classes as {labels}, but {predicted} codes them as {predicted_labels}. "
            "Recode one to match the other. If these are {count:,} different classes, pass "
            '`task="multiclass"`.',
            truth=truth.name,
            labels=listing(truth.labels, 5),
            predicted=predicted.name,
            predicted_labels=listing(predicted.labels, 5),
            count=len(ours | theirs),
        )
