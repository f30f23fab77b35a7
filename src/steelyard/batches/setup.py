"""What the batches of one accumulator have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from steelyard.batches.checksums import Checksums
from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.crossing import Crossed, part_key
from steelyard.rows.inputs import Inputs, own_name
from steelyard.rows.observed import Observed
from steelyard.rows.periods import TIME
from steelyard.rows.quartiles import Quartiles
from steelyard.rows.rows import COSTS
from steelyard.rows.scalars import is_sequence, plain
from steelyard.rows.schema import Reading, Schema
from steelyard.summaries.binning import Binning
from steelyard.summaries.model import RowValue
from steelyard.summaries.summaries import GivenOutput


@dataclass(frozen=True)
class EarlierPasses:
    """What is known from reading all the rows before.

    That is their schema, the quartiles of `by` columns, and the checksums that a later read must match.
    """

    schema: Schema | None = None
    quartiles: dict[str, Quartiles] = field(default_factory=dict)
    checksums: Checksums = field(default_factory=Checksums)


class OwnMetricTraits(NamedTuple):
    """What a summary knows of a user's metric without its function."""

    higher_is_better: bool
    reads: str


@dataclass(frozen=True)
class Setup:
    """The names of the models by kind of output, the titles of the `by` columns, and the options.

    `metrics` has the keys that the user named, and `own` tells of those that the user defined. The moments of
    `row_values` are gathered from every batch. `crossed` names the columns of each `by` that is a crossing.
    `time` is the name of the column of dates, if there is one. With `logits`, `proba` stands for `logits=`.
    `fairness` has the reference group, or None, of each column of `fairness=`.
    `levels` are those of `quantiles=`, and `has_point` and `score_columns` are as in `Inputs`. `costs` has
    the options, such as `cost_fn`, that were given a column. `given_costs` has each cost that `summarize` was
    given, as a number or as the name of its column.

    `earlier` is None for batches that come only once. These must be summarized for every task that they
    might turn out to be, where rows that can be read again are summarized for the likeliest.
    """

    pred: list[str]
    score: list[str]
    proba: list[str]
    by: list[str]
    weighted: bool
    reading: Reading
    bins: Binning | None = None
    metrics: Sequence[str] = ()
    own: Mapping[str, OwnMetricTraits] = field(default_factory=dict)
    row_values: Sequence[RowValue] = ()
    earlier: EarlierPasses | None = None
    crossed: Mapping[str, list[str]] = field(default_factory=dict)
    time: str | None = None
    logits: bool = False
    fairness: Mapping[str, str | None] = field(default_factory=dict)
    levels: Sequence[float] = ()
    has_point: bool = True
    score_columns: Mapping[str, list[str]] = field(default_factory=dict)
    clustered: bool = False
    costs: Sequence[str] = ()
    given_costs: Mapping[str, float | str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        inputs: Inputs,
        reading: Reading,
        bins: Binning | None = None,
        row_values: Sequence[RowValue] = (),
        named: Inputs | None = None,
    ) -> "Setup":
        """Where `inputs` holds columns that were read, `named` has them as the user named them."""
        named = named or inputs
        inputs, columns = replace(inputs, extras=named.extras), named.score_columns
        if columns and columns.keys().isdisjoint(inputs.models):  # In long format, the models share columns.
            columns = dict.fromkeys(inputs.models, next(iter(columns.values())))
        if bins is not None and not reading.has_truth:
            raise InputError(
                "`bins=` bounds the memory of ranking, and this task ranks nothing. Leave it out."
            )
        if reading.names_matrices and bins is not None:
            raise InputError("A {task} task does not take `bins=`. Leave it out.", task=reading.task)
        if bins is not None and not (inputs.score or inputs.proba):
            raise InputError("`bins=` groups scores, so it needs `score=` or `proba=`. Leave it out.")
        if reading.period is not None and not (inputs.by or "time" in inputs.extras):
            raise InputError("`period=` cuts a column of dates. Name that column in `time=`.")
        pred, score, proba, by = map(list, (inputs.pred, inputs.score, inputs.proba, inputs.by))
        return cls(
            pred,
            score,
            proba,
            by,
            "weight" in inputs.extras,
            _with_plain_labels(reading),
            bins,
            row_values=row_values,
            logits=inputs.logits,
            time=own_name(inputs.extras["time"], "time") if "time" in inputs.extras else None,
            crossed={
                title: list(each.parts) for title, each in inputs.by.items() if isinstance(each, Crossed)
            },
            fairness=inputs.fairness,
            levels=inputs.levels,
            has_point=inputs.has_point,
            score_columns=columns,
            clustered="cluster" in inputs.extras,
            costs=[option for option in COSTS if option in inputs.extras],
        )

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(self.pred + self.score + self.proba))

    @property
    def groupings(self) -> list[str]:
        """The titles under which batches group their rows."""
        return self.by if self.time is None else [*self.by, TIME]

    def outputs(self, observed: Observed, schema: Schema) -> dict[str, GivenOutput]:
        """How each model gave its scores."""
        found = {
            name: GivenOutput("logits" if self.logits else "score", self.score_columns.get(name, ()))
            for name in self.score
        }
        for name, table in observed.tables.items():
            found[name] = GivenOutput(
                "logits" if self.logits else "proba",
                self.score_columns.get(name) or (() if table.is_numbered else table.headers),
                schema.table_labels.get(name, ()),
            )
        return found

    @property
    def needs_joint_rows(self) -> bool:
        """Whether the report reads several values of one row together, which the summaries do not hold."""
        is_joint = len(self.models) > 1 or self.clustered or bool(self.costs)
        return is_joint and not self.reading.names_matrices

    @property
    def keeps_joint_rows(self) -> bool:
        """Whether the batches must keep those values, since they come only once. Bins keep no rows."""
        return self.needs_joint_rows and self.earlier is None and self.bins is None

    def columns_of(self, by: str) -> dict[str, str]:
        """The key of each column of one `by`, by the column's name."""
        return {name: part_key(by, name) for name in self.crossed[by]} if by in self.crossed else {by: by}

    @property
    def calls_user_functions(self) -> bool:
        return any(value.key in self.own for value in self.row_values)

    def read_as(self, late: Reading) -> "Setup":
        """The setup with the task, the labels and the positive class that were given only at the report."""
        late = _with_plain_labels(late)
        given = {
            key: value for key in ("task", "labels", "positive") if (value := getattr(late, key)) is not None
        }
        setup = replace(self, reading=replace(self.reading, **given))
        is_matrix = self.reading.names_matrices or setup.reading.names_matrices
        if is_matrix and setup._options != self._options:
            raise InputError("Where the truth is a matrix, give `labels=` and `task=` to `summarize`.")
        if (self.proba or self.bins) and setup._options != self._options:
            raise InputError(
                "With `proba=`, `logits=` or `bins=`, give `labels=`, `positive=` and `task=` to `summarize`."
            )
        return setup

    def check_same(self, other: "Setup") -> None:
        for option, mine in self._options.items():
            if mine != (theirs := other._options[option]):
                mine, theirs = (
                    Message("left out") if value in (None, []) else repr(value) for value in (mine, theirs)
                )
                raise InputError(
                    "These summaries do not belong together: `{option}=` is {mine} in one and {theirs} in "
                    "the other. Summarize every batch with the same columns and options.",
                    option=option,
                    mine=mine,
                    theirs=theirs,
                )

    @cached_property
    def _options(self) -> dict[str, Any]:
        """The options that must be equal for batches to add up."""
        labels = self.reading.labels
        return {
            "quantiles": dict.fromkeys(sorted(self.pred), tuple(self.levels)) if self.levels else None,
            "pred": sorted(self.pred) if self.has_point else [],
            "score": sorted(self.score),
            "logits": sorted(self.proba) if self.logits else [],
            "proba": sorted(self.proba),
            "ignore": self.reading.ignored,
            "fairness": dict(self.fairness) or None,
            "by": [key for by in sorted(self.by) for key in self.columns_of(by).values()],
            "time": self.time and "given",
            "period": self.reading.period,
            "weight": "given" if self.weighted else None,
            "cluster": "given" if self.clustered else None,
            **{option: "given" if option in self.costs else self.given_costs.get(option) for option in COSTS},
            "task": self.reading.task,
            "labels": list(labels.items()) if isinstance(labels, Mapping) else labels,
            "positive": self.reading.positive,
            "lower_is_positive": self.reading.lower_is_positive or None,
            "bins": self.bins and self.bins.bins,
            "metrics": [(key, self.own[key]) if key in self.own else key for key in sorted(self.metrics)],
        }


def _with_plain_labels(reading: Reading) -> Reading:
    """Turn the labels into Python's own types, which can be compared and saved. Bad ones are kept."""

    def as_plain(entry: Any) -> Any:
        return entry if is_sequence(entry) or (label := plain(entry)) is None else label

    labels, positive = reading.labels, plain(reading.positive)
    if positive is None and reading.positive is not None:
        raise InputError(
            "`positive={positive!r}` is no label. Name the class to find.", positive=reading.positive
        )
    if isinstance(labels, Mapping):
        labels = {as_plain(label): str(name) for label, name in labels.items()}
    elif isinstance(labels, Iterable) and not isinstance(labels, str):
        labels = list(map(as_plain, labels))
    return replace(
        reading, labels=labels, positive=positive, lower_is_positive=bool(reading.lower_is_positive)
    )
