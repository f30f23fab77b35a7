"""Folders whose log says which of their files are the table.

Such a folder also keeps files that were replaced or never committed, and reading those would count
rows that the table does not have.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from steelyard.errors import InputError
from steelyard.messages import Message


def current_files(paths: list[Path]) -> list[Path]:
    """Leave out the data files that the log of a table around them does not list."""

    @cache
    def listed_above(folder: Path) -> set[Path] | None:
        listed = _listed_in(folder)
        return listed if listed is not None or folder == folder.parent else listed_above(folder.parent)

    @cache
    def listed_for(folder: Path) -> set[Path] | None:
        return listed_above(folder.resolve())

    def is_current(path: Path) -> bool:
        listed = listed_for(path.parent)
        if listed is None or not (path.name.startswith("part-") or path.suffix == ".parquet"):
            return True
        return path.resolve() in listed

    kept = list(filter(is_current, paths))
    if paths and not kept:
        raise InputError(
            "The log of the table around {path!r} lists none of these files, so they hold none of its rows. "
            "Name the table's folder.",
            path=str(paths[0]),
        )
    return kept


def _listed_in(folder: Path) -> set[Path] | None:
    """Return the files of the table whose root this is, or None where it is no table's root."""
    if (folder / ".hoodie").is_dir():
        raise _unreadable(folder, Message("a Hudi table"), 'spark.read.format("hudi").load(path)')
    if any((folder / "metadata").glob("*.metadata.json*")):
        raise _unreadable(folder, Message("an Iceberg table"), "polars.scan_iceberg(metadata_file)")
    try:
        if (folder / "_delta_log").is_dir():
            return _replay_delta(folder)
        if (folder / "_spark_metadata").is_dir():
            return _streamed_parts(folder)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            "The log of the table in {folder!r} is damaged. Write it again.", folder=str(folder)
        ) from None
    return None


def _replay_delta(root: Path) -> set[Path]:
    """Apply each commit's `add` and `remove` actions in order, as the Delta protocol prescribes."""

    def refusal(reason: str) -> InputError:
        return _unreadable(root, Message("a Delta table {reason}", reason=reason), "polars.scan_delta(path)")

    commits = sorted((root / "_delta_log").glob("[0-9]" * 20 + ".json"))
    if not commits or int(commits[-1].stem) != len(commits) - 1:
        raise refusal(Message("whose early commits are gone"))
    added: set[tuple[str, bool]] = set()
    for commit in commits:
        actions = list(_entries(commit))
        for gone in (action["remove"] for action in actions if "remove" in action):
            added.discard((gone["path"], bool(gone.get("deletionVector"))))
        for new in (action["add"] for action in actions if "add" in action):
            added.add((new["path"], bool(new.get("deletionVector"))))
        for metadata in (action["metaData"] for action in actions if "metaData" in action):
            if metadata.get("configuration", {}).get("delta.columnMapping.mode", "none") != "none":
                raise refusal(Message("that maps its column names"))
    if any(has_deleted_rows for _, has_deleted_rows in added):
        raise refusal(Message("that marks deleted rows inside its files"))
    files = [root / unquote(path) for path, _ in added]
    if not all(file.is_file() for file in files):
        raise refusal(Message("with files that are not in its folder"))
    return {file.resolve() for file in files}


def _streamed_parts(root: Path) -> set[Path]:
    """Find the parts that a Spark stream has committed. They go by name, since the folder may have moved."""
    logs = (root / "_spark_metadata").glob("[0-9]*")
    names = {entry["path"].rpartition("/")[2] for log in logs for entry in _entries(log)}
    return {part.resolve() for part in root.rglob("part-*") if part.name in names}


def _entries(log: Path) -> Iterator[Any]:
    return (json.loads(line) for line in log.read_bytes().splitlines() if line.startswith(b"{"))


def _unreadable(folder: Path, table: str, reader: str) -> InputError:
    return InputError(
        "{folder!r} is {table}, so its files are not the same as its rows. In Python, pass {reader} as the "
        "data. For the command, save that as Parquet first.",
        folder=str(folder),
        table=table,
        reader=reader,
    )
