"""Python lists and tensors as NumPy arrays."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from steelyard.rows.column import Array

_STRUCT_CODES = {float: "d", int: "q"}
# Unpacking a longer list into arguments would copy it to fresh memory, which is slow to touch.
_BLOCK = 1 << 13


def as_array(values: Sequence[Any]) -> Array:
    """The same as `np.asarray`, but several times faster on plain numbers, and able to read tensors."""
    code = _STRUCT_CODES.get(type(values[0])) if len(values) else None
    if code == "q":
        with suppress(ValueError, TypeError):  # Most labels fit in a byte, and bytes are read faster still.
            return np.frombuffer(bytearray(values), np.uint8).astype(code)
    if code:
        with suppress(struct.error, TypeError):
            array = np.empty(len(values), code)
            for start in range(0, len(values), _BLOCK):
                block = values[start : start + _BLOCK]
                # Unpacked beside other arguments, the block would be copied twice.
                partial(struct.pack_into, f"{len(block)}{code}", array.data, 8 * start)(*block)
            return array
    try:
        return np.asarray(values)
    except (RuntimeError, TypeError):  # NumPy cannot read a tensor with gradients, or one of bfloat16.
        return np.asarray(without_tensors(values))


def without_tensors(value: Any) -> Any:
    """Turn a tensor, or each one in a list, into an array. It may have gradients, or a type NumPy lacks."""
    if isinstance(value, list | tuple):
        return [without_tensors(item) for item in value]
    if not hasattr(value, "detach"):
        return value
    tensor = value.detach()
    return np.asarray(tensor.float() if "bfloat" in str(tensor.dtype) else tensor)
