"""What `champion=` named."""

from dataclasses import dataclass
from pathlib import Path

from steelyard.results.result import Result


@dataclass(frozen=True)
class GivenChampion:
    """A model's name, a saved report, or both where the text is also a file's name. The model then wins.

    `saved_model` is the model that the user named within the `saved` report, and `path` that report's file.
    """

    name: str | None = None
    saved: Result | None = None
    saved_model: str | None = None
    path: Path | None = None
