"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from steelyard.errors import InputError

PathLike = str | os.PathLike[str]
# Unlike `Path.exists`, it does not raise for a name that is too long or a folder that is closed.
_exists = os.path.exists


def local_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{path!r} is no file name. Give one such as 'report.html'.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    target = local_path(path)
    if _exists(target) and any(_exists(source) and target.samefile(source) for source in inputs):
        raise InputError(f"{str(path)!r} is an input, and is never overwritten. Choose another name.")


@contextmanager
def write_whole(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only if the block ends well."""
    target = local_path(path).resolve()
    if _exists(target) and not target.is_file():
        raise InputError(f"{str(path)!r} is a folder or a device. Give the name of a file.")
    try:
        with TemporaryDirectory(prefix=".steelyard-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {str(path)!r}: {error.strerror or error}. Choose a writable folder with room."
        ) from None


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with write_whole(path) as draft:
        draft.write_text(text, encoding, newline="")
