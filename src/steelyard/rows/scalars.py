"""Single values of any library as plain Python labels."""

import math
import re
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from numbers import Real

import numpy as np

from steelyard.rows.column import Label
from steelyard.rows.numbers import EXACT_FLOATS

SECOND = np.timedelta64(1, "s")
# A database's decimals have at most 38 digits.
_LONGEST_DECIMAL = 1e38
# Libraries differ in whether they print a time of midnight, and a zero fraction of a second.
_IDLE_DIGITS = re.compile(r" 00:00(:00(\.0+)?)?$|\.0+(?![0-9])")


def is_sequence(value: object) -> bool:
    """Whether this holds several values, as a list or an array does. A text is a single value."""
    is_sized = hasattr(type(value), "__len__")
    return is_sized and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def plain(value: object) -> Label | None:
    """A Python label for any scalar, or None for a missing value. A duration becomes its seconds."""
    if isinstance(value, np.generic) and value.dtype.kind not in "Mm":
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Decimal) and value.is_finite() and EXACT_FLOATS < abs(value) < _LONGEST_DECIMAL:
        return int(value) if value == int(value) else float(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
        return None if math.isnan(value) else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    # pandas' NA will not say whether it equals itself.
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None) or value != value:
        return None
    if isinstance(value, timedelta | np.timedelta64):
        return value.total_seconds() if isinstance(value, timedelta) else float(value / SECOND)
    return tidy_time(str(value)) if isinstance(value, datetime | np.datetime64) else str(value)


def tidy_time(text: str) -> str:
    """A date and time, spelled alike whichever library printed it."""
    return _IDLE_DIGITS.sub("", text.replace("T", " "))
