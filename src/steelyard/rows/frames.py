"""The columns of a data frame, taken out only when asked for, since a frame may be wide."""

from collections.abc import Iterator, Mapping
from typing import Any


class FrameColumns(Mapping[Any, Any]):
    """Each column of a Narwhals frame, in its own library's type."""

    def __init__(self, table: Any) -> None:
        self._table = table
        self._names: list[Any] = table.columns

    def __getitem__(self, name: Any) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._table.get_column(name).to_native()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
