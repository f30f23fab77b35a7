"""Reading a new table of probabilities or logits as the report read the model's own."""

from steelyard.errors import InputError, listing
from steelyard.results.result import ModelOutput
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.logits import as_logits
from steelyard.rows.numbers import as_numbers
from steelyard.rows.observed import TableHeader
from steelyard.rows.probabilities import as_probabilities, column_labels
from steelyard.tasks.applying import check_unit_range


def table_in_order(table: Column, labels: list[Label], output: ModelOutput | None) -> Array:
    """The table's checked values, with a column for each of `labels` in turn."""
    if table.values.shape[1:] != (len(labels),):
        raise InputError(
            "The report has {count} classes ({labels}), so each row needs as many numbers, but the shape of "
            "{table} is {shape}.",
            count=len(labels),
            labels=listing(labels),
            table=table.name,
            shape=table.values.shape,
        )
    header, own = TableHeader.of(table), output.labels if output and output.labels else labels
    if output and sorted(header.headers) == sorted(output.columns):
        own = [own[output.columns.index(name)] for name in header.headers]
    else:
        own = column_labels(header, own, listed=True)
    if not len(table):
        return table.values.astype(float)
    if output and output.kind == "logits":
        values = as_logits(table)
    else:
        check_unit_range(table, as_numbers(table))
        values = as_probabilities(table)
    place = {label: at for at, label in enumerate(own)}
    return values if own == labels else values[:, [place[label] for label in labels]]
