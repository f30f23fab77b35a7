"""A digest of everything that a kernel is compiled from, which names its entry in the cache.

It follows the kernel's bytecode into the functions, closures and constants that it uses, in any file. It
leaves out paths, line numbers, docstrings and unrelated code, so editing those compiles nothing again.
"""

import dis
import hashlib
import inspect
import sys
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher

# Whatever these define is identified by its name, since their versions are part of every entry's key.
_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_CALLING_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR


class NoDigestError(Exception):
    """A kernel uses a value whose changes a digest would miss, so it must not be cached."""


def digest(value: object) -> str:
    """The SHA-256 of a kernel, a signature or a constant, which is the same in every process."""
    return hashlib.sha256(repr(_describe(value, frozenset(), ())).encode()).hexdigest()


def _describe(value: Any, names: frozenset[str], parents: tuple[object, ...]) -> object:
    """Reduce a value to nested lists of text.

    `names` are the attributes that the code may read from a module. `parents` are the functions and modules
    that led here, which ends the walk at a recursive call.
    """

    def each(values: Any, *within: object) -> list[object]:
        return [_describe(item, names, (*parents, *within)) for item in values]

    if any(value is parent for parent in parents):
        return value.__name__
    match value:
        case None | int() | float() | complex() | str() | bytes() | slice() | np.generic() | np.dtype():
            return repr(value)
        case np.ndarray() if not value.dtype.hasobject:
            contents = hashlib.sha256(value.tobytes()).hexdigest()
            return [repr(value.dtype), value.shape, value.strides, contents]
        case tuple() | list():
            return each([type(value), *value])
        case set() | frozenset():
            return sorted(each(value), key=repr)
        case dict():
            return sorted(each(value.items()), key=repr)
        case types.BaseTuple():
            return [str(value), each([getattr(value, "instance_class", None), *cast(Any, value)])]
        case types.Type() if not isinstance(value, types.Dispatcher):
            return str(value)
        case Dispatcher():
            return each([value.py_func, value.targetoptions, value.locals])
        case CodeType():
            return _instructions(value)
        case ModuleType() if not _is_library(value.__name__):
            return each([(name, getattr(value, name)) for name in sorted(names & vars(value).keys())], value)
        case ModuleType():
            return value.__name__
        case FunctionType() if not _is_library(value.__module__):
            return _describe_function(value, parents)
        case type() if hasattr(value, "_fields"):
            named_tuple: Any = value
            return each([value.__module__, value.__name__, named_tuple._fields, named_tuple._field_defaults])
        case np.ufunc():
            return repr(value)
        case _ if value is ...:
            return "..."
        case _ if hasattr(value, "__name__") and _is_library(getattr(value, "__module__", None)):
            return [value.__module__, value.__name__]
    raise NoDigestError(f"no digest of a {type(value).__name__}")


def _describe_function(function: FunctionType, parents: tuple[object, ...]) -> object:
    code, scope = function.__code__, function.__globals__
    parts = [
        function.__module__,
        code.co_qualname,
        code,
        function.__defaults__,
        function.__kwdefaults__,
        getattr(function, "compile_options", None),
        [cell.cell_contents for cell in function.__closure__ or ()],
        {name: scope[name] for name in _global_names(code) if name in scope},
    ]
    # A module that the caller walked is walked again here, for the attributes that this function reads.
    callers = tuple(parent for parent in parents if not isinstance(parent, ModuleType))
    return _describe(parts, _all_names(code), (*callers, function))


@cache
def _instructions(code: CodeType) -> str:
    """The digest of bytecode with its constants in place. No instruction loads the docstring."""
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    steps = [
        (step.opname, digest(step.argval) if step.opcode in dis.hasconst else step.argrepr or step.arg)
        for step in _steps(code)
    ]
    listing = [arguments, code.co_flags & _CALLING_FLAGS, code.co_exceptiontable, steps]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


@cache
def _steps(code: CodeType) -> list[dis.Instruction]:
    # Before Python 3.12, `dis` does not look up the constant that holds a call's keyword names.
    return [
        step._replace(argval=code.co_consts[step.arg or 0]) if step.opcode in dis.hasconst else step
        for step in dis.get_instructions(code)
    ]


def _with_inner_code(code: CodeType) -> list[CodeType]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [code, *(deeper for part in inner for deeper in _with_inner_code(part))]


def _all_names(code: CodeType) -> frozenset[str]:
    return frozenset(name for part in _with_inner_code(code) for name in part.co_names)


def _global_names(code: CodeType) -> set[str]:
    steps = (step for part in _with_inner_code(code) for step in _steps(part))
    return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES
