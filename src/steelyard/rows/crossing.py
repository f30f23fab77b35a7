"""Crossed columns, whose slices are the combinations of their values, such as "F × ≤ 25" of "sex*age"."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from steelyard.errors import InputError, listing

SIGN = "*"
_BETWEEN_SLICES = " × "


@dataclass(frozen=True)
class Crossed:
    """Columns that slice the rows together. `parts` has each one's name, values or `Column`, by its name."""

    parts: dict[str, Any]

    @classmethod
    def of(cls, names: Sequence[str], columns: Sequence[Any]) -> "Crossed":
        if len(set(names)) < len(names):
            raise InputError(
                "A column is crossed with itself: {names}. Name each once.", names=listing(names)
            )
        return cls(dict(zip(names, columns, strict=True)))

    @property
    def title(self) -> str:
        return SIGN.join(self.parts)


def part_key(title: str, name: str) -> str:
    """The key of one column of a crossing, which keeps it apart from the same column given alone."""
    return f"{name} in {title}"


def single_columns(by_title: Mapping[str, Any]) -> dict[str, Any]:
    """Every column by its key, with each crossing taken apart."""
    columns: dict[str, Any] = {}
    for title, value in by_title.items():
        if isinstance(value, Crossed):
            columns |= {part_key(title, name): part for name, part in value.parts.items()}
        else:
            columns[title] = value
    return columns


def map_columns(title: str, value: Any, change: Callable[[str, Any], Any]) -> Any:
    """`change(key, column)` of a column, or a crossing with that of each of its columns."""
    if not isinstance(value, Crossed):
        return change(title, value)
    return Crossed({name: change(part_key(title, name), part) for name, part in value.parts.items()})


def crossed_name(slices: Iterable[str]) -> str:
    """The name of a combination of slices. One that holds the joining sign is quoted, so that none clash."""
    return _BETWEEN_SLICES.join(repr(name) if _BETWEEN_SLICES.strip() in name else name for name in slices)
