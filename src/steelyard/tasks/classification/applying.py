"""Reading a new table of probabilities or logits as the report read the model's own."""

from steelyard.errors import InputError, listing
from steelyard.results.result import ModelOutput
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.logits import as_logits
from steelyard.rows.observed import TableHeader
from steelyard.rows.probabilities import as_probabilities, column_labels


def table_in_order(table: Column, labels: list[Label], output: ModelOutput | None) -> Array:
    """The table's checked values, with a column for each of `labels` in turn."""
    width = 1 if table.values.ndim == 1 else table.values.shape[1]
    if table.values.ndim != 2 or width != len(labels):
        raise InputError(
            "The report has {count} classes ({labels}), so {table} needs as many columns. It has {width}.",
            count=len(labels),
            labels=listing(labels),
            table=table.name,
            width=width,
        )
    header, own = TableHeader.of(table), output.labels if output and output.labels else labels
    if output and sorted(header.headers) == sorted(output.columns):
        own = [own[output.columns.index(name)] for name in header.headers]
    else:
        own = column_labels(header, own, listed=True)
    if not len(table):
        return table.values.astype(float)
    values = as_logits(table) if output and output.kind == "logits" else as_probabilities(table)
    place = {label: at for at, label in enumerate(own)}
    return values if own == labels else values[:, [place[label] for label in labels]]
