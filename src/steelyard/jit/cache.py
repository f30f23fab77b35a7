"""The disk cache of compiled kernels: one file for each kernel, signature, machine and version of the code.

Numba's own cache misses an edit to a function in another file, and two processes can corrupt its shared
index. Here a file's name is the digest of what it was compiled from, so there is no index to go stale.
"""

import hashlib
import os
import pickle
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys
from numba.misc.appdirs import AppDirs

from steelyard.jit.digest import NoDigestError, digest

# Numba's settings that change the machine code.
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE", "USING_SVML")
_CHECKSUM_BYTES = 32
_DAY = 24 * 3600
# An entry is deleted after a month without use, or after a day if this many were used more recently.
MAX_ENTRIES = 1000


class KernelCache(NullCache):
    """Takes the place of a Numba dispatcher's cache. An entry that cannot be used is compiled again."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Stored code needs only Numba's runtime. Its compiler takes 0.2 s to load, and loads on a miss.
        rtsys.initialize(target_context)
        with suppress(NoDigestError):
            self._name_closure()
            if payload := read_entry(self._entry_name(sig, target_context.codegen())):
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Code that holds an address, such as a large global array's, is valid only in this process.
        if not cres.library.has_dynamic_globals:
            with suppress(NoDigestError):
                write_entry(self._entry_name(sig, cres.codegen), serialize.dumps(cres._reduce()))

    def _entry_name(self, signature: Any, codegen: Any) -> str:
        versions = [sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__]
        settings = [getattr(config, name) for name in _SETTINGS]
        key = digest([self._dispatcher, signature, codegen.magic_tuple(), versions, settings])
        return f"{self._dispatcher.__name__.strip('<>')}-{key[:32]}.kernel"

    def _name_closure(self) -> None:
        """Give each closure its own name, since machine code from different processes is linked by name."""
        function = self._dispatcher.py_func
        if function.__closure__:
            function.__qualname__ = f"{function.__code__.co_qualname}_{digest(self._dispatcher)[:16]}"


def folders() -> list[Path]:
    """Where entries are looked for, in order. They are written to the first folder that takes them."""
    if chosen := config.CACHE_DIR:  # type: ignore[attr-defined]
        return [Path(chosen, "steelyard-kernels")]
    users = AppDirs(appname="numba", appauthor=False).user_cache_dir
    return [Path(__file__).parent / "__pycache__" / "kernels", Path(users, "steelyard-kernels")]


def read_entry(name: str) -> bytes | None:
    """An entry's contents, or None if it is missing or fails its checksum."""
    for folder in folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            payload = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == _checksum(name, payload):
                with suppress(OSError):  # A read-only cache is still worth reading.
                    os.utime(folder / name)
                return payload
    return None


def write_entry(name: str, payload: bytes) -> None:
    """Store an entry whole or not at all. Where no folder is writable, each process compiles for itself."""
    for folder in folders():
        draft = folder / f"{uuid.uuid4().hex}.kernel"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_checksum(name, payload) + payload)
            draft.replace(folder / name)
        except OSError:
            with suppress(OSError):
                draft.unlink()
        else:
            _delete_stale_entries(folder)
            return


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def _delete_stale_entries(folder: Path) -> None:
    with suppress(OSError):  # Another process may be deleting them too.
        now = time.time()
        by_age = sorted((now - path.stat().st_mtime, path) for path in folder.glob("*.kernel"))
        for rank, (age, path) in enumerate(by_age):
            if age > (30 * _DAY if rank < MAX_ENTRIES else _DAY):
                path.unlink()
