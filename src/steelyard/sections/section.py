"""What every section implements. A section works for any task, and knows no metric by its key."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from steelyard.messages import Message
from steelyard.results.assessed import Assessed
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.result import ModelResult, Result
from steelyard.rows.features import Explored
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.task import Presenter, Task
from steelyard.wording.table import Table
from steelyard.wording.verdict import Statements
from steelyard.wording.view import View


class Selection(NamedTuple):
    """The keys that each model shows, the verdict rests on, paired tests cover, and slices are judged by."""

    shown: dict[str, list[str]]
    primary: str
    compared: list[str]
    for_slices: str


@dataclass(frozen=True)
class Evaluation:
    """All that a section is built from. `rows` is None for batches and engines, which do not keep them."""

    task: Task
    summaries: Summaries
    rows: Rows | None
    options: Options
    models: dict[str, Assessed]
    selection: Selection
    explored: Explored | None = None
    """The columns of `explore=`."""

    @property
    def estimators(self) -> dict[str, MetricEstimator]:
        return {name: model.estimator for name, model in self.models.items()}

    @property
    def sample(self) -> SufficientStatistics:
        """The statistics of the rows as they came, for what concerns the truth. Any model's will do."""
        return next(iter(self.models.values())).estimator.sample.statistics


class GroupResult(NamedTuple):
    """Each model on one group of the rows: those that have this `value` in the column `by`."""

    by: str | None
    value: str | None
    rows: int
    models: dict[str, ModelResult]


def need(holds: object, what: str) -> None:
    """Refuse a stored result. `what` ends the sentence that says it is damaged."""
    if not holds:
        raise ValueError(Message(what))


class Section(Presenter):
    """One part of a report. Each method does nothing unless a subclass says otherwise."""

    # The part of the page that shows it. A new name makes a new part, titled by `page.section.NAME`.
    part: ClassVar[str] = "metrics"

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        """The result with this section's fields and findings."""
        return result

    def conclude(self, result: Result, evaluation: Evaluation) -> Result:
        """The result with what rests on its final figures, once folds and runs have corrected them."""
        return result

    def groups(self, result: Result) -> Iterable[GroupResult]:
        """The groups of rows on which it has every model's metrics, as the whole does."""
        return ()

    def csv_groups(self, result: Result) -> Iterable[GroupResult]:
        """What it adds to the CSV."""
        return self.groups(result)

    def methods(self, result: Result) -> Iterable[tuple[str, str]]:
        """The method and the key of each figure of its own, for the table of methods."""
        return ()

    def check(self, result: Result) -> None:
        """Check, by `need`, that its fields in a stored result fit together. Its `groups` are checked too."""

    def verdict(self, view: View) -> Statements:
        """Its lines for the verdict, and its sentences for the verdict's details."""
        return []

    def page_tables(self, view: View) -> Iterable[Table]:
        """The tables as the page shows them, which can fold long ones away."""
        return self.tables(view)
