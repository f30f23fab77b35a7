"""How kernels are compiled and spread over threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted, register_jitable

from steelyard.jit.cache import KernelCache
from steelyard.jit.interpreted import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Returned = TypeVar("Returned")

THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
# Under this many rows, starting threads costs more than they save.
ROWS_FOR_THREADS = 200_000
# The number of rows in each call of a kernel that does little but read them.
LONG_BLOCK = 1 << 19


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if not is_jitted(dispatcher):
        return cast(Function, interpreted(function))
    cast(Any, dispatcher)._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL."""
    return _compiled(function)


def inlined_kernel(function: Function) -> Function:
    """Declare a kernel that is compiled into each kernel that calls it."""
    return _compiled(function, forceinline=True)


def summing_kernel(function: Function) -> Function:
    """Declare a kernel whose sums may be reordered, so that they vectorise. NaN still propagates."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def callable_in_kernels(function: Function) -> Function:
    """Let kernels call a plain function. Its arithmetic is never reordered, even in a summing kernel."""
    options = {"fastmath": False, "error_model": "numpy"}
    vars(function)["compile_options"] = options  # The digest of each kernel that calls it reads these.
    return register_jitable(**options)(function)


def in_threads(work: Callable[[Item], Returned], items: Iterable[Item], rows: int) -> list[Returned]:
    """Call `work` on each item and keep their order. Threads last one call, so a fork inherits none."""
    if rows < ROWS_FOR_THREADS or THREADS == 1:
        return [work(item) for item in items]
    queue = deque(enumerate(items))
    done: list[Any] = [None] * len(queue)

    def serve() -> None:
        try:
            while job := _next_job(queue):
                done[job[0]] = work(job[1])
        finally:  # After an error or an interrupt, the other threads stop too.
            queue.clear()

    with ThreadPoolExecutor(THREADS - 1) as pool:
        # The copied context carries NumPy's error state.
        others = [pool.submit(copy_context().run, serve) for _ in range(min(THREADS, len(done)) - 1)]
        serve()
    for other in others:
        other.result()
    return done


def _next_job(queue: deque[Item]) -> Item | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


def in_blocks(work: Callable[[slice], Returned], rows: int, block: int = LONG_BLOCK) -> list[Returned]:
    """Call `work` on each block of rows. Blocks, and so rounding, do not depend on the threads."""
    if rows <= block:
        return [work(slice(None))]
    return in_threads(work, [slice(start, start + block) for start in range(0, rows, block)], rows)
