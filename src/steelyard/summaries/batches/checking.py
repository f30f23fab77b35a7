"""Whether a batch can be tallied, told at once, and for the usual batch without encoding its labels."""

from steelyard.limits import MAX_CLASSES, MAX_MAGNITUDE, MAX_SLICES
from steelyard.rows.classes import listed_labels, tidy
from steelyard.rows.codes import factorize
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_numbers, within
from steelyard.rows.probabilities import as_probabilities
from steelyard.rows.rows import Reading
from steelyard.rows.task import is_fractional
from steelyard.rows.weights import read_weights
from steelyard.summaries.batches.batch import is_nominal, read_batch
from steelyard.summaries.batches.census import in_order
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import Coding


def check_batch(columns: Inputs, setup: Setup) -> Coding:
    """Refuse now what tallying would refuse later. Returns the classes of the columns of `proba`."""
    width = _numbered_classes(columns, setup) if columns.proba else 0
    plain = bool(width) if columns.proba else _has_plain_outcomes(columns, setup)
    if not plain or (columns.by and len(columns.truth) > MAX_SLICES):
        labels = read_batch(columns, setup).head.labels
        return labels if columns.proba else ()
    for column in (*columns.score.values(), *(by for by in columns.by.values() if not is_nominal(by))):
        as_numbers(column)
    for table in columns.proba.values():
        as_probabilities(table)
    if columns.extras:
        read_weights(columns.extras.get("weight"), columns.extras.get("frequency"))
    return range(width)


def _numbered_classes(columns: Inputs, setup: Setup) -> int:
    """How many, where every label is plainly the number of a column of `proba`. Else 0."""
    width, *others = {0 if table.headers else table.values.shape[-1] for table in columns.proba.values()}
    if others or width > MAX_CLASSES or setup.reading not in (Reading(), Reading("multiclass")):
        return 0
    outcomes = [columns.truth, *columns.pred.values()]
    whole = all(column.categories is None and column.values.dtype.kind in "iu" for column in outcomes)
    return width if whole and all(within(column.values, 0, width - 1) for column in outcomes) else 0


def _has_plain_outcomes(columns: Inputs, setup: Setup) -> bool:
    """Whether the truth and `pred` are surely fine, which is quicker told than they are read."""
    outcomes = [columns.truth, *columns.pred.values()]
    numbers = all(
        column.categories is None and within(column.values, -MAX_MAGNITUDE, MAX_MAGNITUDE)
        for column in outcomes
    )
    if setup.task == "regression" or (numbers and setup.leaves_task_open):
        return numbers and not setup.implies_classes
    if numbers and any(map(is_fractional, outcomes)):
        return False
    most, listed = 2 if setup.score else MAX_CLASSES, setup.reading.labels
    if numbers and listed is None and all(within(column.values, 0, most - 1) for column in outcomes):
        return True
    labels = set().union(*(factorize(column)[1].values() for column in outcomes))
    if len(labels) > most or not (numbers or set(map(type, labels)) == {str}):
        return False
    if listed is not None:
        listed_labels(listed, in_order(map(tidy, labels)))
    return True
