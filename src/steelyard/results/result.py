"""A report as plain data: the fields are the keys of its JSON.

Every class has slots: without them, msgspec would not write back a default that it had filled in.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from math import nan
from typing import Any, Literal

import numpy as np

from steelyard.inference.answers import (
    Amount,
    Comparison,
    Decile,
    Doubt,
    NetBenefit,
    ReliabilityBin,
    Threshold,
)
from steelyard.inference.estimate import Estimate
from steelyard.rows.column import Floats, Label, TaskName
from steelyard.rows.features import Skip

SCHEMA = 1

Language = Literal["en", "zh"]
Operator = Literal[">=", "<=", ">", "<"]
Versus = Literal["champion", "no_drop"]
Outlook = Literal["more-rows", "falls-short", "champion-rows"]
ChangeOutcome = Literal["better", "worse", "unclear", "same", "untested"]
# Why a figure cannot be set against the champion's.
Incomparable = Literal["absent", "redefined", "quantiles", "unrestated", "mix", "costs", "amounts", "tuned"]
Detail = Label | list[Label]


def amounts(weight_sum: Floats) -> list[Any]:
    """Sums of weights as nested lists, of whole numbers unless weights made them fractions."""
    whole = weight_sum.max(initial=0) < 2**53 and (weight_sum == np.rint(weight_sum)).all()
    return list((weight_sum.astype(np.int64) if whole else weight_sum).tolist())


@dataclass(frozen=True, kw_only=True, slots=True)
class Matrix:
    """Rows are the truth. A large matrix has no `counts`, only its filled `cells`: (row, column, count)."""

    labels: list[Label]
    counts: list[list[Amount]] | None = None
    cells: list[tuple[int, int, Amount]] | None = None

    def entries(self) -> list[tuple[int, int, Amount]]:
        """The cells that hold rows, in either form."""
        rows = enumerate(self.counts or [])
        return self.cells or [
            (row, at, counts[at]) for row, counts in rows for at in compress(range(len(counts)), counts)
        ]

    @property
    def right(self) -> Amount:
        """How many rows lie on the diagonal."""
        if self.counts is not None:
            return sum(row[at] for at, row in enumerate(self.counts))
        return sum(count for truth, predicted, count in self.entries() if truth == predicted)


@dataclass(frozen=True, kw_only=True, slots=True)
class ClassResult:
    precision: Estimate
    recall: Estimate
    f1: Estimate
    support: Amount


@dataclass(frozen=True, kw_only=True, slots=True)
class Curve:
    """Exact counts with `score >= threshold`, for falling thresholds; the last flags every row.

    Under `lower_is_positive` they are the counts with `score <= threshold`, for rising thresholds.
    Every distinct score is there, up to 1,000. Past that: the operating point, 100 even steps, and
    quantiles. `effective` holds the negatives' and positives' worth in independent rows, for bands.
    `missed_cost` is the cost of the positives left unflagged, where each has its own. `complete` says
    that every score is among the thresholds, so that the counts at any other threshold follow from these.
    """

    thresholds: list[float]
    tp: list[Amount]
    fp: list[Amount]
    effective: tuple[float, float]
    missed_cost: list[float] | None = None
    complete: bool = False
    alarm_cost: list[float] | None = None
    """The cost of the flagged negatives, where each has its own."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Grid:
    """`counts[i][j]` rows have their prediction in bin i of `x_edges`, the other value in j of `y_edges`."""

    x_edges: list[float]
    y_edges: list[float]
    counts: list[list[Amount]]


@dataclass(frozen=True, kw_only=True, slots=True)
class ResidualBins:
    """`counts[i]` rows have a residual in bin i of `edges`, and `beyond` rows have one outside them all."""

    edges: list[float]
    counts: list[Amount]
    beyond: Amount
    farthest: float


@dataclass(frozen=True, kw_only=True, slots=True)
class Curves:
    """All that plots need, at a fixed size. Metrics never come from it."""

    score: Curve | None = None
    net_benefit: NetBenefit | None = None
    classes: dict[str, Curve] = field(default_factory=dict)
    """Each class against the rest, with `proba` and up to 20 classes."""
    truth: Grid | None = None
    residuals: Grid | None = None
    """A residual is the truth less the prediction."""
    near_zero: ResidualBins | None = None
    """A finer histogram of the residuals, where outliers have made the bins of `residuals` too wide."""
    pairs: list[tuple[float, float]] | None = None
    """(truth, prediction), up to 2,000 rows."""


@dataclass(frozen=True, kw_only=True, slots=True)
class LabelResult:
    """One label of a multilabel task as a binary one. `support` is how many rows have it."""

    metrics: dict[str, Estimate]
    support: Amount
    threshold: Threshold | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class ScoreDistribution:
    """One model's scored answers. `counts[i]` items score from `edges[i]` to under the next edge.

    `whole` says that every score is a whole number. `answers` has the fewest and the most that an item has.
    """

    higher_is_better: bool
    lowest: float
    highest: float
    whole: bool
    answers: tuple[int, int]
    edges: list[float]
    counts: list[Amount]


@dataclass(frozen=True, kw_only=True, slots=True)
class QuantileResult:
    """The shares of the truths under a forecast's quantile. The `level` of a sound one lies between them."""

    level: float
    below: Estimate
    at_or_below: Estimate


@dataclass(frozen=True, kw_only=True, slots=True)
class ModelOutput:
    """How a model's scores were given, so that new ones can be read alike.

    `columns` has their names, where they had any. In a table, `labels` has the class of each column.
    """

    kind: Literal["score", "proba", "logits"]
    columns: list[str] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    score_type: Literal["float16", "float32", "float64"] = "float64"


@dataclass(frozen=True, kw_only=True, slots=True)
class Recalibration:
    """How to turn a model's output into probabilities.

    With a positive class, the log-odds are `intercept + slope * x`. There x is the score or logit as it was
    given or, with `of_logit`, the logit of a probability. Otherwise the logits are divided by `temperature`.
    A miscalibrated model also has the `log_loss` to expect on new rows after this.
    """

    slope: float = 1.0
    intercept: float = 0.0
    of_logit: bool = False
    temperature: float = 1.0
    log_loss: float = nan


@dataclass(frozen=True, kw_only=True, slots=True)
class Pricing:
    """The costs that were given, where a text names a column, and what they come to.

    `flagging_none` and `flagging_all` are the cost per row of those two policies. The totals are the
    diagnostics `cost` and `saving` times the number of rows. For each cost that is a column, `column_means`
    has its mean over the rows of the class that it prices, with the standard error on independent rows.
    """

    cost_fp: int | float | str
    cost_fn: int | float | str
    flagging_none: float = nan
    flagging_all: float = nan
    total_cost: Estimate = field(default_factory=Estimate)
    total_saving: Estimate = field(default_factory=Estimate)
    column_means: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class ModelResult:
    metrics: dict[str, Estimate]
    """In the task's order, or only those of `metrics=` in theirs."""
    diagnostics: dict[str, Estimate] = field(default_factory=dict)
    """Where they apply: `accuracy_gain` (over always guessing the majority), `gini`, `psi`, `cost` and
    `saving` (per row), `calibration_error`, `calibration_slope`, `calibration_intercept` and
    `mean_residual`."""
    confusion: Matrix | None = None
    classes: dict[str, ClassResult] = field(default_factory=dict)
    """By `str(label)`, in the order of `Result.labels`."""
    labels: dict[str, LabelResult] = field(default_factory=dict)
    """The same in a multilabel task, which has no `classes`."""
    averaged: list[Label] | None = None
    """In a multiclass task, the classes that occur in the truth or the predictions, which averages cover."""
    threshold: Threshold | None = None
    """None where `pred` gives the counts, or where scores outside [0, 1] were given no threshold."""
    curves: Curves = field(default_factory=Curves)
    reliability: list[ReliabilityBin] = field(default_factory=list)
    deciles: list[Decile] = field(default_factory=list)
    quantiles: list[QuantileResult] = field(default_factory=list)
    folds: dict[str, list[float | None]] = field(default_factory=dict)
    """After cross-validation, each metric in each fold."""
    runs: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """Under `run=`, each training run's metrics, by the run's name."""
    distribution: ScoreDistribution | None = None
    output: ModelOutput | None = None
    """None where the model gave no scores, and in a report of 0.1.0."""
    recalibration: Recalibration | None = None
    costs: Pricing | None = None

    def estimate(self, key: str) -> Estimate:
        """A metric or a diagnostic, which is undefined where the model has neither."""
        return self.metrics.get(key) or self.diagnostics.get(key) or Estimate()

    def on_new_rows(self, key: str) -> Estimate:
        """The same, less what it gained from a threshold that was tuned on these rows, if known."""
        expected = self.threshold.expected.get(key) if self.threshold else None
        return expected if expected and expected.method == "cross-fitted" else self.estimate(key)


def have_same_costs(models: Iterable[ModelResult]) -> bool:
    """Whether all these models were priced, and at the same costs. Columns are known by their names."""
    prices = {model.costs and (model.costs.cost_fp, model.costs.cost_fn) for model in models}
    return len(prices) == 1 and None not in prices


@dataclass(frozen=True, kw_only=True, slots=True)
class Slice:
    """Its models have metrics and, with up to 20 classes, counts. `weak` names those that do worse here."""

    rows: int
    models: dict[str, ModelResult]
    weak: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True, slots=True)
class Fairness:
    """The groups of one column against their `reference`. `rows` has each group's number of rows.

    The other fields are keyed by model and then by group. `models` has the gaps (the group less the
    reference), `values` the groups' own metrics, and `clear` the keys of the gaps that are more than chance.
    """

    reference: str
    rows: dict[str, int]
    models: dict[str, dict[str, dict[str, Estimate]]] = field(default_factory=dict)
    values: dict[str, dict[str, dict[str, Estimate]]] = field(default_factory=dict)
    clear: dict[str, dict[str, list[str]]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class Period:
    """`rows` have a truth. The `unlabelled` ones count only in the diagnostics `psi` and `selection_rate`.

    `shares` has each class's share of the rows by `str(label)`, and a regression has `mean_truth`.
    """

    rows: int
    unlabelled: int = 0
    shares: dict[str, Estimate] = field(default_factory=dict)
    mean_truth: Estimate | None = None
    models: dict[str, ModelResult]


@dataclass(frozen=True, kw_only=True, slots=True)
class Time:
    """How the periods were made from `column`. `period` is their length, and None for an index."""

    column: str
    period: str | None = None
    reference: list[str] = field(default_factory=list)
    """The first periods, against which PSI is measured for a model that has no `reference=`."""
    untested: list[str] = field(default_factory=list)
    """The periods that lack the truth of too many rows to count in the tests for a change."""
    pending: int = 0
    """The rows without a truth that are later than every row with one. They do not count as dropped."""
    tested: list[str] = field(default_factory=list)
    """The codes of the changes that there were enough periods to test for."""
    metric: str | None = None
    """The metric that was tested for a drop."""
    tested_until: str | None = None
    """The last period in that test, if later ones have truths but could not count in it."""
    blocks: int | None = None
    """How many blocks of time the intervals and paired tests of all the rows allow for."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Condition:
    """One comparison of a column with a value. A missing value meets none but "is missing"."""

    column: str
    operator: Literal["=", ">", "<=", "is missing", "is not missing"]
    value: Label | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class WeakSpot:
    """The rows that meet every condition of `where`, with the `metric` of `model` on them and `elsewhere`.

    `p_adjusted` comes from rows that had no part in the search. The count and the values use all the rows.
    """

    model: str
    where: list[Condition]
    rows: int
    metric: str
    value: Estimate
    elsewhere: Estimate
    p_adjusted: float
    models: dict[str, Estimate]
    """Every model's value on these rows."""
    weak: list[str] = field(default_factory=list)
    """The models that do worse here than their outputs imply. With none, `model` only loses to `rival`."""
    rival: str | None = None
    """A model that beats the overall leader here."""
    ratio: float | None = None
    """Where the metric is not surely worse: the errors over those of other rows with similar predictions."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Exploration:
    """The columns that `explore=` searched, why it skipped others, and the size of its `sample` if any."""

    columns: list[str]
    skipped: dict[str, Skip] = field(default_factory=dict)
    sample: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Baseline:
    """Always guessing `guess`: the majority class (with the class shares as probabilities), or the mean."""

    guess: Label
    metrics: dict[str, float]


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding:
    """`message` is worded from the other fields, so that a saved report can be told in any language."""

    code: str
    message: str = ""
    model: str | None = None
    details: dict[str, Detail] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class Check:
    """One requirement on one model, judged on the one-sided `bound` at the report's level.

    `doubt` says why the bound is weaker than the metric's interval, or missing, where it is.
    Where the requirement covers several groups, `column` and `group` name the one whose bound this is.
    A rule with `in each` has a check for every slice, marked by `each`. With `versus`, the `value`, `bound`
    and `target` are of the model less the champion.

    `outlook` says of a failed check whether more rows with the same `value` would pass it: they would
    ("more-rows", about `rows_needed` in all), they would not ("falls-short"), or a saved champion's own
    interval is too wide for that ("champion-rows").
    """

    model: str
    metric: str
    operator: Operator
    target: float
    bound: float = nan
    passed: bool
    doubt: Doubt | None = None
    column: str | None = None
    group: str | None = None
    value: float = nan
    versus: Versus | None = None
    each: bool = False
    outlook: Outlook | None = None
    rows_needed: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Change:
    """A challenger's `value` of a metric less the `champion`'s, with its interval at the report's level.

    At a tuned threshold, both values are what is expected of new rows.
    """

    model: str
    metric: str
    value: float = nan
    champion: float = nan
    difference: float = nan
    low: float = nan
    high: float = nan
    method: str
    outcome: ChangeOutcome


@dataclass(frozen=True, kw_only=True, slots=True)
class RowChanges:
    """On how many rows a challenger does better than the champion (`mended`) and worse (`broken`).

    With `by_size` that is by the size of a row's error, and otherwise by whether the row is right.
    `identical` says that the two give every row the same output.
    """

    identical: bool
    mended: int | None = None
    broken: int | None = None
    by_size: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class Champion:
    """The model to beat: one of the report's own if `paired`, or else one of a saved report on these `rows`.

    The verdict leads with the metric of the first of `changes`. `left_out` has the incomparable ones.
    """

    name: str
    paired: bool
    file: str | None = None
    rows: int
    changes: list[Change]
    by_row: dict[str, RowChanges] = field(default_factory=dict)
    left_out: dict[str, Incomparable] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class OwnMetric:
    """What a report keeps of a user's metric, so that it opens without the function."""

    higher_is_better: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    schema: int = SCHEMA
    task: TaskName
    rows: int
    positive: Label | None = None
    """None outside a binary task. Two classes with no positive named are a multiclass task."""
    lower_is_positive: bool = False
    """Whether a row is flagged when `score <= threshold`. Every stored threshold is in the user's own scale,
    so a curve's thresholds then rise, from the one that flags fewest rows to the one that flags all."""
    level: float
    lang: Language = "en"
    verdict: str = ""
    """Like each finding's message, in `lang`."""
    truth: str | None = None
    """The name of the truth's column, where it has one."""
    labels: list[Label] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """What to call each of `labels`."""
    support: list[Amount] = field(default_factory=list)
    """How many rows truly have each of `labels`."""
    primary: str
    """The metric that the verdict rests on. Every model has it."""
    decisive: str | None = None
    """The diagnostic that ranks the models in place of `primary`: `saving`, where all have the same costs."""
    dropped: int = 0
    """Rows left out for a missing value."""
    ignored: int = 0
    """Rows left out because `ignore=` names their truth."""
    effective_rows: float | None = None
    """With sampling weights: what the rows are worth in unweighted ones."""
    clusters: int | None = None
    cluster_groups: int | None = None
    """Where rows were read in blocks and the clusters were many: how many groups they were hashed into."""
    predictions: int | None = None
    """Where rows were predicted several times, by how many predictions of each model. Counts add them up."""
    folds: list[str] = field(default_factory=list)
    """The names of the folds, in the order of each model's `folds`."""
    prevalence: float | None = None
    """The share of positives in the population that the figures describe. Counts stay the rows' own."""
    all_restated: bool = False
    """False in a report of 0.1.0, where `prevalence` restated only precision, NPV, cost and a goal."""
    own_metrics: dict[str, OwnMetric] = field(default_factory=dict)
    """The metrics that the user defined, by key."""
    baseline: Baseline
    models: dict[str, ModelResult]
    comparisons: list[Comparison] = field(default_factory=list)
    slices: dict[str, dict[str, Slice]] = field(default_factory=dict)
    fairness: dict[str, Fairness] = field(default_factory=dict)
    time: Time | None = None
    periods: dict[str, Period] = field(default_factory=dict)
    banded: dict[str, list[str]] = field(default_factory=dict)
    """For each key of `slices` that has any, its columns whose numbers were cut at their quartiles."""
    weak_spots: list[WeakSpot] = field(default_factory=list)
    explored: Exploration | None = None
    findings: list[Finding] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    champion: Champion | None = None

    @property
    def ranked_by(self) -> str:
        """The key of the figure that says which model is best."""
        return self.decisive or self.primary

    @property
    def restated_for(self) -> float | None:
        """The prevalence, where every figure that depends on the mix of classes is restated for it."""
        return self.prevalence if self.all_restated else None

    @property
    def class_shares(self) -> list[float]:
        """Each of `labels`' share of the population that the figures describe."""
        if (share := self.restated_for) is not None:
            return [share if label == self.positive else 1 - share for label in self.labels]
        total = sum(self.support)
        return [count / total for count in self.support]

    @property
    def independent_units(self) -> float:
        """How many clusters there are, or else what the rows are worth in unweighted ones."""
        return self.clusters or self.effective_rows or self.rows

    @property
    def is_refitted(self) -> bool:
        """Whether the predictions come from several fits of a model, in folds or in training runs."""
        return bool(self.folds) or any(model.runs for model in self.models.values())

    def is_champion(self, model: str) -> bool:
        return self.champion is not None and self.champion.paired and self.champion.name == model

    def name_of(self, label: Label) -> str:
        return self.names[self.labels.index(label)]
