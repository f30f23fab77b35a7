"""Which columns of a table a job needs, and what each is for."""

from dataclasses import dataclass

from steelyard.rows.column import TaskName


@dataclass(frozen=True)
class Wanted:
    """Column names as the user typed them. One name may have several roles."""

    outcomes: tuple[str, ...]
    """The truth, then the predictions: labels or numbers, typed together so that they compare."""
    numbers: tuple[str, ...] = ()
    """Scores, probabilities, weights and costs."""
    groups: tuple[str, ...] = ()
    """Slices, clusters and ids: labels or numbers, each typed on its own."""
    task: TaskName | None = None
    lists: tuple[str, ...] = ()
    """Columns with a list of labels in each row. They are read as text, and a stored list becomes JSON."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.outcomes + self.numbers + self.groups + self.lists))
