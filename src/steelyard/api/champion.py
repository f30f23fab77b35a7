"""Reading `champion=`: a model's name, a saved report's path, or a report."""

import os
import re
from contextlib import suppress
from dataclasses import replace

from steelyard.api.report import Report
from steelyard.errors import InputError
from steelyard.render.output import PathLike, local_path
from steelyard.results.champion import GivenChampion

ChampionChoice = PathLike | Report | tuple[PathLike | Report, str] | None

_PATH_AND_MODEL = re.compile(r"(.+?\.json)(?::(.+))?", re.IGNORECASE | re.DOTALL)


def read_champion(champion: object) -> GivenChampion | None:
    """A saved report is opened here, so that a bad one is refused before any row is read."""
    if champion is None:
        return None
    if isinstance(champion, tuple) and len(champion) == 2:
        return replace(_saved(champion[0]), saved_model=str(champion[1]))
    if isinstance(champion, int):  # Models may be numbered, and their names are then the numbers' text.
        return GivenChampion(str(champion))
    if not isinstance(champion, str):
        return _saved(champion)
    if found := _PATH_AND_MODEL.fullmatch(champion):
        return replace(_saved(found[1]), name=champion, saved_model=found[2])
    if os.path.isfile(champion):  # noqa: PTH113 (Path.is_file raises for a long name)
        with suppress(InputError):  # The file may only happen to have a model's name.
            return replace(_saved(champion), name=champion)
    return GivenChampion(champion)


def _saved(report: object) -> GivenChampion:
    if isinstance(report, Report):
        return GivenChampion(saved=report.result)
    if not isinstance(report, str | os.PathLike):
        raise InputError(
            "`champion=` takes a model's name, a saved report's path or a Report, not {kind}.",
            kind=type(report).__name__,
        )
    return GivenChampion(saved=Report.load(report).result, path=local_path(report))


def champion_file(champion: str | None) -> str | None:
    """The saved report that a flag names, so that a command can refuse to write over it before it starts."""
    found = _PATH_AND_MODEL.fullmatch(champion or "")
    return found[1] if found else None
