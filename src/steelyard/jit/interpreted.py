"""Running a kernel as plain Python, under NUMBA_DISABLE_JIT=1, with the arithmetic of compiled code."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


class _WideningArray(np.ndarray[Any, Any]):
    """An array whose narrow elements are read as wide ones. NumPy would add two bytes within a byte."""

    def __getitem__(self, index: Any) -> Any:
        value: Any = super().__getitem__(index)
        if isinstance(value, np.integer) and value.itemsize < 8:
            return int(value)
        return np.float64(value) if isinstance(value, np.floating) else value


def interpreted(function: Callable[..., Any]) -> Any:
    @wraps(function)
    def run(*arguments: Any, **keywords: Any) -> Any:
        with np.errstate(all="ignore"):
            return _as_returned(function(*map(_as_passed, arguments), **keywords))

    return run


def _as_passed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_WideningArray)
    # Dividing one of Python's floats by zero would raise.
    return np.float64(value) if isinstance(value, float) else value


def _as_returned(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_as_returned, value))
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    return value.item() if isinstance(value, np.generic) else value
