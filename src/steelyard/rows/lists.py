"""Python lists as arrays."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from steelyard.rows.column import Array

_PACKED_AS = {float: "d", int: "q"}
# Unpacking a longer list into arguments would copy it to fresh memory, which is slow to touch.
_PACKED_AT_ONCE = 1 << 13


def as_array(values: Sequence[Any]) -> Array:
    """`struct` reads a list of plain numbers several times faster than NumPy."""
    code = _PACKED_AS.get(type(values[0])) if len(values) else None
    if code == "q":
        with suppress(ValueError, TypeError):  # Most labels fit a byte, and those are read sooner still.
            return np.frombuffer(bytearray(values), np.uint8).astype(code)
    if code:
        with suppress(struct.error, TypeError):
            array = np.empty(len(values), code)
            for start in range(0, len(values), _PACKED_AT_ONCE):
                block = values if len(values) <= _PACKED_AT_ONCE else values[start : start + _PACKED_AT_ONCE]
                # Beside other arguments, the block would be copied twice.
                partial(struct.pack_into, f"{len(block)}{code}", array.data, 8 * start)(*block)
            return array
    return np.asarray(values)
