"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from steelyard.errors import InputError

PathLike = str | os.PathLike[str]
# Unlike `Path.exists`, it does not raise for a name that is too long or a folder that is closed.
_exists = os.path.exists
_OPEN_FILES = Path("/proc/self/fd")


def local_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError("{path!r} is no file name. Give one such as 'report.html'.", path=path)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    target = local_path(path)
    if _exists(target) and any(_exists(source) and target.samefile(source) for source in inputs):
        raise InputError(
            "{path!r} is an input, and is never overwritten. Choose another name.", path=str(path)
        )


@contextmanager
def write_whole(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only if the block ends well."""
    target = local_path(path).resolve()
    if _exists(target) and not target.is_file():
        raise InputError("{path!r} is a folder or a device. Give the name of a file.", path=str(path))
    try:
        with _draft_beside(target) as draft:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
    except OSError as error:
        raise InputError(
            "Cannot write {path!r}: {reason}. Choose a writable folder with room.",
            path=str(path),
            reason=error.strerror or error,
        ) from None


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """On Linux the draft has no name until it is whole, so that even a killed process leaves nothing."""
    hidden, nameless = target.with_name(f".steelyard-{secrets.token_hex(8)}"), None
    with suppress(AttributeError, OSError):  # Other systems, and some file systems, lack such files.
        if _OPEN_FILES.is_dir():
            nameless = os.open(target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    try:
        yield hidden if nameless is None else _OPEN_FILES / str(nameless)
        if nameless is not None:
            # Only with a descriptor does Python call `linkat`, which follows the link to the open file.
            os.link(_OPEN_FILES / str(nameless), hidden, src_dir_fd=nameless)
        hidden.replace(target)
    finally:
        if nameless is not None:
            os.close(nameless)
        hidden.unlink(missing_ok=True)


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with write_whole(path) as draft:
        draft.write_text(text, encoding, newline="")
