"""Whether columns line up row by row."""

from collections.abc import Mapping, Sequence
from typing import Any

from steelyard.errors import InputError, counted
from steelyard.messages import Message
from steelyard.rows.column import Column


def check_lengths(columns: Sequence[Column]) -> None:
    """Refuse columns of different lengths, or with no rows."""
    first = columns[0]
    for column in columns[1:]:
        if len(column) != len(first):
            raise InputError(
                "{first} has {rows} but {column} has {count:,}. Give one value for each row, in the same "
                "order.",
                first=first.name,
                rows=counted(len(first), "row"),
                column=column.name,
                count=len(column),
            )
    if not len(first):
        raise InputError("{first} has no rows. Give at least one row to evaluate.", first=first.name)


def check_order(containers: Mapping[str, Any]) -> None:
    """Refuse pandas objects whose indexes hold the same ids in different orders."""
    if pair := reordered_pair(containers):
        raise InputError(reordered_message(*pair))


def reordered_pair(containers: Mapping[str, Any]) -> tuple[str, str] | None:
    """The names of two pandas objects that hold the same ids in different orders, if any do."""
    indexed = [(name, values.index) for name, values in containers.items() if hasattr(values, "iloc")]
    for later, (name, index) in enumerate(indexed):
        for earlier_name, earlier in indexed[:later]:
            if len(index) != len(earlier) or index.equals(earlier):
                continue
            if index.isin(earlier).all() and earlier.isin(index).all():
                return earlier_name, name
    return None


def reordered_message(first: str, second: str) -> str:
    return Message(
        "{first} and {second} have the same index in another order, so it is unclear which rows belong "
        "together. To match them by id, pass second.loc[first.index]; to match them by position, pass "
        "second.to_numpy().",
        first=first,
        second=second,
    )
