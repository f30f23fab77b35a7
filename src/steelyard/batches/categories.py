"""The categories that a column's rows use. A block of a file also lists those of all the other blocks."""

from dataclasses import replace

import numpy as np

from steelyard.rows.codes import code_type
from steelyard.rows.column import Column


def with_used_categories(column: Column) -> Column:
    """The same column without the categories that no row has."""
    if column.categories is None:
        return column
    used = np.bincount(column.values.ravel(), minlength=len(column.categories)) > 0
    codes = (np.cumsum(used) - 1).astype(code_type(int(used.sum()))).take(column.values)
    categories = [column.categories[code] for code in np.flatnonzero(used).tolist()]
    return replace(column, values=codes, categories=categories)
