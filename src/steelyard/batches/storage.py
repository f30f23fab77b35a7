"""The format of a saved summary: a ZIP archive of a JSON header and an array of floats, with checksums.

The structs below are format 1, and none of them is a class that holds summaries in memory. Every later
release must read them as they are. A field may be added with a default; any other change needs a new number.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 1
HEADER, NUMBERS = "summary.json", "numbers.f64le"

Label = bool | int | float | str
Count = Annotated[int, Meta(ge=0)]
# The start and the end of some floats in the array.
Span = tuple[Count, Count]


class SavedRanks(Struct):
    """`mass` has the weights and `square` the squared weights. `binned` is (level, top score).

    With `same_starts`, `starts` is empty and those of the ranking before this one hold.
    """

    starts: list[Count]
    scores: Span
    mass: Span | None
    square: Span | None
    binned: tuple[Annotated[int, Meta(ge=0, le=62)], float] | None
    same_starts: bool = False


class SavedRows(Struct):
    """Matrices by option, each a column after another. `headers` has each column's label and display name."""

    matrices: dict[Literal["truth", "pred", "score"], Span]
    headers: list[tuple[Label, str]]
    open_ended: bool
    rows: Annotated[int, Meta(ge=1)]
    weight: Span | None
    frequency: Span | None
    may_count_from_one: bool = False


class SavedModel(Struct):
    """`sums` has arrays and `counts` has single numbers, under these names where the model has them.

    confusion                      the cells' true codes, predicted codes, weights and squared weights
    log_loss, brier                moments, with the count `clipped`
    truth, residual, squared,      moments, with the count `zeros`
    absolute, percentage,
    truth_by_error
    truth_grid, residual_grid      the ends of both axes, and then the weight in each cell
    pairs                          a truth and a prediction for each row
    confidence                     three sums for wrong and then right rows, in 15 bins of the confidence
    tempering                      four sums of the log loss at each of 15 temperatures
    profile                        seven sums for each bin of the prediction

    Moments are the mean, the lowest value, the highest value, and ten central sums. `means` has the
    moments that further metrics asked for, under the names that those give them. `histograms` has a task's
    own grids.
    """

    rankings: list[SavedRanks]
    score_type: Literal["float16", "float32", "float64"]
    sums: dict[str, Span]
    counts: dict[str, float]
    means: dict[str, Span] = {}
    histograms: dict[str, Span] = {}
    kept: SavedRows | None = None


class SavedGroup(Struct):
    view: Literal["classes", "quantities", "rows"]  # The group's `SummaryKind`.
    by: str | None
    value: Label | tuple[Label, ...] | None
    rows: Annotated[int, Meta(ge=1)]
    models: dict[str, SavedModel]


class SavedBins(Struct):
    bins: int
    marks: tuple[float, ...] = ()


class SavedOwnMetric(Struct):
    higher_is_better: bool
    reads: Literal["pred", "score", "proba"]


class SavedSetup(Struct):
    """`labels` pairs each label with its display name, if it has one. `own` tells of users' `metrics`.

    `crossed` names the columns of each `by` that is a crossing. Its groups have a value for each of them.
    """

    pred: list[str]
    score: list[str]
    proba: list[str]
    by: list[str]
    weight: bool
    task: Literal["binary", "multiclass", "multilabel", "regression", "scores"] | None
    labels: list[tuple[Label | None, str | None]] | None
    positive: Label | None
    bins: SavedBins | None
    metrics: list[str] = []
    own: dict[str, SavedOwnMetric] = {}
    crossed: dict[str, list[str]] = {}
    time: str | None = None
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    logits: bool = False
    ignore: list[Label] = []
    fairness: dict[str, str | None] = {}
    levels: list[float] = []
    has_point: bool = True
    score_columns: dict[str, list[str]] = {}
    cluster: bool = False
    costs: list[Literal["cost_fn", "cost_fp"]] = []
    given_costs: dict[Literal["cost_fn", "cost_fp"], int | float | str] = {}
    lower_is_positive: bool = False


class SavedLabels(Struct):
    name: str
    values: Annotated[list[Label], Meta(min_length=1)]


class SavedStrays(Struct):
    rows: Count
    value: float
    where: str


class SavedTimes(Struct):
    """The keys of the dates (see `rows.dates.Form`), and how many rows have a truth or lack it on each.

    Each of `outputs` is a key, a model, and -1 for predictions or else the place of a score, with its values.
    The groups of labelled rows have a key as their value, under a `by` that begins with a null character.
    """

    keys: list[int]
    labelled: Span
    unlabelled: Span
    outputs: list[tuple[int, str, int, SavedRanks]]


class SavedColumn(Struct):
    """One column of joint rows. `values` has its bytes in NumPy's type `type`, padded to whole floats.

    `option` is truth, pred, score, proba, quantiles, by, weight, frequency, cluster, cost_fn or cost_fp.
    """

    option: str
    key: str
    type: Annotated[str, Meta(pattern=r"^(\|[biu]1|<[iuf][248])$")]
    shape: Annotated[list[Annotated[int, Meta(ge=1)]], Meta(min_length=1, max_length=2)]
    values: Span
    categories: list[Label | tuple[Label, ...]] | None
    headers: list[Label] | None


class Version(Struct):
    steelyard_summary: int


class Header(Version):
    name: str | None
    setup: SavedSetup
    dropped: Count
    truth: SavedLabels | None
    preds: dict[str, SavedLabels]
    headers: dict[str, list[str]]
    nominal: dict[str, list[Label]]
    labels: list[Label | None]
    groups: list[SavedGroup]
    dropped_by_class: list[tuple[Label, Count]] = []
    dropped_weights: list[tuple[Label | None, Count, Annotated[float, Meta(ge=0)]]] = []
    strays: dict[str, SavedStrays] = {}
    times: SavedTimes | None = None
    ignored: Count = 0
    joint_rows: list[list[SavedColumn]] | None = None
