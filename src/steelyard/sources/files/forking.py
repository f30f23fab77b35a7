"""Stop at once in a forked process, where Polars would wait for ever for threads that it no longer has."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from steelyard.errors import InputError

_threads_started = _threads_lost = False


def refuse_forked() -> None:
    """Call this before any work that uses Polars' threads."""
    global _threads_started
    if _threads_lost:
        raise InputError(
            "Polars, which reads and writes the tables, cannot run in a process that was forked after it had "
            'started. Start workers with "spawn", as in multiprocessing.get_context("spawn").Pool().'
        )
    _threads_started = True


def _before_fork() -> None:
    """Notice threads that the program's own use of Polars has started. Linux lists them by name."""
    global _threads_started
    if "polars" in sys.modules and not _threads_started:
        with suppress(OSError):
            names = Path("/proc/self/task").glob("*/comm")
            _threads_started = any(name.read_bytes() == b"polars-0\n" for name in names)


def _in_child() -> None:
    global _threads_lost
    _threads_lost = _threads_started


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
