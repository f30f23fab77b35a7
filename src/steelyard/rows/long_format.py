"""Long format, with a row for each model and item, pivoted to one row an item and one column a model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.errors import InputError, counted, listing, together
from steelyard.limits import MAX_MODELS
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.classes import tidy
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.dropping import Missing
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import missing_rows, refuse, rows_with

# The column of models is read as a `by` column is, under this title.
MODELS = "`model=`"


class Keys(NamedTuple):
    """The different values of a column, numbered in sorted order so that the rows' order cannot matter."""

    column: Column
    codes: Array
    first_rows: Array

    @classmethod
    def of(cls, column: Column, what: str) -> "Keys":
        if (missing := missing_rows(column)) is not None:
            refuse(
                column, missing, Message("missing value"), Message("Give every row its {what}.", what=what)
            )
        values, labels = column.values, column.categories
        if labels is not None and not column.ordered:
            order = sorted(range(len(labels)), key=lambda code: (isinstance(labels[code], str), labels[code]))
            values = np.argsort(order)[values]
        _, first_rows, codes = np.unique(values, return_index=True, return_inverse=True)
        return cls(column, codes, first_rows)

    @property
    def size(self) -> int:
        return len(self.first_rows)

    def label(self, code: int) -> Label:
        return _value_at(self.column, self.first_rows[code])


def with_long_format(inputs: Inputs, model: object, on: object) -> Inputs:
    """The inputs with the columns of `model=` and `on=`. Without `model=` they stay as they are."""
    if model is None:
        return inputs
    if on is None:
        raise InputError("`model=` needs `on=`, the column of ids by which the models' rows are paired.")
    return replace(inputs, by=inputs.by | {MODELS: model}, extras=inputs.extras | {"id": on})


def widened(columns: Inputs, missing: Missing) -> Inputs:
    """Pivot the columns of `with_long_format`.

    Where a model lacks an item its output is marked missing, so that the item is dropped as any other is.
    """
    models, items = models_and_items(columns)
    rows = row_of_each(models, items)
    if missing == "error":
        refuse_lacking(rows >= 0, models, items)
    outputs: dict[str, dict[str, Column]] = {}
    names = [str(models.label(code)) for code in range(models.size)]
    for option, key, column in columns.items():
        if key and option != "by":
            outputs[option] = outputs.get(option, {}) | {
                key_for(names[code], key, columns): output_at(column, own, models.label(code))
                for code, own in enumerate(rows)
            }
    by = {title: column for title, column in columns.by.items() if title != MODELS}
    shared = replace(columns, by=by, **{option: {} for option in outputs})  # type: ignore[arg-type]
    shared = shared.map(lambda option, _, column: one_for_each(items, column, option == "by"))
    return replace(shared, models=names, **outputs)  # type: ignore[arg-type]


def key_for(model: str, key: str, columns: Inputs) -> str:
    """One model's key for the output that all share under `key`. A key ends in its model's name."""
    return key.removesuffix(columns.models[0]) + model


def models_and_items(columns: Inputs) -> tuple[Keys, Keys]:
    if len(columns.models) > 1:
        raise InputError(
            "With `model=`, one column holds every model's output, but {models} are given. Name one, or "
            "leave `model=` out.",
            models=listing(columns.models),
        )
    check_lengths([column for _, _, column in columns.items()])
    models = Keys.of(columns.by[MODELS], Message("model's name"))
    if models.size > MAX_MODELS:
        raise InputError(
            "{column} names {count:,} models, and the limit is {limit}. Is it an id? That goes in `on=`.",
            column=models.column.name,
            count=models.size,
            limit=MAX_MODELS,
        )
    return models, Keys.of(columns.extras["id"], "id")


def row_of_each(models: Keys, items: Keys) -> Array:
    """The row of each model and item, or -1 where there is none."""
    rows, places = np.full((models.size, items.size), -1), np.arange(len(items.codes))
    rows[models.codes, items.codes] = places
    kept = rows[models.codes, items.codes]
    if len(repeats := np.flatnonzero(kept != places)):
        row, locate = int(repeats[0]), items.column.locate
        raise InputError(
            "A model and an id are repeated in {rows}: {model!r} has {item!r} at {first} and {second}. Keep "
            "one row for each model and item, or name a finer id in `on=`. Repeated training goes in `run=` "
            "or `fold=`.",
            rows=counted(len(repeats), "row"),
            model=models.label(models.codes[row]),
            item=items.label(items.codes[row]),
            first=locate(row),
            second=locate(int(kept[row])),
        )
    return rows


def refuse_lacking(present: Array, models: Keys, items: Keys) -> None:
    """Refuse items that some model lacks. `present` has a row for each model and a column for each item."""
    if present.all():
        return
    gaps = [
        Message(
            "{label!r} lacks {count:,} (such as {item!r})",
            label=models.label(code),
            count=(~has).sum(),
            item=items.label(int(has.argmin())),
        )
        for code, has in enumerate(present)
        if not has.all()
    ]
    others = Message(", and {count} more models lack some", count=len(gaps) - 3) if len(gaps) > 3 else ""
    raise InputError(
        "Some model lacks {count:,} of the {items} in {column}: {gaps}{others}. Add those rows, or "
        'leave such items out for all models with `missing="drop"`.',
        count=(~present.all(axis=0)).sum(),
        items=counted(items.size, "item"),
        column=items.column.name,
        gaps=together(gaps[:3]),
        others=others,
    )


def output_at(column: Column, rows: Array, model: Label) -> Column:
    taken, lacking = column.take(np.where(rows < 0, rows.max(), rows)), rows < 0
    absent = lacking if taken.absent is None else lacking | taken.absent
    return replace(
        taken,
        name=Message("{column} of {model!r}", column=column.name, model=model),
        absent=absent if absent.any() else None,
    )


def one_for_each(items: Keys, column: Column, fills_gaps: bool) -> Column:
    """Each item's value in a column that describes the item, so that all its rows must agree.

    An item with a gap in some row has a missing value, unless its other rows may fill that gap.
    """
    gaps, chosen = missing_rows(column), items.first_rows.copy()
    if gaps is not None:
        chosen[items.codes[~gaps]] = np.flatnonzero(~gaps)
    differs = rows_with(column.values != column.values[chosen[items.codes]])
    if len(rows := np.flatnonzero(differs if gaps is None else differs & ~gaps)):
        item = items.codes[rows[0]]
        found = [
            Message("{value!r} at {place}", value=_value_at(column, row), place=column.locate(row))
            for row in (int(chosen[item]), int(rows[0]))
        ]
        count = counted(len(np.unique(items.codes[rows])), "item")
        raise InputError(
            "{column} differs between the rows of {count}: {label!r} has {found} but {other}. It "
            "describes the item, so all its rows must agree. Is `on=` the items' id?",
            column=column.name,
            count=count,
            label=items.label(item),
            found=found[0],
            other=found[1],
        )
    if gaps is not None and not fills_gaps:
        chosen[items.codes[gaps]] = np.flatnonzero(gaps)
    return column.take(chosen)


def _value_at(column: Column, row: int) -> Label:
    value = column.values[row].tolist()
    return tidy(value if column.categories is None else column.categories[value])
